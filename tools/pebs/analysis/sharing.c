// SPDX-License-Identifier: GPL-2.0
/*
 * Who reads and writes what in each cache line that changes hands.
 *
 * A line shows itself as contended only at its first HITM, but the stores before
 * that count too. So every line is followed, and one without a HITM is forgotten
 * when many others have come since its last sample. So, much later, is one with
 * too few to be listed, since a queue between two threads has millions of those.
 */
#include <stdlib.h>

#include "analysis/keys.h"
#include "analysis/sharing.h"
#include "lib/data_src.h"
#include "names/code.h"
#include "names/object.h"

#define MAX_QUIET_LINES	0x4000
#define MAX_RARE_LINES	0x10000

struct line {
	struct memory_address where;
	u64 space;		/* 0 if every process sees it */
	/* The key ends here. */
	int pid;
	int tid;
	bool several_threads;
	u64 last_use;		/* how many lines had been started by then */
	struct traffic traffic;
	struct table accesses;
};

struct access {
	u64 offset;		/* of its datum, in the line */
	__s64 tid;
	struct code *code;
	struct object *object;
	/* The key ends here. */
	const char *thread;
	struct field field;
	u64 object_start;
	struct traffic traffic;
};

#define LINE_KEY_BYTES		offsetof(struct line, pid)
#define ACCESS_KEY_BYTES	offsetof(struct access, thread)

static void forget_quiet_lines(struct sharing *sharing)
{
	struct list lines = table_drain(&sharing->lines);

	for (size_t i = 0; i < lines.count; i++) {
		struct line *line = lines.items[i];
		u64 hitm = line->traffic.hitm_samples, idle = sharing->nr_started - line->last_use;

		if (hitm >= MIN_HITM_SAMPLES ||
		    idle < (hitm ? MAX_RARE_LINES : MAX_QUIET_LINES / 2)) {
			table_add(&sharing->lines, line, LINE_KEY_BYTES);
			continue;
		}
		if (hitm)
			traffic_add(&sharing->report.traffic, &line->traffic);
		sharing->report.nr_unlisted += !!hitm;
		table_free(&line->accesses);
		free(line);
	}
	free(lines.items);
}

static struct line *find_line(struct sharing *sharing, const struct sample *sample)
{
	struct line key = { .where = memory_address_of(sample) }, *line;

	key.where.address &= -LINE_BYTES;
	if (!key.where.file && !is_kernel_address(sample->address))
		key.space = sample->thread->process->space;
	line = table_get(&sharing->lines, &key, LINE_KEY_BYTES, sizeof(key));
	if (!line->traffic.samples) {
		line->pid = sample->pid;
		line->tid = sample->tid;
		sharing->nr_started++;
	}
	line->several_threads |= line->tid != sample->tid;
	line->last_use = sharing->nr_started;
	return line;
}

static struct access *find_access(struct names *names, struct line *line,
				  const struct sample *sample)
{
	struct place place = place_of_sample(names, sample);
	struct field field = field_of_object(place.object, sample->address - place.start);
	struct access key = {
		.offset = sample->address % LINE_BYTES,
		.tid = sample->tid,
		.code = code_of_sample(names, sample),
		.object = place.object,
	}, *access;

	/* The bytes of a member are one datum, which may have begun in the line before. */
	if (field.exact) {
		key.offset -= field.offset < key.offset ? field.offset : key.offset;
		field.offset = 0;
	}
	access = table_get(&line->accesses, &key, ACCESS_KEY_BYTES, sizeof(key));
	access->thread = sample->thread->name;
	access->field = field;
	access->object_start = place.start;
	return access;
}

static struct traffic traffic_of(const struct sample *sample)
{
	bool load = is_op(sample->data_src, OP_LOAD);
	bool write = !load || sample->data_src & PERF_MEM_S(LOCK, LOCKED);
	bool hitm = sample->data_src & PERF_MEM_S(SNOOP, HITM);

	return (struct traffic) {
		.samples = 1,
		.write_samples = write,
		.hitm_samples = hitm,
		.reads = load ? sample->period : 0,
		.writes = write ? sample->period : 0,
		.hitm = hitm ? sample->period : 0,
		.cycles = hitm && load ? (double)sample->period * sample->latency : 0,
	};
}

static void add(struct analysis *analysis, const struct sample *sample)
{
	struct sharing *sharing = (struct sharing *)analysis;
	struct sharing_report *report = &sharing->report;
	bool load = is_op(sample->data_src, OP_LOAD);
	struct traffic traffic = traffic_of(sample);
	struct line *line;

	if (!sample->address || sample->in_guest || !(load || is_op(sample->data_src, OP_STORE)))
		return;
	report->has_sources = report->has_sources || source_is_known(source_of(sample->data_src));
	report->load_cycles += load ? (double)sample->period * sample->latency : 0;
	line = find_line(sharing, sample);
	traffic_add(&line->traffic, &traffic);
	traffic_add(&find_access(sharing->names, line, sample)->traffic, &traffic);
	/* Lines in steady use survive, so this waits for new ones as well as for many. */
	if (line->traffic.samples == 1 && sharing->lines.count > MAX_QUIET_LINES &&
	    sharing->nr_started % MAX_QUIET_LINES == 0)
		forget_quiet_lines(sharing);
}

static int compare_traffic(const struct traffic *left, const struct traffic *right)
{
	return compare_numbers(right->cycles, left->cycles) ?:
	       compare_numbers(right->hitm, left->hitm) ?:
	       compare_numbers(right->reads + right->writes, left->reads + left->writes);
}

static int by_thread(const void *a, const void *b)
{
	return compare_numbers(((const struct use *)a)->tid, ((const struct use *)b)->tid);
}

static struct judgement judge(const struct list *accesses)
{
	struct use *uses = zalloc(accesses->count * sizeof(*uses));
	struct judgement judgement;

	for (size_t i = 0; i < accesses->count; i++) {
		const struct access *access = accesses->items[i];

		uses[i] = (struct use) { access->tid, access->offset, access->traffic };
	}
	qsort(uses, accesses->count, sizeof(*uses), by_thread);
	judgement = judge_line(uses, accesses->count);
	free(uses);
	return judgement;
}

static char *datum_name(const struct access *access)
{
	return field_label(access->object, access->field.path, access->field.offset, false);
}

/* Memory may have had several owners. This is the busiest access to the offset. */
static const struct access *main_access(const struct list *accesses, unsigned int offset)
{
	const struct access *main = NULL;

	for (size_t i = 0; i < accesses->count; i++) {
		const struct access *access = accesses->items[i];

		if (access->offset == offset &&
		    (!main || compare_traffic(&access->traffic, &main->traffic) < 0))
			main = access;
	}
	return main;
}

static char *advise_apart(const struct access *a, const struct access *b)
{
	const struct access *first = a->offset < b->offset ? a : b, *second = first == a ? b : a;
	char *lower = datum_name(first), *upper = datum_name(second), *advice;

	if (a->object == b->object && a->field.element_bytes && a->field.path == b->field.path)
		advice = format("Pad each element that holds %s to a cache line of its own.",
				lower);
	else if (a->object->kind == OBJECT_HEAP_SITE && a->object_start != b->object_start)
		advice = format("%s and %s lie in two blocks. Align and pad each to 64 bytes.",
				lower, upper);
	else
		advice = format("Move %s and %s to different cache lines.", lower, upper);
	free(lower);
	free(upper);
	return advice;
}

static char *advise(const struct list *accesses, struct judgement judgement)
{
	char *advice = NULL, *name, *more;

	if (judgement.verdict == SHARING_FEW_WRITES)
		return format("Too few writes were sampled to tell. Record for longer.");
	if (judgement.verdict == SHARING_NO_WRITER)
		return format("No other thread was seen to write here. Record more stores.");
	if (judgement.verdict != SHARING_TRUE)
		advice = advise_apart(main_access(accesses, judgement.victim),
				      main_access(accesses, judgement.culprit));
	if (judgement.verdict == SHARING_FALSE)
		return advice;
	name = datum_name(main_access(accesses, judgement.shared));
	more = format("Padding will not help %s: write it less, or split it by thread.", name);
	append(&advice, " ", more);
	free(more);
	free(name);
	return advice;
}

static struct user user_of(const struct access *access)
{
	const struct frame *frame = code_source(access->code);

	return (struct user) {
		.thread = access->thread,
		.tid = access->tid,
		.function = access->code->function,
		.source = frame ? frame_name(frame) : NULL,
		.traffic = access->traffic,
	};
}

static int compare_users(const void *a, const void *b)
{
	const struct user *left = *(void *const *)a, *right = *(void *const *)b;

	return compare_numbers(left->tid, right->tid) ?: strcmp(left->function, right->function) ?:
	       strcmp(left->source ?: "", right->source ?: "");
}

static int costliest_user_first(const void *a, const void *b)
{
	const struct user *left = *(void *const *)a, *right = *(void *const *)b;

	return compare_traffic(&left->traffic, &right->traffic) ?: compare_users(a, b);
}

/* A source line has several instructions. */
static void merge_users(struct list *users)
{
	struct user **items = (struct user **)users->items;
	size_t kept = 0;

	list_sort(users, compare_users);
	for (size_t i = 1; i < users->count; i++) {
		if (compare_users(&items[kept], &items[i])) {
			items[++kept] = items[i];
			continue;
		}
		traffic_add(&items[kept]->traffic, &items[i]->traffic);
		free(items[i]->source);
		free(items[i]);
	}
	users->count = kept + 1;
	list_sort(users, costliest_user_first);
}

static int by_datum(const void *a, const void *b)
{
	const struct access *left = *(void *const *)a, *right = *(void *const *)b;

	return compare_u64(left->offset, right->offset) ?:
	       strcmp(left->object->name, right->object->name) ?:
	       compare_u64((size_t)left->object, (size_t)right->object);
}

static void list_data(struct list *data, struct list *accesses)
{
	struct datum *datum = NULL;

	list_sort(accesses, by_datum);
	for (size_t i = 0; i < accesses->count; i++) {
		const struct access *access = accesses->items[i];
		struct user *user = zalloc(sizeof(*user));

		if (!i || by_datum(&accesses->items[i - 1], &accesses->items[i])) {
			datum = zalloc(sizeof(*datum));
			datum->offset = access->offset;
			datum->name = datum_name(access);
			datum->object = object_label(access->object, "", false);
			list_add(data, datum);
		}
		*user = user_of(access);
		list_add(&datum->users, user);
		traffic_add(&datum->traffic, &access->traffic);
	}
	for (size_t i = 0; i < data->count; i++)
		merge_users(&((struct datum *)data->items[i])->users);
}

static struct shared_line *describe(struct line *line)
{
	struct list accesses = table_drain(&line->accesses);
	struct judgement judgement = judge(&accesses);
	struct shared_line *result = zalloc(sizeof(*result));

	result->name = memory_address_label(line->where, line->pid);
	result->verdict = judgement.verdict;
	result->nr_threads = judgement.nr_threads;
	result->traffic = line->traffic;
	list_data(&result->data, &accesses);
	result->advice = advise(&accesses, judgement);
	list_free(&accesses);
	return result;
}

static int costliest_line_first(const void *a, const void *b)
{
	const struct line *left = *(void *const *)a, *right = *(void *const *)b;

	return compare_traffic(&left->traffic, &right->traffic) ?:
	       compare_u64(left->where.address, right->where.address) ?:
	       compare_numbers(left->pid, right->pid);
}

static void finish(struct analysis *analysis)
{
	struct sharing *sharing = (struct sharing *)analysis;
	struct sharing_report *report = &sharing->report;
	struct list contended = {};
	struct line *line;
	size_t count;

	for (size_t at = 0; (line = table_next(&sharing->lines, &at));) {
		if (!line->traffic.hitm_samples)
			continue;
		traffic_add(&report->traffic, &line->traffic);
		/* A thread that moves to another core takes its own lines from the old one. */
		if (line->traffic.hitm_samples >= MIN_HITM_SAMPLES && line->several_threads)
			list_add(&contended, line);
		else
			report->nr_unlisted++;
	}
	report->nr_lines = contended.count;
	count = list_sort_first(&contended, sharing->top, costliest_line_first);
	for (size_t i = 0; i < count; i++)
		list_add(&report->lines, describe(contended.items[i]));
	free(contended.items);
}

void sharing_init(struct sharing *sharing, struct names *names, size_t top)
{
	*sharing = (struct sharing) {
		.analysis = { .add = add, .finish = finish },
		.report.header = &names->recording->header,
		.names = names,
		.top = top,
	};
}
