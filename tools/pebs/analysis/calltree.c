// SPDX-License-Identifier: GPL-2.0
/* The tree of calls. */
#include <stdlib.h>

#include "analysis/calltree.h"

struct node *node_child(struct node *parent, const char *function, bool jumped_to)
{
	struct node *child;

	for (size_t i = 0; i < parent->children.count; i++) {
		child = parent->children.items[i];
		if (child->function == function && child->jumped_to == jumped_to)
			return child;
	}
	child = need(calloc(1, sizeof(*child)));
	child->function = function;
	child->jumped_to = jumped_to;
	list_add(&parent->children, child);
	return child;
}

void node_merge(struct node *parent, struct node *from)
{
	struct node *into = node_child(parent, from->function, from->jumped_to);

	into->calls += from->calls;
	into->paired += from->paired;
	into->cycles += from->cycles;
	into->at_least |= from->at_least;
	for (size_t i = 0; i < from->children.count; i++)
		node_merge(into, from->children.items[i]);
	free(from->children.items);
	free(from);
}
