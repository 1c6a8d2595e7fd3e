/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_SYMBOLS_H
#define PEBS_SYMBOLS_H

#include "lib/util.h"

/* Of several names for one address, the one with the highest binding is shown. */
enum binding { BINDING_WEAK, BINDING_LOCAL, BINDING_GLOBAL };

struct symbol {
	u64 start;
	u64 end;
	const char *raw_name;
	const char *module;	/* of the kernel, or the source file of a static variable */
	enum binding binding;
	bool sized;		/* if not, it ends at the next symbol, or at @end before that */
	void *cache;		/* what its user has made of it */
};

/* Starts as zeroes. */
struct symbols {
	struct symbol *items;
	size_t count;
};

void symbols_add(struct symbols *symbols, struct symbol symbol);
/* Call this after the last is added. */
void symbols_sort(struct symbols *symbols);
struct symbol *symbols_find(const struct symbols *symbols, u64 address);

/* Returns an interned name, without the parameters of a C++ function. */
const char *demangle(const char *raw_name);

#endif
