/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LATENCY_H
#define PEBS_LATENCY_H

#include "lib/util.h"

struct latency_bin {
	u64 cycles;
	u64 samples;
};

/* A distribution whose size has a bound, however many samples it takes. Starts as zeroes. */
struct latency {
	u64 samples;
	u64 total;
	u64 max;
	struct latency_bin *bins;	/* those in use, ascending */
	size_t nr_bins;
};

void latency_add(struct latency *latency, u64 cycles);

/* The nearest-rank percentile: exact below 1024 cycles, and at most 0.2% low above. */
u64 latency_percentile(const struct latency *latency, unsigned int percent);

/* The samples from @low to @high cycles. Exact if @low and @high + 1 are powers of two. */
u64 latency_between(const struct latency *latency, u64 low, u64 high);

#endif
