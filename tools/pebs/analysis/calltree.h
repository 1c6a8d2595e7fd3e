/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_CALLTREE_H
#define PEBS_CALLTREE_H

#include "lib/table.h"

/* A function, as reached by one path. Functions are compared by the address of their name. */
struct node {
	const char *function;
	u64 jumped_to;		/* by a tail call or a stub. The key ends here. */
	bool at_least;		/* a cycle count had hit its ceiling */
	u64 calls;		/* of which the start, the end or both were seen */
	u64 paired;		/* of which both were seen */
	u64 cycles;		/* in the paired calls, with what they called */
	u64 weight;		/* the cycles known to be spent in and below it, once sorted */
	struct list children;
	struct table index;	/* of the children, if they are many */
};

/* Adds the tree @from to the children of @parent, and consumes it. */
void node_merge(struct node *parent, struct node *from);

/* Leaves them to the caller. */
void node_forget_children(struct node *node);

/* Finds the child, or adds it. */
struct node *node_child(struct node *parent, const char *function, bool jumped_to);

#endif
