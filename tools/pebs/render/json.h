/* SPDX-License-Identifier: GPL-2.0 */
/* Results as JSON. Documentation/command.rst lists the keys. */
#ifndef PEBS_JSON_H
#define PEBS_JSON_H

#include <json-c/json.h>
#include <stdio.h>

#include "analysis/breakdown.h"
#include "analysis/calls.h"
#include "analysis/comparison.h"
#include "analysis/sharing.h"

/* These refer to the result, which must outlast them. */
struct json_object *json_report(const struct report *report);
struct json_object *json_sharing(const struct sharing_report *report);
struct json_object *json_comparison(const struct comparison *comparison);
struct json_object *json_calls(const struct call_report *report);
/* @uses may be NULL. */
struct json_object *json_header(const struct header *header, const enum event_use *uses);

/* Frees it too. */
void json_print(FILE *out, struct json_object *object);

/* These add a member, whose @key must be a constant, and exit if memory runs out. */
struct json_object *json_put(struct json_object *object, const char *key,
			     struct json_object *value);
void json_put_bool(struct json_object *object, const char *key, bool value);
void json_put_count(struct json_object *object, const char *key, u64 value);
/* NULL gives null. */
void json_put_text(struct json_object *object, const char *key, const char *text);
/* A value that is not finite gives null. */
void json_put_real(struct json_object *object, const char *key, double value, int decimals);

/*
 * An array whose elements are made one by one as it is written, since a tree of
 * very many rows would take kilobytes for each. @items must outlast it.
 */
void json_put_list(struct json_object *object, const char *key, const struct list *items,
		   struct json_object *(*make)(const void *item, const void *context),
		   const void *context);
/* For a list of strings. */
struct json_object *json_string(const void *item, const void *context);

/* Adds "keys": the label of a group for each key. */
void json_put_keys(struct json_object *object, const struct breakdown_request *request,
		   const struct list *labels);

struct json_object *json_new(void);
void json_append(struct json_object *array, struct json_object *item);

#endif
