// SPDX-License-Identifier: GPL-2.0
/*
 * Makes the hardware follow a CPU's state.
 *
 * Stopping takes effect at once, because the caller wants a final count.
 * Starting waits for the end of the outermost section, so a group starts
 * together and the buffer is set up once.
 *
 * One rule keeps records with their events: the recording counters are disabled
 * only all together, by pebs_flush(), which then drains. So whenever none is
 * enabled the buffer is empty, and counters may change hands or parts.
 */
#include "../hw/buffer.h"
#include "../sample/period.h"
#include "commit.h"
#include "../sample/drain.h"
#include "lbr_stacks.h"
#include "../sample/output.h"

/* Room for the records that are written while a batch's interrupt is on its way. */
#define BUFFER_HEADROOM		SZ_16K

/**
 * pebs_flush() - stop the recording counters and deliver their records
 * @cpu: this CPU, in an open section. They run again when it closes.
 */
void pebs_flush(struct pebs_cpu *cpu)
{
	if (cpu->hw.enabled & cpu->hw.recording) {
		pebs_disable_counters(&cpu->hw, cpu->hw.enabled & cpu->hw.recording);
		pebs_drain(cpu, NULL);
	}
}

/**
 * pebs_unload() - stop counters and complete their events' counts
 * @cpu: this CPU, in an open section
 * @counters: any. Those still started are loaded again when the section closes.
 */
void pebs_unload(struct pebs_cpu *cpu, u64 counters)
{
	u64 rest;

	counters &= cpu->load.loaded;
	if (counters & cpu->hw.recording)
		pebs_flush(cpu);
	if (counters & cpu->hw.enabled)
		pebs_disable_counters(&cpu->hw, counters & cpu->hw.enabled);

	for (rest = counters & ~cpu->hw.recording; rest;) {
		struct pebs_event *pe = pebs_pop_event(cpu, &rest);

		pebs_count_update(cpu, pe);
		if (pe->per.length)
			pebs_count_review(cpu, pe, pebs_now(), NULL);
	}
	cpu->load.loaded &= ~counters;
	cpu->stale &= ~counters;
	cpu->load.interrupting &= ~counters;
	cpu->load.host_only &= ~counters;
	cpu->load.guest_only &= ~counters;
	WRITE_ONCE(cpu->hw.recording, cpu->hw.recording & ~counters);
}

/* An off-core event's code names its register. */
static u64 load_extra(struct pebs_cpu *cpu, struct pebs_event *pe, u64 select)
{
	const struct pebs_config *config = &pe->config;
	unsigned int extra = pe->counter;

	if (config->needs.extras)
		extra = pebs_assigned_extra(&cpu->slots.schedule, &config->needs);
	pebs_set_control(&cpu->hw, PEBS_CONTROL_EXTRA + extra, config->needs.value);
	if (extra <= PEBS_OFFCORE_3)
		select = (select & ~PEBS_SELECT_CODE) | config->extra[extra].code;
	return select;
}

static void load(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	u64 bit = BIT_ULL(pe->counter), select = pe->config.select;

	if (pe->config.extra)
		select = load_extra(cpu, pe, select);
	pebs_count_load(cpu, pe);

	if (pe->count.mode == PEBS_INTERRUPTING) {
		select |= PEBS_SELECT_INTERRUPT;
		cpu->load.interrupting |= bit;
	} else if (pe->count.mode == PEBS_RECORDING) {
		if (!pebs_is_architectural(&cpu->pmu->caps))
			select |= PEBS_SELECT_ADAPTIVE;
		cpu->hw.reload[pe->counter] = pe->per.reload;
		pe->batched = pebs_output_may_batch(pe);
		WRITE_ONCE(cpu->hw.recording, cpu->hw.recording | bit);
	}
	cpu->hw.select[pe->counter] = select;
	if (pe->config.host_only)
		cpu->load.host_only |= bit;
	if (pe->config.guest_only)
		cpu->load.guest_only |= bit;
	cpu->load.loaded |= bit;
}

static void arm_buffer(struct pebs_cpu *cpu)
{
	const struct pebs_caps *caps = &cpu->pmu->caps;
	struct pebs_buffer *buffer = &cpu->hw.buffer;
	size_t threshold = buffer->threshold, records = 0;
	u64 counters = cpu->hw.recording;
	unsigned int parts = 0;
	bool batched = true;

	while (counters) {
		struct pebs_event *pe = pebs_pop_event(cpu, &counters);

		parts |= pe->config.parts;
		batched &= pe->batched;
		records += pe->per.hertz ? pebs_frequency_window_samples(&pe->per.frequency, pe->per.hertz) :
				       buffer->size;
	}
	/* With nothing recording, the settings stay for the next task. */
	if (records) {
		if (parts != buffer->parts || !buffer->record_size) {
			buffer->parts = parts;
			buffer->record_size = pebs_record_size(caps->format, parts,
							       caps->lbr.depth);
			buffer->layout = PEBS_NO_LAYOUT;
		}
		threshold = min((batched ? records : 1) * buffer->record_size,
				buffer->size - BUFFER_HEADROOM);
	}
	cpu->hw.ops->arm(&cpu->hw, threshold);
	buffer->armed = cpu->hw.recording;
}

/* An NMI has acknowledged these overflows, but could not serve them. */
static noinline void serve_deferred(struct pebs_cpu *cpu, u64 status)
{
	pebs_flush(cpu);
	/* Loaded afresh, an overdue counter interrupts again, with registers to sample. */
	pebs_unload(cpu, status & cpu->load.interrupting);
	atomic64_andnot(status, &cpu->section.deferred);
}

/* Unloading drains, which can find more that is stale or must stop. */
static u64 unload_unwanted(struct pebs_cpu *cpu)
{
	for (;;) {
		u64 wanted = cpu->slots.started & cpu->hold.usable;
		u64 unwanted = cpu->load.loaded & (cpu->stale | ~wanted);

		if (!unwanted)
			return wanted & ~cpu->load.loaded;
		pebs_unload(cpu, unwanted);
	}
}

static bool any_is_precise(struct pebs_cpu *cpu, u64 counters)
{
	while (counters) {
		if (pebs_pop_event(cpu, &counters)->config.precise)
			return true;
	}
	return false;
}

static void load_wanted(struct pebs_cpu *cpu)
{
	u64 missing = unload_unwanted(cpu), recording;

	if (missing && (cpu->hw.enabled & cpu->hw.recording) && any_is_precise(cpu, missing)) {
		pebs_flush(cpu);
		missing = unload_unwanted(cpu);
	}
	recording = cpu->hw.recording;
	while (missing)
		load(cpu, pebs_pop_event(cpu, &missing));
	if (cpu->hw.recording != recording || cpu->hw.recording != cpu->hw.buffer.armed)
		arm_buffer(cpu);
}

/**
 * pebs_commit() - load and enable all that should run
 * @cpu: this CPU, in an open section. GLOBAL_CTRL is left to the caller.
 */
void pebs_commit(struct pebs_cpu *cpu)
{
	u64 deferred = atomic64_read(&cpu->section.deferred), lbr_control, counters;

	if (unlikely(deferred))
		serve_deferred(cpu, deferred);
	load_wanted(cpu);

	lbr_control = cpu->hold.usable ? cpu->slots.schedule.branch_control : 0;
	if (unlikely(lbr_control != cpu->hw.lbr_control))
		pebs_lbr_change_filter(cpu, lbr_control);

	counters = cpu->load.loaded & ~cpu->hw.enabled;
	counters &= cpu->load.in_guest ? ~cpu->load.host_only : ~cpu->load.guest_only;
	if (counters) {
		pebs_halt(&cpu->hw);
		pebs_enable_counters(&cpu->hw, counters);
	}
}

/**
 * pebs_close_section() - close the outermost section
 * @cpu: this CPU
 */
void pebs_close_section(struct pebs_cpu *cpu)
{
	bool restart = false;

	for (;;) {
		pebs_commit(cpu);
		if (cpu->hw.halted && cpu->hw.enabled) {
			WRITE_ONCE(cpu->hw.halted, false);
			restart = true;
		}
		barrier();
		WRITE_ONCE(cpu->section.busy, 0);
		/* From here on an NMI serves itself, and whatever an earlier one has left. */
		if (likely(!atomic64_read(&cpu->section.deferred)))
			break;
		pebs_enter(cpu);
	}
	if (restart)
		pebs_write_global_control(cpu->hw.global_control);
}
