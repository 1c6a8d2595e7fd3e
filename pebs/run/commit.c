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
 * enabled the buffer is empty, and counters may change hands.
 */
#include "../hw/buffer.h"
#include "../hw/counters.h"
#include "../hw/lbr.h"
#include "../hw/tsc.h"
#include "../sample/drain.h"
#include "../sample/output.h"
#include "../sample/period.h"
#include "commit.h"
#include "lbr_stacks.h"

/* Stops the recording counters until the section closes, and delivers their records. */
void pebs_flush(struct pebs_cpu *cpu)
{
	u64 counters = cpu->hw.enabled & cpu->hw.recording;

	pebs_assert_section(cpu);
	if (counters) {
		pebs_disable_counters(&cpu->hw, counters);
		pebs_drain(cpu, NULL);
	}
}

/*
 * Stops @counters and completes their events' counts. Those that are still
 * started are programmed again when the section closes.
 */
void pebs_unprogram(struct pebs_cpu *cpu, u64 counters)
{
	struct pebs_cpu_commit *commit = &cpu->commit;
	u64 rest;

	pebs_assert_section(cpu);
	counters &= commit->programmed;
	if (counters & cpu->hw.recording)
		pebs_flush(cpu);
	if (counters & cpu->hw.enabled)
		pebs_disable_counters(&cpu->hw, counters & cpu->hw.enabled);

	for (rest = counters & ~cpu->hw.recording; rest;) {
		struct pebs_event *pe = pebs_pop_event(cpu, &rest);

		pebs_period_update(cpu, pe);
		if (pe->count.period)
			pebs_period_update_throttle(cpu, pe, pebs_now(), NULL);
	}
	cpu->needs_reload &= ~counters;
	commit->programmed &= ~counters;
	commit->interrupting &= ~counters;
	commit->host_only &= ~counters;
	commit->guest_only &= ~counters;
	pebs_hw_set_recording(&cpu->hw, cpu->hw.recording & ~counters);
}

static u64 barred_by_mode(const struct pebs_cpu *cpu)
{
	return cpu->commit.in_guest ? cpu->commit.host_only : cpu->commit.guest_only;
}

/* Stops the counters that must not run in the new mode. The others start as the section closes. */
void pebs_set_guest_mode(struct pebs_cpu *cpu, bool in_guest)
{
	pebs_assert_section(cpu);
	cpu->commit.in_guest = in_guest;
	/* The core would label samples delivered during the guest's exit as the guest's. */
	pebs_flush(cpu);
	pebs_disable_counters(&cpu->hw, cpu->hw.enabled & barred_by_mode(cpu));
	pebs_lbr_follow_guest(&cpu->hw, in_guest);
}

/* Writes an event's extra register, and returns its event select, whose code names the register. */
static u64 program_extra(struct pebs_cpu *cpu, const struct pebs_event *pe)
{
	const struct pebs_schedule *schedule = &cpu->slots.schedule;
	const struct pebs_config *config = &pe->config;
	unsigned int extra = pe->counter;

	if (config->needs.extras)
		extra = pebs_assigned_extra(schedule, &config->needs);
	pebs_set_extra(&cpu->hw, extra, config->needs.value);
	if (extra > PEBS_OFFCORE_3)
		return config->select;
	return (config->select & ~PEBS_SELECT_CODE) | config->extra[extra].code;
}

static void program(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	u64 select = pe->config.extra ? program_extra(cpu, pe) : pe->config.select;
	u64 bit = BIT_ULL(pe->counter);

	pebs_period_program(cpu, pe);
	if (pe->count.mode == PEBS_INTERRUPTING) {
		select |= PEBS_SELECT_INTERRUPT;
		cpu->commit.interrupting |= bit;
	} else if (pe->count.mode == PEBS_RECORDING) {
		if (!pebs_is_architectural(cpu->hw.caps))
			select |= PEBS_SELECT_ADAPTIVE;
		pe->batched = pebs_output_may_batch(pe);
		pebs_hw_set_recording(&cpu->hw, cpu->hw.recording | bit);
	}
	pebs_hw_prepare_counter(&cpu->hw, pe->counter, select, pe->count.reload);
	if (pe->config.host_only)
		cpu->commit.host_only |= bit;
	if (pe->config.guest_only)
		cpu->commit.guest_only |= bit;
	cpu->commit.programmed |= bit;
}

/* Returns how many of an event's records may wait for an interrupt. */
static size_t batch_length(const struct pebs_event *pe)
{
	const struct pebs_event_rate *rate = &pe->rate;

	return rate->hertz ? pebs_frequency_window_samples(&rate->frequency, rate->hertz) : U32_MAX;
}

static void arm_buffer(struct pebs_cpu *cpu)
{
	u64 counters = cpu->hw.recording;
	unsigned int parts = 0;
	size_t records = 0;
	bool batched = true;

	while (counters) {
		const struct pebs_event *pe = pebs_pop_event(cpu, &counters);

		parts |= pe->config.parts;
		batched &= pe->batched;
		records += batch_length(pe);
	}
	if (pebs_buffer_configure(&cpu->hw, parts, batched ? records : 1))
		pebs_drain_forget_layout(cpu);
}

/* An NMI has acknowledged these overflows, but could not serve them. */
static noinline void serve_deferred(struct pebs_cpu *cpu, u64 status)
{
	pebs_flush(cpu);
	/* Programmed afresh, an overdue counter interrupts again, with registers to sample. */
	pebs_unprogram(cpu, status & cpu->commit.interrupting);
	atomic64_andnot(status, &cpu->section.deferred);
}

/*
 * Returns the counters that should run and are not programmed. It loops because
 * unprogramming drains, which can find more that needs a reload or must stop.
 */
static u64 unprogram_unwanted(struct pebs_cpu *cpu)
{
	for (;;) {
		u64 wanted = cpu->slots.started & cpu->hold.usable;
		u64 unwanted = cpu->commit.programmed & (cpu->needs_reload | ~wanted);

		if (!unwanted)
			return wanted & ~cpu->commit.programmed;
		pebs_unprogram(cpu, unwanted);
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

static void program_wanted(struct pebs_cpu *cpu)
{
	u64 missing = unprogram_unwanted(cpu), recording;

	/* The buffer must be empty before one more counter can write to it. */
	if (missing && (cpu->hw.enabled & cpu->hw.recording) && any_is_precise(cpu, missing)) {
		pebs_flush(cpu);
		missing = unprogram_unwanted(cpu);
	}
	recording = cpu->hw.recording;
	while (missing)
		program(cpu, pebs_pop_event(cpu, &missing));
	if (cpu->hw.recording != recording || cpu->hw.recording != cpu->hw.buffer.armed)
		arm_buffer(cpu);
}

/* Programs and enables all that should run. GLOBAL_CTRL is left to the caller. */
void pebs_commit(struct pebs_cpu *cpu)
{
	u64 deferred = atomic64_read(&cpu->section.deferred), lbr_control, counters;

	pebs_assert_section(cpu);
	if (unlikely(deferred))
		serve_deferred(cpu, deferred);
	program_wanted(cpu);

	lbr_control = cpu->hold.usable ? cpu->slots.schedule.branch_control : 0;
	if (unlikely(lbr_control != cpu->hw.lbr_control))
		pebs_lbr_stacks_set_filter(cpu, lbr_control);

	counters = cpu->commit.programmed & ~cpu->hw.enabled & ~barred_by_mode(cpu);
	if (counters) {
		pebs_halt(&cpu->hw);
		pebs_enable_counters(&cpu->hw, counters);
	}
}

/* Closes the outermost section. */
void pebs_close_section(struct pebs_cpu *cpu)
{
	bool restart = false;

	for (;;) {
		pebs_commit(cpu);
		if (cpu->hw.halted && cpu->hw.enabled) {
			pebs_hw_set_halted(&cpu->hw, false);
			restart = true;
		}
		barrier();
		WRITE_ONCE(cpu->section.depth, 0);
		/* From here on an NMI serves itself, and whatever an earlier one has left. */
		if (likely(!atomic64_read(&cpu->section.deferred)))
			break;
		pebs_enter(cpu);
	}
	if (restart)
		pebs_write_global_control(cpu->hw.global_control);
}
