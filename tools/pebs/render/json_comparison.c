// SPDX-License-Identifier: GPL-2.0
/* pebs diff --json. */
#include "render/json.h"

static const char *const side_names[] = { "before", "after" };

static void put_change(struct json_object *parent, const char *key, const struct change *change)
{
	struct json_object *object = json_put(parent, key, json_new());

	for (enum side side = BEFORE; side < NR_SIDES; side++)
		json_put_real(object, side_names[side], change->value[side], 2);
	json_put_real(object, "change", change_difference(change) / change->value[BEFORE], 6);
	json_put_real(object, "margin", change->margin, 2);
	json_put_bool(object, "noise", change_is_noise(change));
}

static void put_changes(struct json_object *object, const struct compared *row,
			const struct comparison *comparison)
{
	struct json_object *samples = json_put(object, "samples", json_new());

	for (enum side side = BEFORE; side < NR_SIDES; side++)
		json_put_count(samples, side_names[side], row->tallies[side].samples);
	put_change(object, "events", &row->total.events);
	if (comparison->has_latencies)
		put_change(object, "cycles", &row->total.cycles);
	if (comparison->has_rates)
		put_change(object, "events_per_second", &row->per_second.events);
	if (comparison->has_rates && comparison->has_latencies)
		put_change(object, "cycles_per_second", &row->per_second.cycles);
}

static struct json_object *json_compared(const void *item, const void *context)
{
	const struct comparison *comparison = context;
	struct json_object *object = json_new();
	const struct compared *row = item;

	json_put_text(object, "name", row->name);
	json_put_keys(object, &comparison->reports[AFTER]->request, &row->labels);
	put_changes(object, row, comparison);
	return object;
}

struct json_object *json_comparison(const struct comparison *comparison)
{
	const struct breakdown_request *request = &comparison->reports[AFTER]->request;
	struct json_object *object = json_new();

	json_put_text(object, "op", op_names[request->op]);
	json_put_text(object, "by", request->nr_keys ? join_keys(request, ",") : NULL);
	for (enum side side = BEFORE; side < NR_SIDES; side++) {
		const struct report *report = comparison->reports[side];

		json_put(object, side_names[side], json_header(report->header, report->uses));
	}
	json_put_list(object, "notes", &comparison->notes, json_string, NULL);
	put_changes(object, &comparison->all, comparison);
	json_put_list(object, "rows", &comparison->rows, json_compared, comparison);
	return object;
}
