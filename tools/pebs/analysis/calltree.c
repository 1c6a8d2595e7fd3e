// SPDX-License-Identifier: GPL-2.0
/* The tree of calls. */
#include <stdlib.h>
#include <string.h>

#include "analysis/calltree.h"

#define FEW_CHILDREN	8
#define KEY_BYTES	offsetof(struct node, at_least)

static struct node *find_child(struct node *parent, const char *function, bool jumped_to)
{
	const u64 key[] = { (size_t)function, jumped_to };

	if (parent->children.count > FEW_CHILDREN) {
		while (parent->index.count < parent->children.count)
			table_add(&parent->index, parent->children.items[parent->index.count],
				  KEY_BYTES);
		return table_find(&parent->index, key, KEY_BYTES);
	}
	for (size_t i = 0; i < parent->children.count; i++)
		if (!memcmp(parent->children.items[i], key, KEY_BYTES))
			return parent->children.items[i];
	return NULL;
}

struct node *node_child(struct node *parent, const char *function, bool jumped_to)
{
	struct node *child = find_child(parent, function, jumped_to);

	if (child)
		return child;
	child = zalloc(sizeof(*child));
	child->function = function;
	child->jumped_to = jumped_to;
	list_add(&parent->children, child);
	return child;
}

void node_forget_children(struct node *node)
{
	free(node->children.items);
	free(node->index.slots);
	node->children = (struct list) {};
	node->index = (struct table) {};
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
	node_forget_children(from);
	free(from);
}
