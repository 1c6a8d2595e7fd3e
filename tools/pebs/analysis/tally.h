/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_TALLY_H
#define PEBS_TALLY_H

#include "lib/histogram.h"

/* A total that is estimated from samples. Each is taken to be a rare, independent event. */
struct estimate {
	double value;
	double variance;
};

/* Samples added up, each weighted by its period. Starts as zeroes. */
struct tally {
	u64 samples;
	struct estimate events;
	/* The rest covers only the samples of events that have latencies. */
	double timed_events;
	struct estimate cycles;
	u64 sampled_cycles;	/* not weighted */
	u64 max;
	struct histogram histogram;
};

static inline void estimate_add(struct estimate *estimate, struct estimate more)
{
	estimate->value += more.value;
	estimate->variance += more.variance;
}

void tally_add(struct tally *tally, u64 period, u64 latency);
/* Leaves out the histogram. */
void tally_add_totals(struct tally *into, const struct tally *from);
void tally_merge(struct tally *into, const struct tally *from);
/* For the samples of an event that turned out to have none. */
void tally_drop_latencies(struct tally *tally);

static inline double tally_mean(const struct tally *tally)
{
	return ratio(tally->cycles.value, tally->timed_events);
}

#endif
