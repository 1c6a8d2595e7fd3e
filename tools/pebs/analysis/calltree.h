/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_CALLTREE_H
#define PEBS_CALLTREE_H

#include "lib/util.h"

/* A function, as reached by one path. Functions are compared by the address of their name. */
struct node {
	const char *function;
	bool jumped_to;		/* by a tail call or a stub */
	bool at_least;		/* a cycle count had hit its ceiling */
	u64 calls;		/* of which the start, the end or both were seen */
	u64 paired;		/* of which both were seen */
	u64 cycles;		/* in the paired calls, with what they called */
	struct list children;
};

/* Adds the tree @from to the children of @parent, and consumes it. */
void node_merge(struct node *parent, struct node *from);

/* Finds the child, or adds it. */
struct node *node_child(struct node *parent, const char *function, bool jumped_to);

#endif
