/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_TABLE_H
#define PEBS_TABLE_H

#include <string.h>

#include "lib/util.h"

/* Multiplying by this spreads any bits of a word over its top ones. */
#define GOLDEN_RATIO	0x9e3779b97f4a7c15ULL

/*
 * A hash table of entries that begin with their key. A key is a whole number of
 * 64-bit words, without padding. Entries never move. A table starts as zeroes,
 * and every call on it must give the same @key_bytes.
 */
struct table {
	struct table_slot {
		u64 hash;
		void *entry;	/* NULL if the slot is free */
	} *slots;
	size_t nr_slots;
	size_t count;
};

/* The key must be new. The table takes over @entry, which came from malloc(), and returns it. */
void *table_add(struct table *table, void *entry, size_t key_bytes);
/* Leaves @entry, which must be in the table, to the caller. */
void table_remove(struct table *table, const void *entry, size_t key_bytes);

/* Returns the next entry, in no order, or NULL after the last. @position starts as 0. */
void *table_next(const struct table *table, size_t *position);
/* Empties the table, and leaves its entries to the caller. */
struct list table_drain(struct table *table);
/* Frees the entries too. */
void table_free(struct table *table);

/* Returns a printable copy that is never freed. Equal names get the same pointer. */
const char *intern(const char *text);
__printf(1, 2) const char *intern_format(const char *template, ...);

/* Each sample makes several look-ups. Inlined, they know the length of the key. */

static inline u64 table_word(const void *key, size_t offset)
{
	u64 word;

	memcpy(&word, key + offset, sizeof(word));
	return word;
}

static inline u64 table_mix(u64 hash, u64 word)
{
	hash = (hash ^ word) * GOLDEN_RATIO;
	return hash ^ hash >> 32;
}

static inline u64 table_hash(const void *key, size_t bytes)
{
	u64 hash = 0;

	for (size_t i = 0; i < bytes; i += sizeof(u64))
		hash = table_mix(hash, table_word(key, i));
	return hash;
}

/* With 0 bytes, a key is a string. */
static inline bool table_same_key(const void *a, const void *b, size_t bytes)
{
	for (size_t i = 0; i < bytes; i += sizeof(u64))
		if (table_word(a, i) != table_word(b, i))
			return false;
	return bytes || !strcmp(a, b);
}

/* Returns the key's slot, or the free one that ends the search. */
static inline struct table_slot *table_probe(const struct table *table, u64 hash, const void *key,
					     size_t bytes)
{
	for (size_t i = hash; ; i++) {
		struct table_slot *slot = &table->slots[i & (table->nr_slots - 1)];

		if (!slot->entry || (slot->hash == hash && table_same_key(slot->entry, key, bytes)))
			return slot;
	}
}

static inline void *table_find(const struct table *table, const void *key, size_t key_bytes)
{
	if (!table->count)
		return NULL;
	return table_probe(table, table_hash(key, key_bytes), key, key_bytes)->entry;
}

/* Finds the entry, or adds one that is zero but for its key. */
static inline void *table_get(struct table *table, const void *key, size_t key_bytes,
			      size_t entry_bytes)
{
	return table_find(table, key, key_bytes) ?:
	       table_add(table, memcpy(zalloc(entry_bytes), key, key_bytes), key_bytes);
}

#endif
