/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_PAIRING_H
#define PEBS_PAIRING_H

#include "analysis/calltree.h"
#include "input/stream.h"

/* Twice what any Intel core keeps. */
#define MAX_BRANCHES	64

struct branch {
	struct stream_branch record;
	const char *from;
	const char *to;
};

/* The branch records of one sample, oldest first. */
struct window {
	struct branch branches[MAX_BRANCHES];
	unsigned int count;
	bool has_indirect_jumps;	/* the filter lets them in */
};

struct thread;

/* What the thread is seen to call goes under @forest, by outermost function. */
struct thread *thread_new(struct node *forest);
/* Windows must come in the order of their samples. Returns the number of new branches. */
unsigned int thread_follow(struct thread *thread, const struct window *window);
void thread_free(struct thread *thread);

#endif
