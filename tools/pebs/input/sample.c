// SPDX-License-Identifier: GPL-2.0
/* The layout of samples, as <linux/perf_event.h> gives it. */
#include "input/sample.h"

/* Linux 6.8 added this to branch_sample_type. */
#define BRANCH_COUNTERS	0x80000

/* The fields that come before one in a sample, and those after it in another record. */
#define BEFORE_TIME	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)
#define BEFORE_ID	(BEFORE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define AFTER_ID	(PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define AFTER_TIME	(PERF_SAMPLE_ID | AFTER_ID | PERF_SAMPLE_IDENTIFIER)

static size_t nr_words(u64 fields)
{
	size_t count = 0;

	for (; fields; fields &= fields - 1)
		count++;
	return count;
}

/* Counts from the start of a sample, and from the end of any other record. */
static u64 word_of(const struct perf_event_header *record, size_t index)
{
	struct cursor body = record_body(record);

	if (record->type != PERF_RECORD_SAMPLE)
		index = body.left / sizeof(u64) - index - 1;
	take(&body, index, sizeof(u64));
	return take_u64(&body);
}

/* perf sees to it that all events have their ID in the same place. */
static struct event *event_of(const struct header *header, const struct perf_event_header *record)
{
	struct event *first = header->events.count ? header->events.items[0] : NULL;
	u64 fields, id;

	if (header->events.count <= 1)
		return first;
	fields = first->attr.sample_type;
	if (fields & PERF_SAMPLE_IDENTIFIER)
		id = word_of(record, 0);
	else if (!(fields & PERF_SAMPLE_ID))
		return first;
	else if (record->type == PERF_RECORD_SAMPLE)
		id = word_of(record, nr_words(fields & BEFORE_ID));
	else
		id = word_of(record, nr_words(fields & AFTER_ID));
	/* The records that perf makes up have no ID. */
	return id ? header_event(header, id) : first;
}

u64 record_time(const struct header *header, const struct perf_event_header *record)
{
	const struct event *event = event_of(header, record);
	u64 fields = event ? event->attr.sample_type : 0, time = 0;

	if (!(fields & PERF_SAMPLE_TIME))
		return 0;
	if (record->type == PERF_RECORD_SAMPLE)
		time = word_of(record, nr_words(fields & BEFORE_TIME));
	else if (event->attr.sample_id_all)
		time = word_of(record, nr_words(fields & AFTER_TIME));
	return time == ~0ULL ? 0 : time;
}

static inline u64 take_if(struct cursor *body, u64 present)
{
	return present ? take_u64(body) : 0;
}

static struct cursor take_array(struct cursor *body, u64 count, size_t item_bytes)
{
	const void *first = take(body, count, item_bytes);

	return (struct cursor) { .at = first, .left = first ? count * item_bytes : 0 };
}

/* The counts of a group are no samples of their own. */
static void skip_counts(struct cursor *body, u64 layout)
{
	u64 count = layout & PERF_FORMAT_GROUP ? take_u64(body) : 1;
	size_t words = 1 + nr_words(layout & (PERF_FORMAT_ID | PERF_FORMAT_LOST));

	take_if(body, layout & PERF_FORMAT_TOTAL_TIME_ENABLED);
	take_if(body, layout & PERF_FORMAT_TOTAL_TIME_RUNNING);
	take(body, count, words * sizeof(u64));
}

static struct cursor take_branches(struct cursor *body, u64 filter)
{
	u64 count = take_u64(body);
	struct cursor branches;

	take_if(body, filter & PERF_SAMPLE_BRANCH_HW_INDEX);
	branches = take_array(body, count, sizeof(struct perf_branch_entry));
	if (filter & BRANCH_COUNTERS)
		take(body, count, sizeof(u64));
	return branches;
}

static void skip_registers(struct cursor *body, u64 mask)
{
	if (take_u64(body) != PERF_SAMPLE_REGS_ABI_NONE)
		take(body, nr_words(mask), sizeof(u64));
}

static void skip_stack(struct cursor *body)
{
	u64 bytes = take_u64(body);

	take(body, bytes, 1);
	take_if(body, bytes);
}

static void take_fixed_part(struct cursor *body, const struct perf_event_attr *attr,
			    struct sample *sample)
{
	u64 fields = attr->sample_type, ids;

	take_if(body, fields & PERF_SAMPLE_IDENTIFIER);
	sample->ip = take_if(body, fields & PERF_SAMPLE_IP);
	ids = fields & PERF_SAMPLE_TID ? take_u64(body) : ~0ULL;
	sample->pid = ids;
	sample->tid = ids >> 32;
	sample->time = take_if(body, fields & PERF_SAMPLE_TIME);
	sample->address = take_if(body, fields & PERF_SAMPLE_ADDR);
	take_if(body, fields & PERF_SAMPLE_ID);
	take_if(body, fields & PERF_SAMPLE_STREAM_ID);
	sample->cpu = fields & PERF_SAMPLE_CPU ? (int)take_u64(body) : -1;
	if (fields & PERF_SAMPLE_PERIOD)
		sample->period = take_u64(body) ?: 1;
	else
		sample->period = attr->freq ? 1 : attr->sample_period ?: 1;
}

static void take_stacks(struct cursor *body, const struct perf_event_attr *attr,
			struct sample *sample)
{
	u64 fields = attr->sample_type;

	if (fields & PERF_SAMPLE_READ)
		skip_counts(body, attr->read_format);
	sample->callchain = take_array(body, take_if(body, fields & PERF_SAMPLE_CALLCHAIN),
				       sizeof(u64));
	if (fields & PERF_SAMPLE_RAW)
		take(body, take_u32(body), 1);
	sample->branches = (struct cursor) {};
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		sample->branches = take_branches(body, attr->branch_sample_type);
	if (fields & PERF_SAMPLE_REGS_USER)
		skip_registers(body, attr->sample_regs_user);
	if (fields & PERF_SAMPLE_STACK_USER)
		skip_stack(body);
}

static void take_memory_part(struct cursor *body, const struct perf_event_attr *attr,
			     struct sample *sample)
{
	u64 fields = attr->sample_type;

	sample->latency = take_if(body, fields & PERF_SAMPLE_WEIGHT_TYPE);
	if (fields & PERF_SAMPLE_WEIGHT_STRUCT)
		sample->latency = (u32)sample->latency;
	sample->data_src = take_if(body, fields & PERF_SAMPLE_DATA_SRC);
	take_if(body, fields & PERF_SAMPLE_TRANSACTION);
	if (fields & PERF_SAMPLE_REGS_INTR)
		skip_registers(body, attr->sample_regs_intr);
	sample->physical_address = take_if(body, fields & PERF_SAMPLE_PHYS_ADDR);
}

bool parse_sample(const struct header *header, const struct perf_event_header *record,
		  struct sample *sample)
{
	unsigned int mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct cursor body = record_body(record);

	sample->event = event_of(header, record);
	if (!sample->event)
		return false;
	sample->in_guest = mode == PERF_RECORD_MISC_GUEST_KERNEL ||
			   mode == PERF_RECORD_MISC_GUEST_USER;
	take_fixed_part(&body, &sample->event->attr, sample);
	take_stacks(&body, &sample->event->attr, sample);
	take_memory_part(&body, &sample->event->attr, sample);
	return !body.overrun;
}
