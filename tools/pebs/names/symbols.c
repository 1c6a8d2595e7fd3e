// SPDX-License-Identifier: GPL-2.0
/* Sorted tables of symbols. */
#include <demangle.h>
#include <stdlib.h>
#include <string.h>

/* libiberty has one of its own. */
#undef ARRAY_SIZE

#include "lib/table.h"
#include "names/symbols.h"

void symbols_add(struct symbols *symbols, struct symbol symbol)
{
	symbols->items = make_room(symbols->items, symbols->count, sizeof(symbol));
	symbols->items[symbols->count++] = symbol;
}

/* Among aliases, the first is the one that perf would choose. */
static int by_address(const void *a, const void *b)
{
	const struct symbol *left = a, *right = b;

	return compare_u64(left->start, right->start) ?:
	       compare_u64(right->sized, left->sized) ?:
	       compare_u64(right->binding, left->binding) ?:
	       compare_u64(strspn(left->raw_name, "_"), strspn(right->raw_name, "_")) ?:
	       compare_u64(strlen(right->raw_name), strlen(left->raw_name)) ?:
	       strcmp(left->raw_name, right->raw_name);
}

void symbols_sort(struct symbols *symbols)
{
	struct symbol *kept = symbols->items;

	if (!symbols->count)
		return;
	qsort(symbols->items, symbols->count, sizeof(*kept), by_address);
	for (size_t i = 1; i < symbols->count; i++) {
		const struct symbol *next = &symbols->items[i];

		/* An alias, or a label within a function. */
		if (next->start == kept->start || (kept->sized && next->end <= kept->end) ||
		    (kept->sized && !next->sized && next->start < kept->end))
			continue;
		if (kept->end > next->start)
			kept->end = next->start;
		*++kept = *next;
	}
	symbols->count = kept - symbols->items + 1;
}

struct symbol *symbols_find(const struct symbols *symbols, u64 address)
{
	struct symbol *low = symbols->items;

	if (!symbols->count)
		return NULL;
	for (size_t count = symbols->count; count > 1; count -= count / 2)
		low += low[count / 2].start <= address ? count / 2 : 0;
	return low->start <= address && address < low->end ? low : NULL;
}

const char *demangle(const char *raw_name)
{
	/* What follows an @ is a version, or marks a stub. */
	const char *suffix = strchrnul(raw_name, '@'), *name;
	char *stem = need(strndup(raw_name, suffix - raw_name));
	char *plain = cplus_demangle(stem, DMGL_AUTO);

	name = intern_format("%s%s", plain ?: stem, strcmp(suffix, "@plt") ? "" : suffix);
	free(plain);
	free(stem);
	return name;
}
