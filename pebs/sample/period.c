// SPDX-License-Identifier: GPL-2.0
/*
 * An event's count, period and throttle. This file reads and writes the counter
 * and tells perf the result; lib/count.c, frequency.c and throttle.c do the sums.
 */
#include "../hw/counters.h"
#include "../hw/tsc.h"
#include "period.h"

struct pebs_limits pebs_limits __read_mostly;

static void request_reload(struct pebs_cpu *cpu, const struct pebs_event *pe)
{
	pebs_request_reload(cpu, BIT_ULL(pe->counter));
}

static u64 clamp_period(const struct pebs_event *pe, const struct pebs_caps *caps, u64 period)
{
	return clamp_t(u64, period, pe->config.min_period, pebs_max_period(caps->width));
}

static void set_period(struct pebs_event *pe, const struct pebs_caps *caps, u64 period)
{
	pebs_count_set_period(&pe->count, clamp_period(pe, caps, period));
}

/* Gives a new event its first period. */
void pebs_period_init(struct pebs_event *pe, const struct pebs_caps *caps)
{
	const struct perf_event_attr *attr = &pe->event->attr;

	if (attr->freq && attr->sample_freq)
		set_period(pe, caps, pebs_frequency_first_period(attr->sample_freq));
	else if (attr->sample_period)
		set_period(pe, caps, attr->sample_period);
}

/* The parent may be running on another CPU. If it has run, its period is better than a guess. */
void pebs_period_inherit(struct pebs_event *pe, const struct pebs_caps *caps,
			 const struct pebs_event *parent)
{
	pebs_period_init(pe, caps);
	if (pe->count.period && pe->event->attr.freq)
		set_period(pe, caps, READ_ONCE(parent->count.period));
	pe->rate.frequency.past_events = READ_ONCE(parent->rate.frequency.past_events);
	pe->rate.frequency.past_ns = READ_ONCE(parent->rate.frequency.past_ns);
}

/*
 * Takes up what an ioctl has changed while the event was stopped. The core
 * announces a new fixed period by zeroing period_left. In frequency mode the
 * period is ours to keep, and the core's own adjustments are ignored.
 */
void pebs_period_follow_attr(struct pebs_event *pe, const struct pebs_caps *caps)
{
	struct perf_event *event = pe->event;

	if (event->attr.freq) {
		pe->rate.hertz = event->attr.sample_freq;
	} else if (pe->count.period && !local64_read(&event->hw.period_left)) {
		set_period(pe, caps, event->attr.sample_period);
		local64_set(&event->hw.period_left, pe->count.period);
	}
}

/* The event has got a counter, so its running time goes on from now. */
void pebs_period_resume(struct pebs_event *pe)
{
	if (pe->count.period)
		pe->rate.since = pebs_now();
}

static void follow_frequency(struct pebs_event *pe, const struct pebs_caps *caps)
{
	struct pebs_event_rate *rate = &pe->rate;
	u64 period = pe->count.period;

	if (!pebs_frequency_window_may_end(&rate->frequency, rate->hertz, period))
		return;
	period = pebs_frequency_next_period(&rate->frequency, rate->hertz, period);
	pebs_count_change_period(&pe->count, clamp_period(pe, caps, period));
}

static enum pebs_mode choose_mode(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	bool throttled = pebs_budget_is_exceeded(&pe->rate.budget);

	if (throttled && !pe->rate.throttled)
		pebs_add_stat(cpu, PEBS_THROTTLES, 1);
	pe->rate.throttled = throttled;
	if (throttled)
		return PEBS_COUNTING;
	return pe->config.precise ? PEBS_RECORDING : PEBS_INTERRUPTING;
}

static __always_inline void start_counter(struct pebs_cpu *cpu, struct pebs_event *pe,
					  enum pebs_mode mode)
{
	const struct pebs_caps *caps = cpu->hw.caps;

	pebs_assert_section(cpu);
	pebs_write_counter(caps, pe->counter, pebs_count_start(&pe->count, mode, caps->width));
}

/* Chooses the mode and the period of an event that is not programmed, and writes its counter. */
void pebs_period_program(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	if (pe->rate.hertz)
		follow_frequency(pe, cpu->hw.caps);
	start_counter(cpu, pe, pe->count.period ? choose_mode(cpu, pe) : PEBS_COUNTING);
}

/* Restarts an interrupting counter after its sample. */
void pebs_period_next(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	pebs_count_add_overflow(&pe->count);
	start_counter(cpu, pe, PEBS_INTERRUPTING);
}

/* An NMI moves status bits into @deferred, so the register is read before that. */
static bool has_overflowed(const struct pebs_cpu *cpu, const struct pebs_event *pe)
{
	u64 bit = BIT_ULL(pe->counter);

	return (cpu->nmi.status & bit) || (pebs_read_status() & bit) ||
	       (atomic64_read(&cpu->section.deferred) & bit);
}

static bool was_zeroed(const struct pebs_cpu *cpu, const struct pebs_event *pe, s64 value)
{
	return pebs_count_looks_zeroed(&pe->count, value, cpu->hw.buffer.full) &&
	       (pe->count.mode == PEBS_COUNTING || !has_overflowed(cpu, pe));
}

static noinline void repair_zeroed(struct pebs_cpu *cpu, struct pebs_event *pe, s64 value)
{
	pebs_count_recover_zeroed(&pe->count, value);
	pebs_report_loss(pe, 1);
	pebs_add_stat(cpu, PEBS_REPAIRS, 1);
	request_reload(cpu, pe);
}

/* Reads a programmed event's counter. If it records, its count is whole only after a drain. */
void pebs_period_read(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	s64 value = pebs_read_counter(cpu->hw.caps, pe->counter);

	pebs_assert_section(cpu);
	pebs_assert(cpu->commit.programmed & BIT_ULL(pe->counter));
	if (unlikely(value >= 0) && pe->count.value < 0 && was_zeroed(cpu, pe, value))
		repair_zeroed(cpu, pe, value);
	else
		pebs_count_advance(&pe->count, value);
}

static noinline void report_missed(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	u64 missed = pebs_count_skip_missed(&pe->count, pe->rate.hertz);

	pebs_report_loss(pe, missed);
	pebs_add_stat(cpu, pe->rate.throttled ? PEBS_MISSED_THROTTLED : PEBS_MISSED_LATE, missed);
}

/* Brings the count of a programmed event that is not recording up to date. */
void pebs_period_update(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	if (!pe->event)
		return;
	pebs_period_read(cpu, pe);
	pebs_period_publish(pe);
	if (pebs_count_has_missed(&pe->count))
		report_missed(cpu, pe);
}

/*
 * Updates a count for a sample that shows its group's counts. If a drain is
 * delivering that sample, it has read the recording counters already.
 */
void pebs_period_read_in_sample(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	if (pe->count.mode != PEBS_RECORDING) {
		pebs_period_update(cpu, pe);
		return;
	}
	if (cpu->nmi.status && !(cpu->nmi.status & PEBS_STATUS_THRESHOLD))
		pebs_period_read(cpu, pe);
	pebs_period_publish(pe);
}

static noinline u64 find_missing(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	bool needs_reload;
	u64 missing = pebs_count_find_missing(&pe->count, cpu->hw.buffer.full, &needs_reload);

	pebs_period_publish(pe);
	if (needs_reload)
		request_reload(cpu, pe);
	return missing;
}

/* Completes a recording event's count, and returns how many records its counter misses. */
u64 pebs_period_finish_drain(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	u64 missing = 0;

	pebs_period_publish(pe);
	if (unlikely(!pebs_count_is_explained(&pe->count)))
		missing = find_missing(cpu, pe);
	pebs_count_end_drain(&pe->count);
	return missing;
}

/*
 * Adds up the running time of an event whose count is up to date, and charges it
 * the @cost of the delivery that has just ended, if there was one. It asks for a
 * reload if the event's mode or period should now change.
 */
void pebs_period_update_throttle(struct pebs_cpu *cpu, struct pebs_event *pe, u64 now,
				 struct pebs_cost *cost)
{
	struct pebs_event_rate *rate = &pe->rate;
	u64 elapsed = now - rate->since;

	rate->since = now;
	rate->frequency.ns += elapsed;
	pebs_budget_refill(&rate->budget, elapsed);
	if (cost) {
		cost->sharers = hweight64(cpu->hw.recording | cpu->commit.interrupting);
		pebs_budget_charge(&rate->budget, &pebs_limits, cost);
	}
	if (rate->throttled != pebs_budget_is_exceeded(&rate->budget) ||
	    pebs_count_is_spent(&pe->count, cpu->hw.caps->width) ||
	    (rate->hertz &&
	     pebs_frequency_window_must_end(&rate->frequency, rate->hertz, pe->count.period)))
		request_reload(cpu, pe);
}

/* Stops an event's samples for about @ns, whatever the limits allow. */
void pebs_period_force_throttle(struct pebs_cpu *cpu, struct pebs_event *pe, u64 ns)
{
	pebs_throttle_force(&pe->rate.budget, ns);
	request_reload(cpu, pe);
}
