// SPDX-License-Identifier: GPL-2.0
/* Hash tables, with linear probing. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/table.h"

#define FIRST_SLOTS	8

static void place(struct table *table, struct table_slot slot)
{
	size_t i = slot.hash;

	while (table->slots[i & (table->nr_slots - 1)].entry)
		i++;
	table->slots[i & (table->nr_slots - 1)] = slot;
}

static void grow(struct table *table)
{
	struct table old = *table;

	table->nr_slots = 2 * old.nr_slots ?: FIRST_SLOTS;
	table->slots = zalloc(table->nr_slots * sizeof(*table->slots));
	for (size_t i = 0; i < old.nr_slots; i++)
		if (old.slots[i].entry)
			place(table, old.slots[i]);
	free(old.slots);
}

static void *add(struct table *table, u64 hash, void *entry)
{
	if (2 * ++table->count > table->nr_slots)
		grow(table);
	place(table, (struct table_slot) { hash, entry });
	return entry;
}

void *table_add(struct table *table, void *entry, size_t key_bytes)
{
	return add(table, table_hash(entry, key_bytes), entry);
}

void table_remove(struct table *table, const void *entry, size_t key_bytes)
{
	u64 hash = table_hash(entry, key_bytes);
	struct table_slot *slot = table_probe(table, hash, entry, key_bytes);

	slot->entry = NULL;
	table->count--;
	/* A search ends at a free slot, so what lies behind the gap is placed anew. */
	for (size_t i = slot - table->slots + 1; ; i++) {
		struct table_slot *behind = &table->slots[i & (table->nr_slots - 1)];
		struct table_slot moved = *behind;

		if (!moved.entry)
			return;
		behind->entry = NULL;
		place(table, moved);
	}
}

void *table_next(const struct table *table, size_t *position)
{
	while (*position < table->nr_slots)
		if (table->slots[(*position)++].entry)
			return table->slots[*position - 1].entry;
	return NULL;
}

struct list table_drain(struct table *table)
{
	struct list entries = {};
	size_t position = 0;
	void *entry;

	while ((entry = table_next(table, &position)))
		list_add(&entries, entry);
	free(table->slots);
	*table = (struct table) {};
	return entries;
}

void table_free(struct table *table)
{
	struct list entries = table_drain(table);

	list_free(&entries);
}

/* Takes over @text. */
static const char *keep_once(char *text)
{
	static struct table names;
	const char *known;
	u64 hash = 0;

	for (const char *at = printable(text); *at; at++)
		hash = table_mix(hash, *at);
	known = names.count ? table_probe(&names, hash, text, 0)->entry : NULL;
	if (!known)
		return add(&names, hash, text);
	free(text);
	return known;
}

const char *intern(const char *text)
{
	return keep_once(need(strdup(text)));
}

const char *intern_format(const char *template, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, template);
	text = vformat(template, arguments);
	va_end(arguments);
	return keep_once(text);
}
