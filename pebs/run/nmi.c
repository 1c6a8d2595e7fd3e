// SPDX-License-Identifier: GPL-2.0
/*
 * The counters' interrupt.
 *
 * Every handler runs at every NMI, and our placeholder keeps the built-in
 * driver's alive. That one would clear our status bits and drain our buffer as
 * its own, and it ends by starting all counters. So we have two handlers. The
 * first stops the counters and leaves no status behind; the last puts
 * GLOBAL_CTRL right.
 *
 * An NMI can meet us in three states:
 *  - No section is open. It is served here.
 *  - A section is open. The status is acknowledged and noted, and the section's
 *    owner serves it on leaving.
 *  - Its counter has been stopped, or the CPU given back, since it was raised.
 *    There may be no status left, but the masked LVT entry shows that it is a
 *    counter's interrupt and not a foreign NMI, which we must not swallow.
 */
#include <asm/nmi.h>

#include "../sample/period.h"
#include "commit.h"
#include "../sample/drain.h"
#include "nmi.h"
#include "../sample/output.h"
#include "timer.h"

static void serve_overflow(struct pebs_cpu *cpu, struct pebs_event *pe, struct pt_regs *regs)
{
	struct pebs_cost cost = {
		.samples = 1,
		.user_samples = user_mode(regs),
		.interrupted = true,
	};
	u64 start = pebs_now(), now;

	pebs_count_update(cpu, pe);
	/* Otherwise the bit is left from the counter's previous event. */
	if (pe->per.left <= 0) {
		pebs_output_overflow(cpu, pe, regs);
		pebs_count_next_period(cpu, pe);
	}
	now = pebs_now();
	cost.ns = now - start;
	pebs_count_review(cpu, pe, now, &cost);
}

static void serve(struct pebs_cpu *cpu, u64 status, struct pt_regs *regs)
{
	u64 overflowed = status & cpu->load.interrupting, now = pebs_now();

	pebs_enter(cpu);
	cpu->hw.halted = true;
	cpu->nmi.status = status;
	if ((status & PEBS_STATUS_THRESHOLD) && (cpu->hw.enabled & cpu->hw.recording))
		pebs_drain(cpu, regs);
	while (overflowed)
		serve_overflow(cpu, pebs_pop_event(cpu, &overflowed), regs);
	cpu->nmi.status = 0;
	if (unlikely((s64)(now - cpu->timer.punctual) > MAX_STARVATION))
		pebs_timer_starved(cpu, now);

	if (cpu->stale || (cpu->load.loaded & ~cpu->slots.started))
		pebs_commit(cpu);
	cpu->hw.halted = !cpu->hw.enabled;
	WRITE_ONCE(cpu->section.busy, 0);
}

static int handle_late_pmi(struct pebs_cpu *cpu)
{
	if (!cpu->nmi.late_pmi || !pebs_pmi_is_masked())
		return NMI_DONE;
	cpu->nmi.late_pmi = false;
	cpu->nmi.in_nmi = true;
	return NMI_HANDLED;
}

static int first_handler(unsigned int type, struct pt_regs *regs)
{
	struct pebs_cpu *cpu = pebs_this_cpu();
	u64 status, raised;

	if (!READ_ONCE(cpu->hold.owned))
		return handle_late_pmi(cpu);

	cpu->nmi.in_nmi = true;
	pebs_write_global_control(0);
	status = pebs_read_status();
	/* A recording counter's own overflow bit raises no interrupt, and means nothing. */
	raised = status & (PEBS_STATUS_THRESHOLD | cpu->load.interrupting);

	if (READ_ONCE(cpu->section.busy)) {
		pebs_freeze_recording(&cpu->hw);
		atomic64_or(raised, &cpu->section.deferred);
	} else if (raised) {
		serve(cpu, status, regs);
	}
	/* Last, because it thaws the branch records. */
	if (status)
		pebs_acknowledge(status);

	if (!raised && !pebs_pmi_is_masked())
		return NMI_DONE;
	cpu->stats[PEBS_INTERRUPTS]++;
	return NMI_HANDLED;
}

/*
 * While we own the CPU, the driver's handler has unmasked the interrupt, in the
 * order that the core needs. If it is masked again, the next one is due already,
 * and unmasking would let a third in that nothing explains.
 */
static int last_handler(unsigned int type, struct pt_regs *regs)
{
	struct pebs_cpu *cpu = pebs_this_cpu();

	if (!cpu->nmi.in_nmi)
		return NMI_DONE;
	cpu->nmi.in_nmi = false;

	if (!cpu->hold.owned) {
		pebs_unmask_pmi();
		return NMI_DONE;
	}
	pebs_write_global_control(cpu->hw.halted ? 0 : cpu->hw.global_control);
	if (unlikely(cpu->hw.frozen))
		pebs_thaw_recording(&cpu->hw);
	return NMI_DONE;
}

/**
 * pebs_nmi_init() - register the handlers
 *
 * Return: 0 or an error.
 */
int pebs_nmi_init(void)
{
	int err = register_nmi_handler(NMI_LOCAL, last_handler, 0, "pebs-last");

	if (err)
		return err;
	err = register_nmi_handler(NMI_LOCAL, first_handler, NMI_FLAG_FIRST, "pebs");
	if (err)
		unregister_nmi_handler(NMI_LOCAL, "pebs-last");
	return err;
}

/**
 * pebs_nmi_exit() - remove the handlers, and wait until none is running
 */
void pebs_nmi_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, "pebs");
	unregister_nmi_handler(NMI_LOCAL, "pebs-last");
}
