/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_ORDER_H
#define PEBS_ORDER_H

#include "lib/util.h"

/* Records that wait to be taken in the order of their times. Starts as zeroes. */
struct order {
	struct run *runs;	/* a binary heap, with the oldest record on top */
	size_t nr_runs;
	struct block *filling;
	struct block *spare;
	size_t open_run;	/* where in @filling the newest run starts */
	u64 last_time;
	u64 nr_started;
	size_t bytes;		/* held in blocks */
};

/* Copies the record. Those of the same time keep their order. */
void order_add(struct order *order, const struct perf_event_header *record, u64 time);

/* Takes the oldest record unless it is newer than @limit. It holds until one is added. */
const struct perf_event_header *order_take(struct order *order, u64 limit, u64 *time);

void order_free(struct order *order);

#endif
