// SPDX-License-Identifier: GPL-2.0
/*
 * At a fixed frequency, perf's default, the period grows with the rate of events.
 * Counting samples would then give a busy second no more weight than a quiet one.
 */
#include "analysis/tally.h"

static struct estimate one_sample(double value)
{
	return (struct estimate) { value, value * value };
}

void tally_add(struct tally *tally, u64 period, u64 latency)
{
	tally->samples++;
	estimate_add(&tally->events, one_sample(period));
	tally->timed_events += period;
	estimate_add(&tally->cycles, one_sample((double)period * latency));
	tally->sampled_cycles += latency;
	if (latency > tally->max)
		tally->max = latency;
	histogram_add(&tally->histogram, (struct histogram_bin) { latency, 1, period });
}

void tally_add_totals(struct tally *into, const struct tally *from)
{
	into->samples += from->samples;
	estimate_add(&into->events, from->events);
	into->timed_events += from->timed_events;
	estimate_add(&into->cycles, from->cycles);
	into->sampled_cycles += from->sampled_cycles;
	if (from->max > into->max)
		into->max = from->max;
}

void tally_merge(struct tally *into, const struct tally *from)
{
	tally_add_totals(into, from);
	histogram_merge(&into->histogram, &from->histogram);
}

void tally_drop_latencies(struct tally *tally)
{
	tally->timed_events = 0;
	histogram_free(&tally->histogram);
}
