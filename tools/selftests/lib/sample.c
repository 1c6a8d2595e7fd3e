// SPDX-License-Identifier: GPL-2.0
/* Parses PERF_RECORD_SAMPLE, in the order that <linux/perf_event.h> gives. */
#include "selftest.h"

struct cursor {
	const void *next;
	const void *end;
	const struct perf_event_attr *attr;
};

static const void *take_bytes(struct cursor *cursor, u64 size)
{
	const void *start = cursor->next;

	CHECK(size <= (u64)(cursor->end - start), "a field runs past the end of its sample");
	cursor->next += size;
	return start;
}

static u64 take(struct cursor *cursor)
{
	return *(const u64 *)take_bytes(cursor, sizeof(u64));
}

static u64 take_field(struct cursor *cursor, u64 field)
{
	return cursor->attr->sample_type & field ? take(cursor) : 0;
}

static void take_values(struct cursor *cursor, struct sample *sample)
{
	u64 format = cursor->attr->read_format;
	int times = __builtin_popcountll(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
						   PERF_FORMAT_TOTAL_TIME_RUNNING));
	int extras = __builtin_popcountll(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));

	if (format & PERF_FORMAT_GROUP) {
		sample->nr_values = take(cursor);
		take_bytes(cursor, times * sizeof(u64));
	} else {
		sample->nr_values = 1;
		extras += times;
	}
	CHECK_RANGE(sample->nr_values, 1, ARRAY_SIZE(sample->values));
	for (u64 i = 0; i < sample->nr_values; i++) {
		sample->values[i] = take(cursor);
		take_bytes(cursor, extras * sizeof(u64));
	}
}

static void take_branches(struct cursor *cursor, struct sample *sample)
{
	sample->nr_branches = take(cursor);
	if (cursor->attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
		sample->hw_idx = take(cursor);
	sample->branches = take_bytes(cursor, sample->nr_branches * sizeof(*sample->branches));
}

static void take_regs(struct cursor *cursor, u64 field, u64 mask, struct sample_regs *regs)
{
	regs->abi = take_field(cursor, field);
	for (; regs->abi && mask; mask &= mask - 1)
		regs->value[__builtin_ctzll(mask)] = take(cursor);
}

static void take_arrays(struct cursor *cursor, struct sample *sample)
{
	const struct perf_event_attr *attr = cursor->attr;

	if (attr->sample_type & PERF_SAMPLE_READ)
		take_values(cursor, sample);
	sample->nr_ips = take_field(cursor, PERF_SAMPLE_CALLCHAIN);
	sample->ips = take_bytes(cursor, sample->nr_ips * sizeof(u64));
	if (attr->sample_type & PERF_SAMPLE_RAW) {
		sample->raw_size = *(const u32 *)take_bytes(cursor, sizeof(u32));
		sample->raw = take_bytes(cursor, sample->raw_size);
	}
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		take_branches(cursor, sample);
	take_regs(cursor, PERF_SAMPLE_REGS_USER, attr->sample_regs_user, &sample->user_regs);
	sample->stack_size = take_field(cursor, PERF_SAMPLE_STACK_USER);
	sample->stack = take_bytes(cursor, sample->stack_size);
	if (sample->stack_size)
		sample->stack_used = take(cursor);
}

void sample_parse(const struct perf_event_attr *attr, const struct perf_event_header *header,
		  struct sample *sample)
{
	struct cursor cursor = { header + 1, (const void *)header + header->size, attr };
	u64 task;

	*sample = (struct sample){ .header = header, .misc = header->misc };
	sample->id = take_field(&cursor, PERF_SAMPLE_IDENTIFIER);
	sample->ip = take_field(&cursor, PERF_SAMPLE_IP);
	task = take_field(&cursor, PERF_SAMPLE_TID);
	sample->pid = task;
	sample->tid = task >> 32;
	sample->time = take_field(&cursor, PERF_SAMPLE_TIME);
	sample->addr = take_field(&cursor, PERF_SAMPLE_ADDR);
	sample->id = take_field(&cursor, PERF_SAMPLE_ID) ?: sample->id;
	sample->stream_id = take_field(&cursor, PERF_SAMPLE_STREAM_ID);
	sample->cpu = take_field(&cursor, PERF_SAMPLE_CPU);
	sample->period = take_field(&cursor, PERF_SAMPLE_PERIOD);
	take_arrays(&cursor, sample);
	sample->weight.full = take_field(&cursor, PERF_SAMPLE_WEIGHT_TYPE);
	sample->data_src = take_field(&cursor, PERF_SAMPLE_DATA_SRC);
	sample->transaction = take_field(&cursor, PERF_SAMPLE_TRANSACTION);
	take_regs(&cursor, PERF_SAMPLE_REGS_INTR, attr->sample_regs_intr, &sample->intr_regs);
	sample->phys_addr = take_field(&cursor, PERF_SAMPLE_PHYS_ADDR);
	sample->cgroup = take_field(&cursor, PERF_SAMPLE_CGROUP);
	sample->data_page_size = take_field(&cursor, PERF_SAMPLE_DATA_PAGE_SIZE);
	sample->code_page_size = take_field(&cursor, PERF_SAMPLE_CODE_PAGE_SIZE);
	take_bytes(&cursor, take_field(&cursor, PERF_SAMPLE_AUX));
	CHECK_EQ(cursor.end - cursor.next, 0);
}
