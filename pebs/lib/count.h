/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LIB_COUNT_H
#define PEBS_LIB_COUNT_H

#include <linux/bits.h>
#include <linux/minmax.h>
#include <linux/types.h>

/* The hardware reloads no longer period than this, since architectural PEBS has 32 bits for it. */
#define PEBS_MAX_RELOAD		BIT_ULL(31)

/* Linux never sets an interrupting counter closer than this to its overflow. */
#define PEBS_MIN_INTERRUPT_DISTANCE	2

enum pebs_mode {
	PEBS_COUNTING,		/* It never reaches zero. A throttled event counts like this too. */
	PEBS_INTERRUPTING,	/* It interrupts at zero. */
	PEBS_RECORDING,		/* It writes a record at zero. */
};

/**
 * struct pebs_count - the arithmetic of one event's counter; starts zeroed
 * @mode: how the counter was programmed
 * @zeroed: someone else has zeroed the counter, so the last reading is a lower bound
 * @records: the event's records so far in the current drain
 * @counted_records: those of them whose periods have been counted
 * @value: the counter's signed value when it was last read or written
 * @uncounted: events that have been read and not yet taken. It is negative while
 *	a reload has been seen but its record has not.
 * @period: the events between two samples; 0 if the event does not sample
 * @this_period: the length of the period under way
 * @left: the events until that period ends
 * @reload: the period that the hardware reloads by itself, or 0
 */
struct pebs_count {
	enum pebs_mode mode;
	bool zeroed;
	unsigned int records;
	unsigned int counted_records;
	s64 value;
	s64 uncounted;
	u64 period;
	u64 this_period;
	s64 left;
	u64 reload;
};

void pebs_count_change_period(struct pebs_count *count, u64 period);
bool pebs_count_looks_zeroed(const struct pebs_count *count, s64 value, bool buffer_full);
void pebs_count_recover_zeroed(struct pebs_count *count, s64 value);
u64 pebs_count_skip_missed(struct pebs_count *count, bool stretch);
u64 pebs_count_find_missing(struct pebs_count *count, bool buffer_full, bool *needs_reload);
u64 pebs_estimate_dropped(u64 records, u64 span, u64 gap);

/* This is hours of any event. A counting event starts twice as far from zero. */
static inline s64 pebs_max_period(unsigned int width)
{
	return BIT_ULL(width - 2);
}

/* Abandons the period under way, and begins one of a new length. */
static inline void pebs_count_set_period(struct pebs_count *count, u64 period)
{
	count->period = period;
	count->this_period = period;
	count->left = period;
}

/* Returns the value to write to a counter of @width bits, which goes on in @mode. */
static inline s64 pebs_count_start(struct pebs_count *count, enum pebs_mode mode,
				   unsigned int width)
{
	count->mode = mode;
	count->reload = 0;
	if (mode == PEBS_COUNTING) {
		count->value = 1 - 2 * pebs_max_period(width);
	} else if (mode == PEBS_INTERRUPTING) {
		count->value = -max_t(s64, count->left, PEBS_MIN_INTERRUPT_DISTANCE);
	} else {
		/* An overflow that had no record yet gets one from the next event. */
		if (count->left < 1) {
			count->this_period += 1 - count->left;
			count->left = 1;
		}
		if (count->period <= PEBS_MAX_RELOAD)
			count->reload = count->period;
		count->value = -count->left;
	}
	return count->value;
}

/* The counter has been read, and holds @value. */
static inline void pebs_count_advance(struct pebs_count *count, s64 value)
{
	count->uncounted += value - count->value;
	count->left -= value - count->value;
	count->value = value;
}

/* Ends the period under way with a record, and returns its length. */
static __always_inline u64 pebs_count_add_record(struct pebs_count *count)
{
	u64 length = count->this_period;

	count->records++;
	count->this_period = count->period;
	return length;
}

/* Ends the period under way with an interrupt's sample. The counter must be started again. */
static inline void pebs_count_add_overflow(struct pebs_count *count)
{
	count->this_period = count->period;
	count->left += count->period;
}

/* Counts the periods of @records that the hardware reloaded for, but that gave no sample. */
static inline void pebs_count_add_lost(struct pebs_count *count, u64 records)
{
	count->uncounted += records * count->reload;
	if (records)
		count->this_period = count->period;
}

/* Returns the events that have been read since the last call, and a period for each record. */
static inline u64 pebs_count_take_events(struct pebs_count *count)
{
	s64 events = count->uncounted + (count->records - count->counted_records) * count->reload;

	count->counted_records = count->records;
	count->uncounted = min_t(s64, events, 0);
	return max_t(s64, events, 0);
}

/* Returns whether an event without records has passed a period's end that no sample will mark. */
static inline bool pebs_count_has_missed(const struct pebs_count *count)
{
	return count->period &&
	       count->left <= (count->mode == PEBS_COUNTING ? 0 : -(s64)count->period);
}

/*
 * A counting event must be written again long before it can reach zero, and an
 * interrupting one after an overflow that no NMI has served.
 */
static inline bool pebs_count_is_spent(const struct pebs_count *count, unsigned int width)
{
	return count->mode != PEBS_RECORDING &&
	       count->value >= (count->mode == PEBS_COUNTING ? -pebs_max_period(width) : 0);
}

/* In nearly every drain the records explain the counter, and nothing can be missing. */
static inline bool pebs_count_is_explained(const struct pebs_count *count)
{
	return !count->uncounted && count->left > 0 && count->reload;
}

static inline void pebs_count_end_drain(struct pebs_count *count)
{
	count->zeroed = false;
	count->records = 0;
	count->counted_records = 0;
}

#endif
