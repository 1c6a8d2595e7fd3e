// SPDX-License-Identifier: GPL-2.0
/* What all JSON has in common. */
#include <math.h>
#include <stdlib.h>

#include "render/json.h"

#define STYLE	(JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE)

struct lazy_array {
	const struct list *items;
	struct json_object *(*make)(const void *item, const void *context);
	const void *context;
};

struct json_object *json_new(void)
{
	return need(json_object_new_object());
}

static void add_member(struct json_object *object, const char *key, struct json_object *value)
{
	if (json_object_object_add_ex(object, key, value, JSON_C_OBJECT_KEY_IS_CONSTANT))
		out_of_memory();
}

struct json_object *json_put(struct json_object *object, const char *key, struct json_object *value)
{
	add_member(object, key, need(value));
	return value;
}

void json_append(struct json_object *array, struct json_object *item)
{
	if (json_object_array_add(array, need(item)))
		out_of_memory();
}

void json_put_bool(struct json_object *object, const char *key, bool value)
{
	json_put(object, key, json_object_new_boolean(value));
}

void json_put_count(struct json_object *object, const char *key, u64 value)
{
	json_put(object, key, json_object_new_uint64(value));
}

void json_put_text(struct json_object *object, const char *key, const char *text)
{
	add_member(object, key, text ? json_string(text, NULL) : NULL);
}

void json_put_real(struct json_object *object, const char *key, double value, int decimals)
{
	char text[512];

	snprintf(text, sizeof(text), "%.*f", decimals, value);
	add_member(object, key,
		   isfinite(value) ? need(json_object_new_double_s(value, text)) : NULL);
}

struct json_object *json_string(const void *item, const void *context)
{
	(void)context;
	return need(json_object_new_string(item));
}

static void write_text(struct printbuf *buffer, const char *text)
{
	if (printbuf_memappend(buffer, text, strlen(text)) < 0)
		out_of_memory();
}

static const char *text_of(struct json_object *object, int style)
{
	return need((void *)json_object_to_json_string_ext(object, style));
}

static int write_lazy_array(struct json_object *object, struct printbuf *buffer, int level,
			    int style)
{
	const struct lazy_array *array = json_object_get_userdata(object);

	(void)level;
	write_text(buffer, "[");
	for (size_t i = 0; i < array->items->count; i++) {
		struct json_object *item = array->make(array->items->items[i], array->context);

		write_text(buffer, i ? "," : "");
		write_text(buffer, style & JSON_C_TO_STRING_SPACED ? "\n" : "");
		write_text(buffer, text_of(item, style));
		json_object_put(item);
	}
	write_text(buffer, "]");
	return 0;
}

void json_put_list(struct json_object *object, const char *key, const struct list *items,
		   struct json_object *(*make)(const void *item, const void *context),
		   const void *context)
{
	struct lazy_array *array = zalloc(sizeof(*array));

	*array = (struct lazy_array) { items, make, context };
	json_object_set_serializer(json_put(object, key, json_object_new_array_ext(1)),
				   write_lazy_array, array, json_object_free_userdata);
}

void json_print(FILE *out, struct json_object *object)
{
	fputs(text_of(object, STYLE), out);
	fputc('\n', out);
	json_object_put(object);
}

static struct json_object *json_event(const struct event *event, const enum event_use *uses)
{
	struct json_object *object = json_new();

	json_put_text(object, "name", event->name);
	json_put_count(object, "samples", event->nr_samples);
	if (uses)
		json_put_bool(object, "counted", uses[event->index] == EVENT_COUNTED);
	return object;
}

struct json_object *json_header(const struct header *header, const enum event_use *uses)
{
	struct json_object *object = json_new(), *events;

	json_put_text(object, "cpu", header->cpu);
	events = json_put(object, "events", json_object_new_array());
	for (size_t i = 0; i < header->events.count; i++)
		if (event_takes_samples(header->events.items[i]))
			json_append(events, json_event(header->events.items[i], uses));
	json_put_real(object, "seconds", header_seconds(header) ?: NAN, 6);
	json_put_count(object, "lost", header_lost(header));
	json_put_count(object, "throttles", header->nr_throttles);
	json_put_list(object, "notes", &header->notes, json_string, NULL);
	return object;
}
