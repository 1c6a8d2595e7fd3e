// SPDX-License-Identifier: GPL-2.0
/* pebs sharing --json. */
#include "render/json.h"

static void put_cost(struct json_object *object, const struct traffic *traffic,
		     const struct sharing_report *report)
{
	json_put_count(object, "hitm_samples", traffic->hitm_samples);
	json_put_real(object, "hitm", traffic->hitm, 0);
	json_put_real(object, "cycles_lost", traffic->cycles, 0);
	json_put_real(object, "cycles_share", ratio(traffic->cycles, report->load_cycles), 6);
}

static void put_traffic(struct json_object *object, const struct traffic *traffic,
			const struct sharing_report *report)
{
	json_put_count(object, "samples", traffic->samples);
	json_put_real(object, "reads", traffic->reads, 0);
	json_put_real(object, "writes", traffic->writes, 0);
	put_cost(object, traffic, report);
}

static struct json_object *json_user(const void *item, const void *report)
{
	struct json_object *object = json_new();
	const struct user *user = item;

	json_put_text(object, "thread", user->thread);
	json_put(object, "tid", json_object_new_int(user->tid));
	json_put_text(object, "function", user->function);
	json_put_text(object, "source", user->source);
	put_traffic(object, &user->traffic, report);
	return object;
}

static struct json_object *json_datum(const void *item, const void *report)
{
	struct json_object *object = json_new();
	const struct datum *datum = item;

	json_put_count(object, "offset", datum->offset);
	json_put_text(object, "object", datum->object);
	json_put_text(object, "field", datum->name);
	put_traffic(object, &datum->traffic, report);
	json_put_list(object, "users", &datum->users, json_user, report);
	return object;
}

static struct json_object *json_line(const void *item, const void *report)
{
	struct json_object *object = json_new();
	const struct shared_line *line = item;

	json_put_text(object, "name", line->name);
	json_put_text(object, "verdict", verdict_name(line->verdict));
	json_put_text(object, "advice", line->advice);
	json_put_count(object, "threads", line->nr_threads);
	put_traffic(object, &line->traffic, report);
	json_put_list(object, "data", &line->data, json_datum, report);
	return object;
}

struct json_object *json_sharing(const struct sharing_report *report)
{
	struct json_object *object = json_new();

	json_put(object, "recording", json_header(report->header, NULL));
	put_cost(object, &report->traffic, report);
	json_put_count(object, "unlisted_lines", report->nr_unlisted);
	json_put_list(object, "lines", &report->lines, json_line, report);
	return object;
}
