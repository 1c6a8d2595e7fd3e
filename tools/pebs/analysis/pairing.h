/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_PAIRING_H
#define PEBS_PAIRING_H

#include "analysis/calltree.h"

/* Twice what any Intel core keeps. */
#define MAX_BRANCHES	64

struct branch_record {
	u64 from;
	u64 to;
	u32 cycles;		/* since the branch before */
	u16 type;		/* PERF_BR_* */
	u16 to_entry;		/* the target is a function's first instruction */
};

struct branch {
	struct branch_record record;
	const char *from;
	const char *to;
};

/* The branch records of one sample, oldest first. */
struct window {
	struct branch branches[MAX_BRANCHES];
	unsigned int count;
	bool has_indirect_jumps;	/* the filter lets them in */
};

/* Follows the calls of one thread. */
struct tracker;

/* What the thread is seen to call goes under @forest, by outermost function. */
struct tracker *tracker_new(struct node *forest);
/* Windows must come in the order of their samples. Returns the number of new branches. */
unsigned int tracker_follow(struct tracker *tracker, const struct window *window);
void tracker_free(struct tracker *tracker);

#endif
