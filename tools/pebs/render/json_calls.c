// SPDX-License-Identifier: GPL-2.0
/* pebs calls --json. */
#include "render/json.h"

static struct json_object *json_node(const void *item, const void *context)
{
	struct json_object *object = json_new();
	const struct node *node = item;

	json_put_text(object, "function", node->function);
	json_put_bool(object, "jump", node->jumped_to);
	json_put_count(object, "calls", node->calls);
	json_put_count(object, "paired", node->paired);
	json_put_count(object, "cycles", node->cycles);
	json_put_bool(object, "at_least", node->at_least);
	json_put_list(object, "children", &node->children, json_node, context);
	return object;
}

struct json_object *json_calls(const struct call_report *report)
{
	struct json_object *object = json_new();

	json_put_count(object, "samples", report->nr_samples);
	json_put_count(object, "branches", report->nr_branches);
	json_put_list(object, "roots", &report->forest.children, json_node, NULL);
	return object;
}
