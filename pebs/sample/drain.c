// SPDX-License-Identifier: GPL-2.0
/*
 * Emptying a CPU's buffer. Every record is delivered or dropped for a named
 * cause, and every loss reaches an event's lost count.
 */
#include "../hw/buffer.h"
#include "../hw/tsc.h"
#include "drain.h"
#include "output.h"
#include "period.h"

static u64 ownerless_records(const struct pebs_cpu *cpu)
{
	return cpu->stats[PEBS_DROPPED_UNOWNED] + cpu->stats[PEBS_DROPPED_DAMAGED];
}

static enum pebs_parsed parse(const struct pebs_hw *hw, const void *at, size_t length,
			      struct pebs_layout *layout)
{
	return pebs_parse(hw->caps->format, hw->buffer.parts, at, length, layout);
}

/* Finds the layout of the next record. Returns false for bytes that are to be skipped. */
static noinline bool find_layout(struct pebs_cpu *cpu, const void *at, size_t length)
{
	const struct pebs_buffer *buffer = &cpu->hw.buffer;
	struct pebs_layout *layout = &cpu->drain.layout;
	enum pebs_parsed parsed = parse(&cpu->hw, at, length, layout);

	/* The piece that ends a full buffer was never a record, and counts as dropped for that. */
	if (parsed == PEBS_PARSED_DAMAGE && !(buffer->full && layout->size == length)) {
		size_t records = layout->size / buffer->record_size ?: 1;

		pebs_add_stat(cpu, PEBS_RECORDS, records);
		pebs_add_stat(cpu, PEBS_DROPPED_DAMAGED, records);
	}
	return parsed == PEBS_PARSED_RECORD;
}

static noinline void walk(struct pebs_cpu *cpu, size_t bytes, struct pt_regs *regs)
{
	const struct pebs_layout *layout = &cpu->drain.layout;
	const void *at = cpu->hw.buffer.base, *end = at + bytes;

	for (; at < end; at += layout->size) {
		enum pebs_stat fate = PEBS_DROPPED_UNOWNED;
		const struct pebs_record_basic *basic;
		u64 counters;

		if (unlikely(!pebs_has_layout(at, end - at, layout)) &&
		    !find_layout(cpu, at, end - at))
			continue;

		/* Counters that overflow on one instruction can share a record. */
		basic = at + layout->basic;
		for (counters = basic->counters & cpu->hw.recording; counters;) {
			struct pebs_event *pe = pebs_pop_event(cpu, &counters);

			fate = min(fate, pebs_output_record(cpu, pe, at, basic, regs));
		}
		pebs_add_stat(cpu, PEBS_RECORDS, 1);
		pebs_add_stat(cpu, fate, 1);
	}
}

/* Returns the event with most records, which is the likeliest owner of one that names none. */
static struct pebs_event *busiest_event(struct pebs_cpu *cpu)
{
	u64 counters = cpu->hw.recording;
	struct pebs_event *busiest = pebs_pop_event(cpu, &counters);

	while (counters) {
		struct pebs_event *pe = pebs_pop_event(cpu, &counters);

		if (pe->count.records > busiest->count.records)
			busiest = pe;
	}
	return busiest;
}

static void deliver(struct pebs_cpu *cpu, size_t bytes, struct pt_regs *regs)
{
	u64 ownerless = ownerless_records(cpu);

	pebs_add_stat(cpu, PEBS_DRAINS, 1);
	cpu->drain.batching = cpu->hw.buffer.threshold > cpu->hw.buffer.record_size;
	pebs_output_set_delivering(cpu, true);
	walk(cpu, bytes, regs);
	pebs_output_set_delivering(cpu, false);

	ownerless = ownerless_records(cpu) - ownerless;
	if (unlikely(ownerless)) {
		struct pebs_event *owner = busiest_event(cpu);

		pebs_report_loss(owner, ownerless);
		if (cpu->hw.recording == BIT_ULL(owner->counter))
			pebs_period_add_lost(owner, ownerless);
	}
}

/* Estimates how many records of @pe found the buffer full, from the pace of its later ones. */
static u64 estimate_dropped(const struct pebs_cpu *cpu, const struct pebs_event *pe, size_t bytes,
			    u64 stopped_ns)
{
	const void *at = cpu->hw.buffer.base, *end = at + bytes;
	u64 records = 0, half = pe->count.records / 2, first_ns = 0, last_ns = 0, full_ns = 0;
	struct pebs_layout layout;

	for (; at < end; at += layout.size) {
		const struct pebs_record_basic *basic;

		if (parse(&cpu->hw, at, end - at, &layout) != PEBS_PARSED_RECORD)
			continue;
		basic = at + layout.basic;
		full_ns = pebs_tsc_to_ns(basic->tsc);
		if (!(basic->counters & BIT_ULL(pe->counter)))
			continue;
		last_ns = full_ns;
		if (++records == half)
			first_ns = last_ns;
	}
	/* A damaged record can hold any time. */
	if (!half || first_ns > last_ns || last_ns > full_ns || full_ns > stopped_ns)
		return 0;
	return pebs_estimate_dropped(records - half, full_ns - first_ns, stopped_ns - full_ns);
}

/*
 * Counts the records that a full buffer has dropped without a trace. A counter
 * that ran on past zero does show its losses, which finish_events() counts exactly.
 */
static noinline void report_dropped(struct pebs_cpu *cpu, size_t bytes, u64 stopped_ns)
{
	const struct pebs_event *busiest = busiest_event(cpu);
	u64 counters = cpu->hw.recording;

	while (counters) {
		struct pebs_event *pe = pebs_pop_event(cpu, &counters);
		u64 dropped;

		if (pe->count.left <= 0)
			continue;
		dropped = estimate_dropped(cpu, pe, bytes, stopped_ns) ?: pe == busiest;
		pebs_period_add_lost(pe, dropped);
		pebs_report_loss(pe, dropped);
		pebs_add_stat(cpu, PEBS_DROPPED_FULL, dropped);
	}
}

/*
 * Completes each event's count, and charges it its share of a delivery of @records
 * that took @ns. The event with most records pays for the interrupt.
 */
static void finish_events(struct pebs_cpu *cpu, u64 ns, u64 records, bool interrupted)
{
	const struct pebs_event *payer = interrupted ? busiest_event(cpu) : NULL;
	u64 counters = cpu->hw.recording;

	while (counters) {
		struct pebs_event *pe = pebs_pop_event(cpu, &counters);
		struct pebs_cost cost = {
			.ns = ns,
			.samples = pe->count.records,
			.user_samples = pe->count.records - pe->out.kernel_records,
			.interrupted = pe == payer,
			.batched = cpu->drain.batching,
		};
		u64 missing = pebs_period_finish_drain(cpu, pe);

		if (unlikely(missing)) {
			pebs_report_loss(pe, missing);
			pebs_add_stat(cpu, PEBS_DROPPED_FULL, missing);
		}
		if (cost.samples && cost.samples != records)
			cost.ns = div64_u64(ns * cost.samples, records);
		pebs_period_update_throttle(cpu, pe, cpu->drain.drained,
					    cost.samples ? &cost : NULL);
		if (pe->batched != pebs_output_may_batch(pe))
			pebs_request_reload(cpu, BIT_ULL(pe->counter));
	}
}

/*
 * Delivers the buffer's records and updates their events. The recording counters
 * must all be stopped, and the task that made the records must still be current.
 * @regs are the registers at the buffer's own interrupt, or NULL.
 */
void pebs_drain(struct pebs_cpu *cpu, struct pt_regs *regs)
{
	u64 records = cpu->stats[PEBS_RECORDS], start = pebs_now(), counters;
	size_t bytes = pebs_buffer_fill(&cpu->hw);

	pebs_assert_section(cpu);
	pebs_assert(cpu->hw.recording && !cpu->out.delivering);
	pebs_assert(in_nmi() || !(cpu->hw.enabled & cpu->hw.recording));
	for (counters = cpu->hw.recording; counters;)
		pebs_period_read(cpu, pebs_pop_event(cpu, &counters));

	cpu->drain.drained = start;
	if (bytes) {
		deliver(cpu, bytes, regs);
		cpu->drain.drained = pebs_now();
		cpu->drain.delivered_at = cpu->drain.drained;
	}
	if (unlikely(cpu->hw.buffer.full))
		report_dropped(cpu, bytes, start);
	if (bytes || cpu->hw.buffer.full)
		pebs_buffer_reset(&cpu->hw);
	finish_events(cpu, cpu->drain.drained - start, cpu->stats[PEBS_RECORDS] - records, regs);
}
