// SPDX-License-Identifier: GPL-2.0
/*
 * Two reports, row by row. It compares amounts, never shares or means: a fix that
 * removes the quicker of the slow loads makes the mean of the rest go up.
 */
#include <math.h>
#include <stdlib.h>

#include "analysis/comparison.h"

/* Two would cry wolf in one row of twenty, and a table has that many. */
#define STANDARD_ERRORS	3

struct matcher {
	struct table rows;
	/* A program or library that has another name after the change. */
	const char *renamed[NR_SIDES];
};

bool change_is_noise(const struct change *change)
{
	return fabs(change_difference(change)) <= change->margin;
}

static struct change change_of(struct estimate before, struct estimate after,
			       const double scale[NR_SIDES])
{
	return (struct change) {
		.value = { before.value * scale[BEFORE], after.value * scale[AFTER] },
		.margin = STANDARD_ERRORS * hypot(sqrt(before.variance) * scale[BEFORE],
						  sqrt(after.variance) * scale[AFTER]),
	};
}

static struct changes changes_of(const struct compared *row, const double scale[NR_SIDES])
{
	const struct tally *before = &row->tallies[BEFORE], *after = &row->tallies[AFTER];

	return (struct changes) {
		change_of(before->events, after->events, scale),
		change_of(before->cycles, after->cycles, scale),
	};
}

static void work_out(const struct comparison *comparison, struct compared *row)
{
	const struct changes *chosen = comparison->by_rates ? &row->per_second : &row->total;
	double per_second[NR_SIDES];

	for (enum side side = BEFORE; side < NR_SIDES; side++)
		per_second[side] = ratio(comparison->has_rates,
					 header_seconds(comparison->reports[side]->header));
	row->per_second = changes_of(row, per_second);
	row->total = changes_of(row, (double[]) { 1, 1 });
	row->size = fabs(change_difference(comparison->has_latencies ? &chosen->cycles :
								       &chosen->events));
}

/* Where a label would name a file: "main (here)", "/bin/here", or "here" for a thread. */
static const char *file_in(const char *label, int *length)
{
	const char *bracket = strrchr(label, '('), *start = bracket ? bracket + 1 : basename(label);

	*length = strcspn(start, ")");
	return start;
}

static void collect_file_names(struct table *names, const struct tasks *tasks)
{
	const struct file *file;

	for (size_t at = 0; (file = table_next(&tasks->files, &at));) {
		const char *name = intern(basename(file->path));

		if (*file->path == '/' && file->path[1] != '/')
			table_get(names, &name, sizeof(name), sizeof(name));
	}
}

/* The first file in the report's labels that the other recording never mapped. */
static const char *find_orphan(const struct report *report, const struct table *own,
			       const struct table *other)
{
	for (size_t i = 0; i < report->groups.count; i++) {
		const struct group *group = report->groups.items[i];

		for (size_t key = 0; key < group->labels.count; key++) {
			int length;
			const char *name = file_in(group->labels.items[key], &length);

			name = intern_format("%.*s", length, name);
			if (table_find(own, &name, sizeof(name)) &&
			    !table_find(other, &name, sizeof(name)))
				return name;
		}
	}
	return NULL;
}

static void find_renamed(struct comparison *comparison, struct matcher *matcher,
			 const struct comparand sides[NR_SIDES])
{
	struct table names[NR_SIDES] = {};
	const char *before, *after;

	collect_file_names(&names[BEFORE], sides[BEFORE].tasks);
	collect_file_names(&names[AFTER], sides[AFTER].tasks);
	before = find_orphan(sides[BEFORE].report, &names[BEFORE], &names[AFTER]);
	after = find_orphan(sides[AFTER].report, &names[AFTER], &names[BEFORE]);
	if (before && after) {
		matcher->renamed[BEFORE] = before;
		matcher->renamed[AFTER] = after;
		list_add(&comparison->notes, format("%s is taken to be the new %s", after, before));
	}
	table_free(&names[BEFORE]);
	table_free(&names[AFTER]);
}

static char *modern_label(const struct matcher *matcher, const char *label)
{
	const char *old = matcher->renamed[BEFORE];
	int length;
	const char *file = file_in(label, &length);

	if (!old || length != (int)strlen(old) || !starts_with(file, old))
		return format("%s", label);
	return format("%.*s%s%s", (int)(file - label), label, matcher->renamed[AFTER],
		      file + length);
}

/* Takes over @name. */
static struct compared *add_to_row(struct matcher *matcher, char *name, enum side side,
				   const struct tally *tally)
{
	const char *key = intern(name);
	struct compared *row = table_get(&matcher->rows, &key, sizeof(key), sizeof(*row));

	free(name);
	tally_add_totals(&row->tallies[side], tally);
	return row;
}

static void add_group(struct matcher *matcher, enum side side, const struct group *group)
{
	struct list labels = {};
	struct compared *row;

	for (size_t i = 0; i < group->labels.count; i++)
		list_add(&labels, modern_label(matcher, group->labels.items[i]));
	row = add_to_row(matcher, join_labels(&labels), side, &group->tally);
	list_free(&row->labels);
	row->labels = labels;
}

static void add_side(struct matcher *matcher, enum side side, const struct report *report)
{
	for (size_t i = 0; i < report->groups.count; i++)
		add_group(matcher, side, report->groups.items[i]);
	for (size_t i = 0; !report->request.nr_keys && i < report->all.rows.count; i++) {
		const struct row *row = report->all.rows.items[i];

		add_to_row(matcher, source_name(row->source), side, &row->tally);
	}
}

static bool counts_the_same(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
	return a->config == b->config && a->config1 == b->config1 &&
	       a->exclude_kernel == b->exclude_kernel && a->exclude_user == b->exclude_user;
}

/* Returns an event that @own counted and @other did not even record, or NULL. */
static const struct event *unmatched_event(const struct report *own, const struct report *other)
{
	for (size_t i = 0; i < own->header->events.count; i++) {
		const struct event *event = own->header->events.items[i];
		bool matched = own->uses[i] != EVENT_COUNTED;

		for (size_t j = 0; j < other->header->events.count; j++) {
			const struct event *candidate = other->header->events.items[j];

			matched |= counts_the_same(&event->attr, &candidate->attr);
		}
		if (!matched)
			return event;
	}
	return NULL;
}

static void note_differences(struct comparison *comparison)
{
	const struct report *const *reports = comparison->reports;

	for (enum side side = BEFORE; side < NR_SIDES; side++) {
		const struct event *event = unmatched_event(reports[side], reports[!side]);

		if (event)
			list_add(&comparison->notes,
				 format("only %s has %s, so the two count different things",
					reports[side]->header->name, event->name));
	}
	if (reports[BEFORE]->header->cpu != reports[AFTER]->header->cpu)
		list_add(&comparison->notes, format("the two were recorded on different CPUs"));
}

static int most_changed_first(const void *a, const void *b)
{
	const struct compared *left = *(void *const *)a, *right = *(void *const *)b;

	return compare_numbers(right->size, left->size) ?: strcmp(left->name, right->name);
}

void compare(struct comparison *comparison, const struct comparand sides[NR_SIDES], bool totals,
	     size_t top)
{
	const struct report *before = sides[BEFORE].report, *after = sides[AFTER].report;
	struct matcher matcher = {};

	*comparison = (struct comparison) {
		.reports = { before, after },
		.has_rates = header_seconds(before->header) && header_seconds(after->header),
		.has_latencies = before->has_latencies && after->has_latencies,
		.all.name = intern_format("all %ss", after->noun),
	};
	comparison->by_rates = comparison->has_rates && !totals;
	note_differences(comparison);
	find_renamed(comparison, &matcher, sides);
	for (enum side side = BEFORE; side < NR_SIDES; side++) {
		add_side(&matcher, side, sides[side].report);
		tally_add_totals(&comparison->all.tallies[side], &sides[side].report->all.tally);
	}
	work_out(comparison, &comparison->all);
	comparison->rows = table_drain(&matcher.rows);
	comparison->nr_rows = comparison->rows.count;
	for (size_t i = 0; i < comparison->nr_rows; i++)
		work_out(comparison, comparison->rows.items[i]);
	comparison->rows.count = list_sort_first(&comparison->rows, top, most_changed_first);
}
