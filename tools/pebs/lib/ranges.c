// SPDX-License-Identifier: GPL-2.0
/* A treap whose nodes are counted, and copied when a set changes one that it shares. */
#include <stdlib.h>

#include "lib/ranges.h"

struct ranges {
	struct ranges *child[2];
	struct range range;
};

/* A node's priority is a hash of its start, so the depth is logarithmic for any order of input. */
static u64 priority(const struct ranges *node)
{
	u64 hash = node->range.start * 0x9e3779b97f4a7c15;

	return (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
}

struct ranges *ranges_copy(struct ranges *set)
{
	if (set)
		set->range.users++;
	return set;
}

void ranges_free(struct ranges *set)
{
	if (!set || --set->range.users)
		return;
	ranges_free(set->child[0]);
	ranges_free(set->child[1]);
	ranges_free(set->range.inner);
	free(set);
}

/* Makes the node that @link points to one that may be changed, and returns it. */
static struct ranges *own(struct ranges **link)
{
	struct ranges *shared = *link, *node;

	if (!shared || shared->range.users == 1)
		return shared;
	node = need(malloc(sizeof(*node)));
	*node = *shared;
	node->range.users = 1;
	ranges_copy(node->child[0]);
	ranges_copy(node->child[1]);
	ranges_copy(node->range.inner);
	shared->range.users--;
	*link = node;
	return node;
}

const struct range *ranges_before(const struct ranges *set, u64 address)
{
	const struct range *found = NULL;

	for (; set; set = set->child[set->range.start <= address])
		if (set->range.start <= address)
			found = &set->range;
	return found;
}

const struct range *ranges_find(const struct ranges *set, u64 address)
{
	const struct range *range = ranges_before(set, address);

	return range && address - range->start < range->size ? range : NULL;
}

void ranges_insert(struct ranges **set, const struct range *range)
{
	struct ranges *node = need(malloc(sizeof(*node))), *rest;
	struct ranges **ends[] = { &node->child[0], &node->child[1] };

	*node = (struct ranges){ .range = *range };
	node->range.users = 1;
	while (own(set) && priority(*set) > priority(node))
		set = &(*set)->child[(*set)->range.start < range->start];
	/* What hung here is split between the new node's two sides. */
	for (rest = *set; own(&rest);) {
		bool side = rest->range.start > range->start;

		*ends[side] = rest;
		ends[side] = &rest->child[!side];
		rest = rest->child[!side];
	}
	*ends[0] = NULL;
	*ends[1] = NULL;
	*set = node;
}

static struct ranges **own_path(struct ranges **link, u64 start)
{
	while (own(link) && (*link)->range.start != start)
		link = &(*link)->child[(*link)->range.start < start];
	return link;
}

struct range *ranges_edit(struct ranges **set, u64 start)
{
	struct ranges *node = *own_path(set, start);

	return node ? &node->range : NULL;
}

void ranges_remove(struct ranges **set, u64 start)
{
	struct ranges **link = own_path(set, start), *node = *link, **sides;

	if (!node)
		return;
	/* Its two sides are merged in its place. */
	for (sides = node->child; sides[0] && sides[1];) {
		bool side = priority(sides[1]) > priority(sides[0]);

		*link = own(&sides[side]);
		link = &sides[side]->child[!side];
		sides[side] = *link;
	}
	*link = sides[0] ?: sides[1];
	ranges_free(node->range.inner);
	free(node);
}
