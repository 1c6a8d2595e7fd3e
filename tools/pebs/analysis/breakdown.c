// SPDX-License-Identifier: GPL-2.0
/*
 * Adding samples up by keys and by source.
 *
 * Only its samples show whether an event has sources and latencies. So the events
 * are kept apart until the end, when those that tell less than others are left out.
 */
#include <stdlib.h>

#include "analysis/breakdown.h"

struct event_state {
	bool wanted;
	bool has_samples;
	bool has_sources;
	bool has_latencies;
};

/* The samples of one event and one source. */
struct cell {
	struct cell *next;
	u64 id;			/* the source's bytes, and above them the event's index */
	struct tally tally;
};

#define EVENT_SHIFT	(8 * sizeof(struct source))

/* A group in the making. In the table it follows its key: a value for each key of the request. */
struct pile {
	struct cell *cells;
	double cycles;
	double events;
	struct breakdown *breakdown;
	struct group *group;	/* once it has been needed */
};

static size_t key_bytes(const struct breakdown *breakdown)
{
	return (breakdown->report.request.nr_keys ?: 1) * sizeof(struct key_value);
}

u64 fields_needed(const struct breakdown_request *request)
{
	u64 fields = PERF_SAMPLE_DATA_SRC;

	for (size_t i = 0; i < request->nr_keys; i++)
		fields |= request->keys[i]->needs;
	return fields;
}

/* A pipe may tell of a new event at any time. */
static void meet_events(struct breakdown *breakdown)
{
	const struct list *events = &breakdown->report.header->events;
	const char *pattern = breakdown->report.request.event;
	u64 needs = fields_needed(&breakdown->report.request);

	while (breakdown->nr_events < events->count) {
		const struct event *event = events->items[breakdown->nr_events];

		breakdown->events = make_room(breakdown->events, breakdown->nr_events,
					      sizeof(*breakdown->events));
		breakdown->events[breakdown->nr_events++] = (struct event_state) {
			.wanted = (event->attr.sample_type & needs) == needs &&
				  (!pattern || strcasestr(event->name, pattern)),
		};
	}
}

/* A recording has few distinct words. */
static struct source decode(struct breakdown *breakdown, u64 data_src)
{
	struct known_source *known = &breakdown->known_sources[data_src * GOLDEN_RATIO >> 56];

	if (known->data_src != data_src || !data_src)
		*known = (struct known_source) { data_src, source_of(data_src) };
	return known->source;
}

static inline struct pile *pile_of(struct breakdown *breakdown, const void *key, size_t bytes)
{
	return table_get(&breakdown->piles, key, bytes, bytes + sizeof(struct pile)) + bytes;
}

static struct pile *find_pile(struct breakdown *breakdown, const struct sample *sample)
{
	const struct breakdown_request *request = &breakdown->report.request;
	struct key_value values[NR_KEYS];

	/* The usual case is quicker without a copy of the value, and with a known length. */
	if (request->nr_keys == 1) {
		struct key_value value = request->keys[0]->value(&breakdown->context, sample);

		return pile_of(breakdown, &value, sizeof(value));
	}
	values[0] = (struct key_value) {};
	for (size_t i = 0; i < request->nr_keys; i++)
		values[i] = request->keys[i]->value(&breakdown->context, sample);
	return pile_of(breakdown, values, key_bytes(breakdown));
}

static struct cell *find_cell(struct pile *pile, const struct event *event, struct source source)
{
	struct cell **link = &pile->cells;
	u64 id = 0;

	memcpy(&id, &source, sizeof(source));
	id |= (u64)event->index << EVENT_SHIFT;
	while (*link && (*link)->id != id)
		link = &(*link)->next;
	if (!*link) {
		*link = zalloc(sizeof(**link));
		(*link)->id = id;
	}
	return *link;
}

/* Some events, such as page faults, have addresses but do not say what kind of access it was. */
bool request_admits(const struct breakdown_request *request, u64 data_src)
{
	return is_op(data_src, request->op) ||
	       (request->event && !is_op(data_src, OP_LOAD) && !is_op(data_src, OP_STORE));
}

static bool is_wanted(struct report *report, u64 data_src)
{
	if (is_op(data_src, report->request.op))
		report->noun = op_names[report->request.op];
	return request_admits(&report->request, data_src);
}

static void add(struct analysis *analysis, const struct sample *sample)
{
	struct breakdown *breakdown = (struct breakdown *)analysis;
	struct event_state *state;
	struct source source;

	if (sample->event->index >= breakdown->nr_events)
		meet_events(breakdown);
	state = &breakdown->events[sample->event->index];
	if (!state->wanted || !is_wanted(&breakdown->report, sample->data_src))
		return;
	source = decode(breakdown, sample->data_src);
	state->has_samples = true;
	state->has_sources = state->has_sources || source_is_known(source);
	state->has_latencies |= !!sample->latency;
	tally_add(&find_cell(find_pile(breakdown, sample), sample->event, source)->tally,
		  sample->period, sample->latency);
}

/* On a hybrid CPU, one type of core may have latencies for stores and the other not. */
static enum event_use judge_event(const struct breakdown *breakdown, size_t index)
{
	struct event *const *events = (struct event *const *)breakdown->report.header->events.items;
	const struct event_state *own = &breakdown->events[index];

	if (!own->has_samples)
		return EVENT_OTHER;
	for (size_t i = 0; i < breakdown->nr_events; i++) {
		const struct event_state *other = &breakdown->events[i];

		if (other->has_sources && !own->has_sources)
			return EVENT_WITHOUT_SOURCES;
		if (other->has_latencies && !own->has_latencies &&
		    other->has_sources == own->has_sources &&
		    events[i]->attr.type == events[index]->attr.type)
			return EVENT_WITHOUT_LATENCIES;
	}
	return EVENT_COUNTED;
}

static void judge_events(struct breakdown *breakdown)
{
	struct report *report = &breakdown->report;

	meet_events(breakdown);
	report->uses = zalloc((breakdown->nr_events + 1) * sizeof(*report->uses));
	for (size_t i = 0; i < breakdown->nr_events; i++) {
		const struct event_state *state = &breakdown->events[i];

		report->uses[i] = judge_event(breakdown, i);
		report->has_latencies |= state->has_latencies && report->uses[i] == EVENT_COUNTED;
		report->tagged_only |= state->has_sources && report->request.op == OP_LOAD;
	}
}

static struct row *find_row(struct group *group, const struct cell *cell)
{
	struct row *row;

	for (size_t i = 0; i < group->rows.count; i++) {
		row = group->rows.items[i];
		if (!memcmp(&row->source, &cell->id, sizeof(row->source)))
			return row;
	}
	row = zalloc(sizeof(*row));
	memcpy(&row->source, &cell->id, sizeof(row->source));
	list_add(&group->rows, row);
	return row;
}

static int nearest_first(const void *a, const void *b)
{
	const struct row *left = *(void *const *)a, *right = *(void *const *)b;

	return memcmp(&left->source, &right->source, sizeof(left->source));
}

static void add_rows(struct group *group, const struct pile *pile)
{
	for (const struct cell *cell = pile->cells; cell; cell = cell->next)
		tally_merge(&find_row(group, cell)->tally, &cell->tally);
}

static void sum_rows(struct group *group)
{
	list_sort(&group->rows, nearest_first);
	for (size_t i = 0; i < group->rows.count; i++)
		tally_merge(&group->tally, &((struct row *)group->rows.items[i])->tally);
}

static void free_cell(struct cell **link)
{
	struct cell *cell = *link;

	*link = cell->next;
	histogram_free(&cell->tally.histogram);
	free(cell);
}

/* Drops the cells of the events that are left out, and sums up the others. */
static void settle(struct breakdown *breakdown, struct pile *pile)
{
	pile->breakdown = breakdown;
	for (struct cell **link = &pile->cells; *link;) {
		struct cell *cell = *link;
		size_t event = cell->id >> EVENT_SHIFT;

		if (breakdown->report.uses[event] != EVENT_COUNTED) {
			free_cell(link);
			continue;
		}
		if (!breakdown->events[event].has_latencies)
			tally_drop_latencies(&cell->tally);
		pile->cycles += cell->tally.cycles.value;
		pile->events += cell->tally.events.value;
		link = &cell->next;
	}
}

const char *join_keys(const struct breakdown_request *request, const char *separator)
{
	const char *names = "";

	for (size_t i = 0; i < request->nr_keys; i++)
		names = intern_format("%s%s%s", names, i ? separator : "", request->keys[i]->name);
	return names;
}

char *join_labels(const struct list *labels)
{
	char *name = NULL;

	for (size_t i = 0; i < labels->count; i++)
		append(&name, " | ", labels->items[i]);
	return name;
}

static struct group *named_group(struct pile *pile)
{
	const struct breakdown *breakdown = pile->breakdown;
	const struct breakdown_request *request = &breakdown->report.request;
	const struct key_value *values = (void *)pile - key_bytes(breakdown);

	if (pile->group)
		return pile->group;
	pile->group = zalloc(sizeof(*pile->group));
	for (size_t i = 0; i < request->nr_keys; i++)
		list_add(&pile->group->labels,
			 request->keys[i]->label(&breakdown->context, values[i]));
	pile->group->name = join_labels(&pile->group->labels);
	return pile->group;
}

static int costliest_first(const void *a, const void *b)
{
	struct pile *left = *(void *const *)a, *right = *(void *const *)b;

	return compare_numbers(right->cycles, left->cycles) ?:
	       compare_numbers(right->events, left->events) ?:
	       strcmp(named_group(left)->name, named_group(right)->name);
}

static void make_groups(struct report *report, struct list *piles)
{
	size_t count = list_sort_first(piles, report->request.top, costliest_first);

	report->nr_groups = piles->count;
	for (size_t i = 0; i < count; i++) {
		struct pile *pile = piles->items[i];
		struct group *group = named_group(pile);

		add_rows(group, pile);
		sum_rows(group);
		list_add(&report->groups, group);
		while (pile->cells)
			free_cell(&pile->cells);
	}
}

static void finish(struct analysis *analysis)
{
	struct breakdown *breakdown = (struct breakdown *)analysis;
	struct report *report = &breakdown->report;
	struct list piles = {};
	void *entry;

	judge_events(breakdown);
	for (size_t at = 0; (entry = table_next(&breakdown->piles, &at));) {
		struct pile *pile = entry + key_bytes(breakdown);

		settle(breakdown, pile);
		add_rows(&report->all, pile);
		if (pile->cells)
			list_add(&piles, pile);
	}
	sum_rows(&report->all);
	if (report->request.nr_keys)
		make_groups(report, &piles);
	free(piles.items);
}

void breakdown_init(struct breakdown *breakdown, struct names *names,
		    const struct breakdown_request *request)
{
	*breakdown = (struct breakdown) {
		.analysis = { .add = add, .finish = finish },
		.report = { .request = *request, .header = &names->recording->header,
			    .noun = "event" },
		.context = { names, request->page_bytes, request->portable },
	};
}
