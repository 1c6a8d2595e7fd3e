// SPDX-License-Identifier: GPL-2.0
/* Folds the model's counts by address into counts by function. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../control.h"
#include "profile.h"

struct symbol {
	__u64 address;
	__u64 count;
	char *name;
};

static struct symbol *symbols;
static size_t nr_symbols;

static void add_symbol(__u64 address, const char *name)
{
	symbols = reallocarray(symbols, nr_symbols + 1, sizeof(*symbols));
	if (!symbols)
		err(1, "symbols");
	symbols[nr_symbols++] = (struct symbol){ .address = address, .name = strdup(name) };
}

static void read_symbols(void)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	char line[1024], *rest;

	if (!file)
		err(1, "/proc/kallsyms");
	add_symbol(0, "[unknown]");
	/* A line is "ADDRESS TYPE NAME", then a tab and "[MODULE]" if it has one. */
	while (fgets(line, sizeof(line), file)) {
		__u64 address = strtoull(line, &rest, 16);

		rest[strcspn(rest, "\n")] = '\0';
		if (strchr("tTwW", rest[1]))
			add_symbol(address, rest + 3);
	}
	fclose(file);
}

static int by_address(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static int by_falling_count(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return (a->count < b->count) - (a->count > b->count);
}

static struct symbol *symbol_at(__u64 address)
{
	size_t low = 0, high = nr_symbols;

	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		if (symbols[middle].address <= address)
			low = middle;
		else
			high = middle;
	}
	return &symbols[low];
}

void print_profile(void)
{
	__u64 address, count;

	/* Or reading the symbols would head the profile. */
	model_set(MODEL_PROFILE, 0);
	read_symbols();
	qsort(symbols, nr_symbols, sizeof(*symbols), by_address);
	for (__u32 i = 0; (count = model_profile_entry(i, &address)); i++)
		symbol_at(address)->count += count;
	qsort(symbols, nr_symbols, sizeof(*symbols), by_falling_count);
	for (size_t i = 0; i < nr_symbols && symbols[i].count; i++)
		printf("%llu\t%s\n", symbols[i].count, symbols[i].name);
}
