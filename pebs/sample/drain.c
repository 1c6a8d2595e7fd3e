// SPDX-License-Identifier: GPL-2.0
/*
 * Emptying a CPU's buffer, and keeping the books: every record is delivered or
 * dropped for a named cause, and every loss reaches an event's lost count.
 */
#include "../hw/buffer.h"
#include "period.h"
#include "drain.h"
#include "output.h"
#include "../hw/msr.h"

static u64 ownerless_records(const struct pebs_cpu *cpu)
{
	return cpu->stats[PEBS_DROPPED_UNOWNED] + cpu->stats[PEBS_DROPPED_DAMAGED];
}

/* Sets the buffer's layout. Returns false for bytes that are to be skipped. */
static noinline bool parse(struct pebs_cpu *cpu, const void *at, size_t length)
{
	struct pebs_buffer *buffer = &cpu->hw.buffer;
	enum pebs_parsed parsed = pebs_parse(cpu->pmu->caps.format, buffer->parts, at, length,
					     &buffer->layout);

	/* The piece that ends a full buffer was never a record, and counts as dropped for that. */
	if (parsed == PEBS_PARSED_DAMAGE && !(buffer->full && buffer->layout.size == length)) {
		size_t records = buffer->layout.size / buffer->record_size ?: 1;

		cpu->stats[PEBS_RECORDS] += records;
		cpu->stats[PEBS_DROPPED_DAMAGED] += records;
	}
	return parsed == PEBS_PARSED_RECORD;
}

static noinline void walk(struct pebs_cpu *cpu, size_t bytes, struct pt_regs *regs)
{
	const struct pebs_layout *layout = &cpu->hw.buffer.layout;
	const void *at = cpu->hw.buffer.base, *end = at + bytes;

	for (; at < end; at += layout->size) {
		enum pebs_stat fate = PEBS_DROPPED_UNOWNED;
		const struct pebs_record_basic *basic;
		u64 counters;

		if (unlikely(!pebs_has_layout(at, end - at, layout)) && !parse(cpu, at, end - at))
			continue;

		/* Counters that overflow on one instruction can share a record. */
		basic = at + layout->basic;
		for (counters = basic->counters & cpu->hw.recording; counters;) {
			struct pebs_event *pe = pebs_pop_event(cpu, &counters);

			fate = min(fate, pebs_output_record(cpu, pe, at, basic, regs));
		}
		cpu->stats[PEBS_RECORDS]++;
		cpu->stats[fate]++;
	}
}

/* The likeliest owner of a record that names none. */
static struct pebs_event *busiest_event(struct pebs_cpu *cpu)
{
	u64 counters = cpu->hw.recording;
	struct pebs_event *busiest = pebs_pop_event(cpu, &counters);

	while (counters) {
		struct pebs_event *pe = pebs_pop_event(cpu, &counters);

		if (pe->batch.records > busiest->batch.records)
			busiest = pe;
	}
	return busiest;
}

static void deliver(struct pebs_cpu *cpu, size_t bytes, struct pt_regs *regs)
{
	u64 ownerless = ownerless_records(cpu);

	cpu->stats[PEBS_DRAINS]++;
	cpu->drain.batching = cpu->hw.buffer.threshold > cpu->hw.buffer.record_size;
	WRITE_ONCE(cpu->out.delivering, true);
	walk(cpu, bytes, regs);
	WRITE_ONCE(cpu->out.delivering, false);

	ownerless = ownerless_records(cpu) - ownerless;
	if (unlikely(ownerless)) {
		struct pebs_event *owner = busiest_event(cpu);

		pebs_count_loss(owner, ownerless);
		if (cpu->hw.recording == BIT_ULL(owner->counter))
			owner->count.uncounted += ownerless * owner->per.reload;
	}
}

/*
 * Charges each event its part of a delivery of @records that took @ns. The one
 * with most records pays for the interrupt. Returns how many records are missing.
 */
static u64 settle(struct pebs_cpu *cpu, u64 ns, u64 records, bool interrupted)
{
	const struct pebs_event *payer = interrupted ? busiest_event(cpu) : NULL;
	u64 counters = cpu->hw.recording, all_missing = 0;

	while (counters) {
		struct pebs_event *pe = pebs_pop_event(cpu, &counters);
		struct pebs_cost cost = {
			.ns = ns,
			.samples = pe->batch.records,
			.user_samples = pe->batch.records - pe->batch.kernel_records,
			.interrupted = pe == payer,
			.batched = cpu->drain.batching,
		};
		u64 missing = pebs_count_settle(cpu, pe);

		if (unlikely(missing)) {
			pebs_count_loss(pe, missing);
			all_missing += missing;
		}
		if (cost.samples && cost.samples != records)
			cost.ns = div64_u64(ns * cost.samples, records);
		pebs_count_review(cpu, pe, cpu->drain.drained, cost.samples ? &cost : NULL);
		if (pe->batched != pebs_output_may_batch(pe))
			cpu->stale |= BIT_ULL(pe->counter);
	}
	return all_missing;
}

/**
 * pebs_drain() - deliver the buffer's records, and update their events
 * @cpu: this CPU, in an open section, with at least one recording counter and
 *	all of them stopped. The task that made the records is still current.
 * @regs: the registers at the buffer's own interrupt, or NULL
 */
void pebs_drain(struct pebs_cpu *cpu, struct pt_regs *regs)
{
	const struct pebs_buffer_ops *ops = cpu->hw.ops;
	u64 records = cpu->stats[PEBS_RECORDS], start = pebs_now(), counters, missing;
	size_t bytes = ops->fill(&cpu->hw);
	struct pebs_event *suspect = NULL;

	for (counters = cpu->hw.recording; counters;)
		pebs_count_read(cpu, pebs_pop_event(cpu, &counters));

	cpu->drain.drained = start;
	if (bytes) {
		deliver(cpu, bytes, regs);
		cpu->drain.drained = pebs_now();
		cpu->drain.delivered_at = cpu->drain.drained;
	}
	if (unlikely(cpu->hw.buffer.full))
		suspect = busiest_event(cpu);
	if (bytes || suspect)
		ops->reset(&cpu->hw);

	missing = settle(cpu, cpu->drain.drained - start, cpu->stats[PEBS_RECORDS] - records, regs);
	/* A counter that was reloaded as its records were dropped hides their number. */
	if (suspect && !missing) {
		missing = 1;
		pebs_count_loss(suspect, missing);
	}
	cpu->stats[PEBS_DROPPED_FULL] += missing;
}
