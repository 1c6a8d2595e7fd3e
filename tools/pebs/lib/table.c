// SPDX-License-Identifier: GPL-2.0
/* Hash tables, with linear probing. Each sample makes several look-ups. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/table.h"

#define FIRST_SLOTS	8

static u64 word_at(const void *key, size_t offset)
{
	u64 word;

	memcpy(&word, key + offset, sizeof(word));
	return word;
}

static u64 mix(u64 hash, u64 word)
{
	hash = (hash ^ word) * GOLDEN_RATIO;
	return hash ^ hash >> 32;
}

static u64 hash_key(const void *key, size_t bytes)
{
	u64 hash = 0;

	for (size_t i = 0; i < bytes; i += sizeof(u64))
		hash = mix(hash, word_at(key, i));
	return mix(hash, 0);
}

static bool same_key(const void *a, const void *b, size_t bytes)
{
	for (size_t i = 0; i < bytes; i += sizeof(u64))
		if (word_at(a, i) != word_at(b, i))
			return false;
	return true;
}

/* Returns the key's slot, or the free one that ends the search. With 0 bytes, a key is a string. */
static struct table_slot *probe(const struct table *table, u64 hash, const void *key, size_t bytes)
{
	for (size_t i = hash; ; i++) {
		struct table_slot *slot = &table->slots[i & (table->nr_slots - 1)];

		if (!slot->entry)
			return slot;
		if (slot->hash == hash &&
		    (bytes ? same_key(slot->entry, key, bytes) : !strcmp(slot->entry, key)))
			return slot;
	}
}

static void *find(const struct table *table, u64 hash, const void *key, size_t bytes)
{
	return table->count ? probe(table, hash, key, bytes)->entry : NULL;
}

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

void *table_find(const struct table *table, const void *key, size_t key_bytes)
{
	return find(table, hash_key(key, key_bytes), key, key_bytes);
}

void *table_get(struct table *table, const void *key, size_t key_bytes, size_t entry_bytes)
{
	u64 hash = hash_key(key, key_bytes);

	return find(table, hash, key, key_bytes) ?:
	       add(table, hash, memcpy(zalloc(entry_bytes), key, key_bytes));
}

void table_add(struct table *table, void *entry, size_t key_bytes)
{
	add(table, hash_key(entry, key_bytes), entry);
}

void table_remove(struct table *table, const void *entry, size_t key_bytes)
{
	struct table_slot *slot = probe(table, hash_key(entry, key_bytes), entry, key_bytes);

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
		hash = mix(hash, *at);
	known = find(&names, hash, text, 0);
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
