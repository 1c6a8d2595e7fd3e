// SPDX-License-Identifier: GPL-2.0
/*
 * An event's count and period. All of it runs in an open section.
 *
 * A counter is loaded negative and counts up. Between two readings there were
 * new - old events, plus a period for each record, since the hardware reloads
 * the counter as it writes one.
 */
#include <linux/math64.h>

#include "../hw/buffer.h"
#include "period.h"
#include "../hw/msr.h"

/* A record can follow its overflow by a few events. After this many it is not coming. */
#define MAX_RECORD_DELAY	256

/* Linux never loads an interrupting counter closer to its overflow. */
#define MIN_INTERRUPT_DISTANCE	2

struct pebs_limits pebs_limits __read_mostly;

/* Hours of any event. A counting event starts twice as far from zero. */
static s64 max_period(const struct pebs_caps *caps)
{
	return BIT_ULL(caps->width - 2);
}

static void mark_stale(struct pebs_cpu *cpu, const struct pebs_event *pe)
{
	cpu->stale |= BIT_ULL(pe->counter);
}

static u64 clamp_period(const struct pebs_event *pe, const struct pebs_caps *caps, u64 period)
{
	return clamp_t(u64, period, pe->config.min_period, max_period(caps));
}

/**
 * pebs_count_set_period() - begin a new period of a given length
 * @pe: an event that is not loaded, or that is about to be loaded afresh
 * @caps: its core's
 * @period: the length
 */
void pebs_count_set_period(struct pebs_event *pe, const struct pebs_caps *caps, u64 period)
{
	pe->per.length = clamp_period(pe, caps, period);
	pe->per.current_length = pe->per.length;
	pe->per.left = pe->per.length;
}

static bool window_is_overdue(const struct pebs_event *pe)
{
	u64 samples = pebs_frequency_window_samples(&pe->per.frequency, pe->per.hertz);

	return pe->per.frequency.ns >= PEBS_LONGEST_WINDOW ||
	       2 * pe->per.frequency.events >= samples * pe->per.length;
}

static void follow_frequency(struct pebs_event *pe, const struct pebs_caps *caps)
{
	s64 excess;

	if (pe->per.frequency.ns < PEBS_SHORTEST_WINDOW && !window_is_overdue(pe))
		return;
	pe->per.length = pebs_frequency_next_period(&pe->per.frequency, pe->per.hertz, pe->per.length);
	pe->per.length = clamp_period(pe, caps, pe->per.length);
	excess = pe->per.left - pe->per.length;
	if (excess > 0) {
		pe->per.left -= excess;
		pe->per.current_length -= excess;
	}
}

static enum pebs_mode choose_mode(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	bool throttled = pebs_budget_is_exceeded(&pe->throttle.budget);

	if (throttled && !pe->throttle.throttled)
		cpu->stats[PEBS_THROTTLES]++;
	pe->throttle.throttled = throttled;
	if (throttled)
		return PEBS_COUNTING;
	return pe->config.precise ? PEBS_RECORDING : PEBS_INTERRUPTING;
}

static void write_counter(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	const struct pebs_caps *caps = &cpu->pmu->caps;

	if (pe->count.mode == PEBS_COUNTING)
		pe->count.value = 1 - 2 * max_period(caps);
	else if (pe->count.mode == PEBS_INTERRUPTING)
		pe->count.value = -max_t(s64, pe->per.left, MIN_INTERRUPT_DISTANCE);
	else
		pe->count.value = -pe->per.left;
	pebs_write_counter(caps, pe->counter, pe->count.value);
}

/**
 * pebs_count_load() - choose an event's mode and period, and write its counter
 * @cpu: this CPU
 * @pe: an event that has a counter, and is not loaded
 */
void pebs_count_load(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	if (pe->per.hertz)
		follow_frequency(pe, &cpu->pmu->caps);
	pe->count.mode = pe->per.length ? choose_mode(cpu, pe) : PEBS_COUNTING;
	pe->per.reload = 0;
	if (pe->count.mode == PEBS_RECORDING) {
		/* An overflow that had no record yet gets one from the next event. */
		if (pe->per.left < 1) {
			pe->per.current_length += 1 - pe->per.left;
			pe->per.left = 1;
		}
		if (pe->per.length <= PEBS_MAX_RELOAD)
			pe->per.reload = pe->per.length;
	}
	write_counter(cpu, pe);
}

/* An NMI moves status bits into @deferred, so the register is read before that. */
static bool has_overflowed(struct pebs_cpu *cpu, const struct pebs_event *pe)
{
	u64 bit = BIT_ULL(pe->counter);

	return (cpu->nmi.status & bit) || (pebs_read_status() & bit) ||
	       (atomic64_read(&cpu->section.deferred) & bit);
}

/* The built-in driver zeroes counters that it once used, for the sake of RDPMC's users. */
static bool was_zeroed(struct pebs_cpu *cpu, const struct pebs_event *pe, s64 value)
{
	if (pe->count.mode == PEBS_COUNTING)
		return true;
	if (pe->count.mode == PEBS_RECORDING &&
	    (!pe->per.reload || value < MAX_RECORD_DELAY || cpu->hw.buffer.full))
		return false;
	return !has_overflowed(cpu, pe);
}

/* What it counted between the last reading or reload and the zeroing is gone. */
static noinline void repair_zeroed(struct pebs_cpu *cpu, struct pebs_event *pe, s64 value)
{
	pe->count.uncounted += value - pe->count.value - max_t(s64, pe->per.reload, -pe->count.value);
	pe->count.value = value;
	pe->count.zeroed = true;
	pe->per.current_length = pe->per.length;
	pe->per.left = pe->per.length;
	pebs_count_loss(pe, 1);
	cpu->stats[PEBS_REPAIRS]++;
	mark_stale(cpu, pe);
}

/**
 * pebs_count_read() - read an event's counter
 * @cpu: this CPU
 * @pe: a loaded event. If it records, its count is whole only after a drain.
 */
void pebs_count_read(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	s64 value = pebs_read_counter(&cpu->pmu->caps, pe->counter);

	if (value >= 0 && pe->count.value < 0 && was_zeroed(cpu, pe, value)) {
		repair_zeroed(cpu, pe, value);
		return;
	}
	pe->count.uncounted += value - pe->count.value;
	pe->per.left -= value - pe->count.value;
	pe->count.value = value;
}

/* Gives up on the samples that were due, but for the last @kept. Returns how many. */
static u64 skip_periods(struct pebs_event *pe, unsigned int kept)
{
	u64 periods = div64_u64(-pe->per.left, pe->per.length) + 1 - kept;

	pe->per.left += periods * pe->per.length;
	return periods;
}

static noinline void account_missed(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	u64 missed = skip_periods(pe, !pe->throttle.throttled);

	/* In frequency mode a late sample stands for all that it was late by. */
	if (pe->per.hertz && !pe->throttle.throttled) {
		pe->per.current_length += missed * pe->per.length;
		return;
	}
	pebs_count_loss(pe, missed);
	cpu->stats[pe->throttle.throttled ? PEBS_MISSED_THROTTLED : PEBS_MISSED_LATE] += missed;
}

/**
 * pebs_count_update() - bring the count of an event without records up to date
 * @cpu: this CPU
 * @pe: a loaded event that is not recording
 */
void pebs_count_update(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	if (!pe->event)
		return;
	pebs_count_read(cpu, pe);
	pebs_count_publish(pe);
	if (pe->per.length && pe->per.left <= (pe->throttle.throttled ? 0 : -(s64)pe->per.length))
		account_missed(cpu, pe);
}

/**
 * pebs_count_next_period() - restart an interrupting counter after its sample
 * @cpu: this CPU, in NMI context
 * @pe: the event
 */
void pebs_count_next_period(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	pe->per.current_length = pe->per.length;
	pe->per.left += pe->per.length;
	write_counter(cpu, pe);
}

/* The counter is lower than its records explain, so it was reloaded without one. */
static u64 missing_reloads(struct pebs_event *pe)
{
	u64 reloads = 0;

	if (!pe->count.zeroed && pe->per.reload)
		reloads = DIV64_U64_ROUND_UP(-pe->count.uncounted, pe->per.reload);
	pe->count.uncounted = reloads ? pe->count.uncounted + reloads * pe->per.reload : 0;
	pebs_count_publish(pe);
	return reloads;
}

/**
 * pebs_count_settle() - complete an event's count at the end of a drain
 * @cpu: this CPU
 * @pe: a recording event
 *
 * Return: how many records the counter shows to be missing from the buffer.
 */
u64 pebs_count_settle(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	u64 missing = 0;

	pebs_count_publish(pe);
	if (unlikely(pe->count.uncounted < 0))
		missing = missing_reloads(pe);
	if (unlikely(!pe->per.reload && pe->batch.records)) {
		pe->per.left += pe->per.length;
		mark_stale(cpu, pe);
	}
	/* It overflowed, wrote nothing, and ran on. */
	if (unlikely(pe->per.left <= (cpu->hw.buffer.full ? 0 : -MAX_RECORD_DELAY))) {
		missing += skip_periods(pe, 0);
		mark_stale(cpu, pe);
	}
	pe->count.zeroed = false;
	pe->batch.records = 0;
	pe->batch.counted_records = 0;
	pe->batch.kernel_records = 0;
	return missing;
}

/**
 * pebs_count_review() - add up an event's running time, and see if it must be loaded afresh
 * @cpu: this CPU
 * @pe: a loaded event whose count is up to date
 * @now: from pebs_now()
 * @cost: the delivery that has just ended, if any; its sharers are filled in here
 */
void pebs_count_review(struct pebs_cpu *cpu, struct pebs_event *pe, u64 now,
		       struct pebs_cost *cost)
{
	u64 elapsed = now - pe->throttle.since;

	pe->throttle.since = now;
	pe->per.frequency.ns += elapsed;
	pebs_budget_refill(&pe->throttle.budget, elapsed);
	if (cost) {
		cost->sharers = hweight64(cpu->hw.recording | cpu->load.interrupting);
		pebs_budget_charge(&pe->throttle.budget, &pebs_limits, cost);
	}
	if (pe->throttle.throttled != pebs_budget_is_exceeded(&pe->throttle.budget) ||
	    (pe->per.hertz && window_is_overdue(pe)))
		mark_stale(cpu, pe);

	/* Before a counting event can reach zero, and after an overflow that no NMI has served. */
	if (pe->count.mode != PEBS_RECORDING &&
	    pe->count.value >= (pe->count.mode == PEBS_COUNTING ? -max_period(&cpu->pmu->caps) : 0))
		mark_stale(cpu, pe);
}
