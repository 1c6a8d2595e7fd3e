// SPDX-License-Identifier: GPL-2.0
/*
 * From a counter's readings and records to a count, and to the samples that are
 * missing. Pure.
 *
 * A counter is set to minus the period and counts up. The hardware reloads it as
 * it writes a record. So between two readings there were
 *
 *	new value - old value + records * period
 *
 * events. The usual cases are in count.h, and the rare ones are here.
 */
#include <linux/math64.h>

#include "count.h"

/* A record can follow its overflow by a few events. After this many it is not coming. */
#define MAX_RECORD_DELAY	256

/* Changes the length of later periods, and cuts the one under way if more than that is left. */
void pebs_count_change_period(struct pebs_count *count, u64 period)
{
	s64 excess = count->left - period;

	count->period = period;
	if (excess > 0) {
		count->left -= excess;
		count->this_period -= excess;
	}
}

/*
 * The built-in driver zeroes counters that it once used, for the sake of RDPMC's
 * users. Returns whether that could explain a counter that was negative and now
 * holds @value, which is not. For a sampling event, an overflow would look the same.
 */
bool pebs_count_looks_zeroed(const struct pebs_count *count, s64 value, bool buffer_full)
{
	return count->mode != PEBS_RECORDING ||
	       (count->reload && value >= MAX_RECORD_DELAY && !buffer_full);
}

/* What the counter counted between the last reading or reload and the zeroing is gone. */
void pebs_count_recover_zeroed(struct pebs_count *count, s64 value)
{
	count->uncounted += value - count->value - max_t(s64, count->reload, -count->value);
	count->value = value;
	count->zeroed = true;
	pebs_count_set_period(count, count->period);
}

/* Gives up on the samples that were due, but for the last @kept. Returns how many. */
static u64 skip_periods(struct pebs_count *count, unsigned int kept)
{
	u64 periods = div64_u64(-count->left, count->period) + 1 - kept;

	count->left += periods * count->period;
	count->this_period = count->period;
	return periods;
}

/*
 * Call this if pebs_count_has_missed(). It returns the samples that are lost. An
 * interrupting event keeps its last one, and with @stretch that sample stands for
 * the others too.
 */
u64 pebs_count_skip_missed(struct pebs_count *count, bool stretch)
{
	bool interrupting = count->mode == PEBS_INTERRUPTING;
	u64 first = count->this_period, missed = skip_periods(count, interrupting);

	if (!stretch || !interrupting)
		return missed;
	count->this_period = first + missed * count->period;
	return 0;
}

/* The counter is lower than its records explain, so it was reloaded without writing one. */
static u64 find_bare_reloads(struct pebs_count *count)
{
	u64 reloads = 0;

	if (!count->zeroed && count->reload)
		reloads = DIV64_U64_ROUND_UP(-count->uncounted, count->reload);
	if (reloads)
		pebs_count_add_lost(count, reloads);
	else
		count->uncounted = 0;
	return reloads;
}

/*
 * At the end of a drain, after the events have been taken, returns how many
 * records the counter shows to be missing. That can leave more events to take.
 * It sets @needs_reload if the counter would write no further record as it stands.
 */
u64 pebs_count_find_missing(struct pebs_count *count, bool buffer_full, bool *needs_reload)
{
	u64 missing = count->uncounted < 0 ? find_bare_reloads(count) : 0;

	*needs_reload = !count->reload && count->records;
	if (*needs_reload)
		count->left += count->period;
	/* It overflowed, wrote nothing, and ran on. */
	if (count->left <= (buffer_full ? 0 : -MAX_RECORD_DELAY)) {
		missing += skip_periods(count, 0);
		*needs_reload = true;
	}
	return missing;
}

/*
 * A counter can be reloaded as its record is dropped, which leaves no trace. So
 * we assume that records went on for the @gap after the last one at the pace of
 * the @records that took @span before it. The times are in any one unit.
 */
u64 pebs_estimate_dropped(u64 records, u64 span, u64 gap)
{
	return span ? div64_u64(gap * records, span) : 0;
}
