/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_TABLE_H
#define PEBS_TABLE_H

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

void *table_find(const struct table *table, const void *key, size_t key_bytes);
/* Finds the entry, or adds one that is zero but for its key. */
void *table_get(struct table *table, const void *key, size_t key_bytes, size_t entry_bytes);
/* The key must be new. The table takes over @entry, which came from malloc(). */
void table_add(struct table *table, void *entry, size_t key_bytes);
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

#endif
