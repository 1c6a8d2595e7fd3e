// SPDX-License-Identifier: GPL-2.0
/* What lies where in an address space. */
#include <stdlib.h>

#include "input/maps.h"

struct maps *maps_share(struct maps *maps)
{
	if (maps)
		maps->users++;
	return maps;
}

void maps_release(struct maps *maps)
{
	if (!maps || --maps->users)
		return;
	free(maps->items);
	free(maps);
}

/* The index of the first mapping that ends above @address. It has no branch to mispredict. */
static size_t first_above(const struct maps *maps, u64 address)
{
	size_t low = 0, count = maps->count;

	for (; count > 1; count -= count / 2)
		low += maps->items[low + count / 2 - 1].end <= address ? count / 2 : 0;
	return low + (count && maps->items[low].end <= address);
}

const struct mapping *maps_find(const struct maps *maps, u64 address)
{
	size_t index = maps ? first_above(maps, address) : 0;

	if (!maps || index == maps->count || maps->items[index].start > address)
		return NULL;
	return &maps->items[index];
}

static void insert_at(struct maps *maps, size_t index, struct mapping mapping)
{
	maps->items = make_room(maps->items, maps->count, sizeof(mapping));
	memmove(&maps->items[index + 1], &maps->items[index],
		(maps->count++ - index) * sizeof(mapping));
	maps->items[index] = mapping;
}

static struct maps *unshare_maps(struct maps *maps)
{
	struct maps *own;

	if (maps && maps->users == 1)
		return maps;
	own = maps_share(zalloc(sizeof(*own)));
	for (size_t i = 0; maps && i < maps->count; i++)
		insert_at(own, i, maps->items[i]);
	maps_release(maps);
	return own;
}

/* Cuts the mapping that spans @address in two. Returns the index of the first one above it. */
static size_t split_at(struct maps *maps, u64 address)
{
	size_t index = first_above(maps, address);

	if (index == maps->count || maps->items[index].start >= address)
		return index;
	insert_at(maps, index, maps->items[index]);
	maps->items[index].end = address;
	maps->items[index + 1].start = address;
	return index + 1;
}

void maps_insert(struct maps **slot, struct mapping mapping)
{
	struct maps *maps = unshare_maps(*slot);
	size_t first = split_at(maps, mapping.start), end = split_at(maps, mapping.end);

	*slot = maps;
	if (first == end) {
		insert_at(maps, first, mapping);
		return;
	}
	maps->items[first] = mapping;
	memmove(&maps->items[first + 1], &maps->items[end], (maps->count - end) * sizeof(mapping));
	maps->count -= end - first - 1;
}
