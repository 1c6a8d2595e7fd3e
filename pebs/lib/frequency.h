/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LIB_FREQUENCY_H
#define PEBS_LIB_FREQUENCY_H

#include <linux/time64.h>
#include <linux/types.h>

/* A window shorter than this is too noisy to act on. One longer than that is overdue. */
#define PEBS_SHORTEST_WINDOW	NSEC_PER_MSEC
#define PEBS_LONGEST_WINDOW	(8 * NSEC_PER_MSEC)
#define PEBS_FIRST_SAMPLES	8

/**
 * struct pebs_frequency - what has been seen of an event's rate; starts zeroed
 * @events: in the current window
 * @ns: that the event has been on a counter in the current window
 * @past_events: in earlier windows, each worth half of the next
 * @past_ns: likewise
 * @surplus: how far the samples are ahead of the frequency, in nanoseconds
 */
struct pebs_frequency {
	u64 events;
	u64 ns;
	u64 past_events;
	u64 past_ns;
	s64 surplus;
};

u64 pebs_frequency_first_period(u64 hertz);
u64 pebs_frequency_next_period(struct pebs_frequency *frequency, u64 hertz, u64 period);

/*
 * The most samples that a window may hold: four times those of a tick at
 * HZ=250. More mean that the event has sped up, and the period must follow now.
 */
static inline u64 pebs_frequency_burst(u64 hertz)
{
	return hertz / 64 + 2;
}

/* The first period is a guess, and a short task would never pay back a whole burst of it. */
static inline u64 pebs_frequency_window_samples(const struct pebs_frequency *frequency, u64 hertz)
{
	u64 burst = pebs_frequency_burst(hertz);

	return frequency->past_ns || burst < PEBS_FIRST_SAMPLES ? burst : PEBS_FIRST_SAMPLES;
}

/* A window that runs with @period must end once it has grown too long or too full. */
static inline bool pebs_frequency_window_must_end(const struct pebs_frequency *frequency,
						  u64 hertz, u64 period)
{
	return frequency->ns >= PEBS_LONGEST_WINDOW ||
	       2 * frequency->events >= pebs_frequency_window_samples(frequency, hertz) * period;
}

/* It may end earlier if its counter is being programmed anyway, as at each tick. */
static inline bool pebs_frequency_window_may_end(const struct pebs_frequency *frequency,
						 u64 hertz, u64 period)
{
	return frequency->ns >= PEBS_SHORTEST_WINDOW ||
	       pebs_frequency_window_must_end(frequency, hertz, period);
}

#endif
