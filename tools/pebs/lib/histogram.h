/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HISTOGRAM_H
#define PEBS_HISTOGRAM_H

#include "lib/util.h"

struct histogram_bin {
	u64 cycles;
	u64 samples;
	double events;		/* the sum of their periods */
};

/* Latencies, in a size that has a bound however many samples there are. Starts as zeroes. */
struct histogram {
	struct histogram_bin *bins;	/* those in use, ascending */
	size_t nr_bins;
};

/* The bin's cycles may be any number. */
void histogram_add(struct histogram *histogram, struct histogram_bin bin);
void histogram_merge(struct histogram *into, const struct histogram *from);
void histogram_free(struct histogram *histogram);

/* The nearest-rank percentile of the events: exact below 1024 cycles, at most 0.2% low above. */
u64 histogram_percentile(const struct histogram *histogram, unsigned int percent);

/* The latencies 0, 1, 2 to 3, 4 to 7 and so on. */
struct bar {
	u64 low;
	u64 high;
	u64 samples;
	double events;
};

#define MAX_BARS	65

/* Returns the number of bars, from the first with a sample to the last. */
size_t histogram_bars(const struct histogram *histogram, struct bar bars[MAX_BARS]);

#endif
