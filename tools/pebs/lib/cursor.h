/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading binary data that may be damaged. A read past the end yields zeroes and
 * sets @overrun, so that a parser needs only one check, at its end.
 */
#ifndef PEBS_CURSOR_H
#define PEBS_CURSOR_H

#include <string.h>

#include "lib/util.h"

struct cursor {
	const u8 *at;
	size_t left;
	bool overrun;
};

/* Passes over @count items. Returns the first, or NULL if they are not all there. */
static inline const void *take(struct cursor *cursor, u64 count, size_t item_bytes)
{
	const u8 *start = cursor->at;

	if (count > cursor->left / item_bytes) {
		cursor->left = 0;
		cursor->overrun = true;
		return NULL;
	}
	cursor->at += count * item_bytes;
	cursor->left -= count * item_bytes;
	return start;
}

/* A little-endian number of up to 8 bytes, at any alignment. */
static inline u64 take_number(struct cursor *cursor, size_t bytes)
{
	const void *start = take(cursor, 1, bytes);
	u64 value = 0;

	if (start)
		memcpy(&value, start, bytes);
	return value;
}

static inline u64 take_u64(struct cursor *cursor)
{
	return take_number(cursor, sizeof(u64));
}

static inline u32 take_u32(struct cursor *cursor)
{
	return take_number(cursor, sizeof(u32));
}

/* A string that ends within the next @bytes, all of which are passed over. */
static inline const char *take_string(struct cursor *cursor, size_t bytes)
{
	const char *text = take(cursor, bytes, 1);

	if (text && memchr(text, '\0', bytes))
		return text;
	cursor->overrun = true;
	return "";
}

#endif
