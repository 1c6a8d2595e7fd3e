// SPDX-License-Identifier: GPL-2.0
/* pebs report --json. */
#include <stdlib.h>

#include "render/json.h"

static void put_figures(struct json_object *object, const struct tally *part,
			const struct report *report)
{
	const struct tally *all = &report->all.tally;

	json_put_count(object, "samples", part->samples);
	json_put_real(object, "share", ratio(part->events.value, all->events.value), 6);
	json_put_count(object, "cycles", part->sampled_cycles);
	json_put_real(object, "mean", tally_mean(part), 2);
	json_put_count(object, "p50", histogram_percentile(&part->histogram, 50));
	json_put_count(object, "p90", histogram_percentile(&part->histogram, 90));
	json_put_count(object, "p99", histogram_percentile(&part->histogram, 99));
	json_put_count(object, "max", part->max);
	json_put_real(object, "estimated_events", part->events.value, 0);
	json_put_real(object, "events_per_second",
		      part->events.value / header_seconds(report->header), 2);
	json_put_real(object, "estimated_cycles", part->cycles.value, 0);
	json_put_real(object, "cycles_share", ratio(part->cycles.value, all->cycles.value), 6);
}

static struct json_object *json_row(const void *item, const void *report)
{
	struct json_object *object = json_new();
	const struct row *row = item;
	char *name = source_name(row->source);

	json_put_text(object, "name", name);
	free(name);
	json_put_text(object, "level", source_level(row->source));
	json_put_text(object, "region", source_region(row->source));
	json_put_bool(object, "miss", row->source.missed);
	json_put_bool(object, "remote", row->source.remote);
	json_put_bool(object, "hitm", row->source.hitm);
	put_figures(object, &row->tally, report);
	return object;
}

static void put_group(struct json_object *object, const struct group *group,
		      const struct report *report)
{
	put_figures(object, &group->tally, report);
	json_put_list(object, "sources", &group->rows, json_row, report);
}

void json_put_keys(struct json_object *object, const struct breakdown_request *request,
		   const struct list *labels)
{
	struct json_object *keys = json_put(object, "keys", json_new());

	for (size_t i = 0; i < labels->count; i++)
		json_put_text(keys, request->keys[i]->name, labels->items[i]);
}

static struct json_object *json_group(const void *item, const void *context)
{
	struct json_object *object = json_new();
	const struct report *report = context;
	const struct group *group = item;

	json_put_text(object, "name", group->name);
	json_put_keys(object, &report->request, &group->labels);
	put_group(object, group, report);
	return object;
}

static struct json_object *json_histogram(const struct tally *all)
{
	struct json_object *array = need(json_object_new_array());
	struct bar bars[MAX_BARS];
	size_t count = histogram_bars(&all->histogram, bars);

	for (size_t i = 0; i < count; i++) {
		struct json_object *bar = json_new();

		json_put_count(bar, "from", bars[i].low);
		json_put_count(bar, "to", bars[i].high);
		json_put_count(bar, "samples", bars[i].samples);
		json_put_real(bar, "share", ratio(bars[i].events, all->timed_events), 6);
		json_append(array, bar);
	}
	return array;
}

struct json_object *json_report(const struct report *report)
{
	struct json_object *object = json_new();

	json_put_text(object, "op", op_names[report->request.op]);
	json_put(object, "recording", json_header(report->header, report->uses));
	json_put_bool(object, "has_latencies", report->has_latencies);
	json_put_bool(object, "tagged_only", report->tagged_only);
	put_group(object, &report->all, report);
	json_put(object, "histogram", json_histogram(&report->all.tally));
	if (report->request.nr_keys) {
		json_put_text(object, "by", join_keys(&report->request, ","));
		json_put_list(object, "groups", &report->groups, json_group, report);
	}
	return object;
}
