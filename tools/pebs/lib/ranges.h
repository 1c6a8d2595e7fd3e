/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sets of address ranges that do not overlap. A set is a pointer, and NULL is the empty one.
 * Copying a set takes constant time: the copies share whatever neither has changed since.
 */
#ifndef PEBS_RANGES_H
#define PEBS_RANGES_H

#include "lib/util.h"

struct ranges;

struct range {
	u64 start;
	u64 size;
	u64 time;
	struct ranges *inner;	/* a set that belongs to this range, and is copied with it */
	u32 tag;
	u32 users;		/* for ranges.c */
};

struct ranges *ranges_copy(struct ranges *set);
void ranges_free(struct ranges *set);

/* Returns the last range that starts at or before @address, or NULL. */
const struct range *ranges_before(const struct ranges *set, u64 address);
/* Returns the range that holds @address, or NULL. */
const struct range *ranges_find(const struct ranges *set, u64 address);

/* No range of the set may have the same start. */
void ranges_insert(struct ranges **set, const struct range *range);
/* These two take a range's start, and do nothing if there is none. */
void ranges_remove(struct ranges **set, u64 start);
struct range *ranges_edit(struct ranges **set, u64 start);

#endif
