// SPDX-License-Identifier: GPL-2.0
/*
 * The period that gives a sampling frequency. Pure.
 *
 * The perf core adjusts periods from the gaps between interrupts, which a batch
 * hides, and otherwise by an eighth of the error a tick, which takes seconds.
 * So we measure the event's rate ourselves, and pay back what the first guess
 * or a change of pace has cost.
 */
#include <linux/bits.h>
#include <linux/math64.h>
#include <linux/minmax.h>

#include "frequency.h"

/* This lies halfway, in orders of magnitude, between a rare event and cycles. */
#define GUESSED_EVENTS_PER_SECOND	10000000

/* A surplus or a deficit is paid back over about this long. */
#define HORIZON		(64 * NSEC_PER_MSEC)

/* This keeps every product below within 64 bits. */
#define MAX_WINDOW_EVENTS	BIT_ULL(30)

u64 pebs_frequency_first_period(u64 hertz)
{
	return div64_u64(GUESSED_EVENTS_PER_SECOND, hertz) + 1;
}

/*
 * Ends the current window, which ran with @period, and returns the period for
 * the next. That and both arguments are at least 1.
 */
u64 pebs_frequency_next_period(struct pebs_frequency *frequency, u64 hertz, u64 period)
{
	u64 events = min(frequency->events, MAX_WINDOW_EVENTS), ns = frequency->ns ?: 1;
	u64 interval = div64_u64(NSEC_PER_SEC, hertz) ?: 1;
	/* This is how long the window's samples should have taken. */
	s64 worth = div64_u64(events * interval, period);

	/* What went before says nothing about a burst. */
	if (worth > 3 * ns) {
		frequency->past_events = 0;
		frequency->past_ns = 0;
	}
	frequency->past_events = frequency->past_events / 2 + events;
	frequency->past_ns = frequency->past_ns / 2 + ns;
	frequency->surplus = clamp_t(s64, frequency->surplus + worth - (s64)ns,
				     -HORIZON / 2, HORIZON * 3 / 4);
	frequency->events = 0;
	frequency->ns = 0;

	interval = div64_u64(interval * HORIZON, HORIZON - frequency->surplus);
	return div64_u64(frequency->past_events * interval + frequency->past_ns / 2,
			 frequency->past_ns) ?: 1;
}
