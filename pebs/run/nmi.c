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
 * Documentation/design.rst walks through the races. An NMI can meet us in three
 * states:
 *  - No section is open. It is served here.
 *  - A section is open. The status is acknowledged and noted, and the section's
 *    owner serves it on leaving.
 *  - Its counter has been stopped, or the CPU given back, since it was raised.
 *    There may be no status left, but the masked LVT entry shows that it is a
 *    counter's interrupt and not a foreign NMI, which we must not swallow.
 */
#include <asm/nmi.h>

#include "../hw/counters.h"
#include "../hw/tsc.h"
#include "../sample/drain.h"
#include "../sample/output.h"
#include "../sample/period.h"
#include "commit.h"
#include "nmi.h"
#include "timer.h"

static void serve_overflow(struct pebs_cpu *cpu, struct pebs_event *pe, struct pt_regs *regs)
{
	struct pebs_cost cost = {
		.samples = 1,
		.user_samples = user_mode(regs),
		.interrupted = true,
	};
	u64 start = pebs_now(), now;

	pebs_period_update(cpu, pe);
	/* Otherwise the bit is left from the counter's previous event. */
	if (pe->count.left <= 0) {
		pebs_output_overflow(cpu, pe, regs);
		pebs_period_next(cpu, pe);
	}
	now = pebs_now();
	cost.ns = now - start;
	pebs_period_update_throttle(cpu, pe, now, &cost);
}

static void serve(struct pebs_cpu *cpu, u64 status, struct pt_regs *regs)
{
	u64 overflowed = status & cpu->commit.interrupting, now = pebs_now();

	pebs_nmi_enter(cpu);
	cpu->nmi.status = status;
	if ((status & PEBS_STATUS_THRESHOLD) && (cpu->hw.enabled & cpu->hw.recording))
		pebs_drain(cpu, regs);
	while (overflowed)
		serve_overflow(cpu, pebs_pop_event(cpu, &overflowed), regs);
	cpu->nmi.status = 0;
	pebs_timer_check_starvation(cpu, now);
	pebs_nmi_leave(cpu);
}

static int handle_late_pmi(struct pebs_cpu *cpu)
{
	if (!cpu->nmi.late_pmi || !pebs_pmi_is_masked())
		return NMI_DONE;
	cpu->nmi.late_pmi = false;
	cpu->nmi.unfinished = true;
	return NMI_HANDLED;
}

static int first_handler(unsigned int type, struct pt_regs *regs)
{
	struct pebs_cpu *cpu = pebs_this_cpu();
	u64 status, raised;

	if (!READ_ONCE(cpu->hold.held))
		return handle_late_pmi(cpu);

	cpu->nmi.unfinished = true;
	pebs_write_global_control(0);
	status = pebs_read_status();
	/* A recording counter's own overflow bit raises no interrupt, and means nothing. */
	raised = status & (PEBS_STATUS_THRESHOLD | cpu->commit.interrupting);

	if (READ_ONCE(cpu->section.depth)) {
		pebs_freeze_recording(&cpu->hw);
		pebs_nmi_defer(cpu, raised);
	} else if (raised) {
		serve(cpu, status, regs);
	}
	/* This comes last, because it thaws the branch records. */
	if (status)
		pebs_acknowledge(status);

	if (!raised && !pebs_pmi_is_masked())
		return NMI_DONE;
	pebs_add_stat(cpu, PEBS_INTERRUPTS, 1);
	return NMI_HANDLED;
}

/*
 * While we hold the CPU, the driver's handler has unmasked the interrupt, in the
 * order that the core needs. If it is masked again, the next one is due already,
 * and unmasking would let a third in that nothing explains.
 */
static int last_handler(unsigned int type, struct pt_regs *regs)
{
	struct pebs_cpu *cpu = pebs_this_cpu();

	if (!cpu->nmi.unfinished)
		return NMI_DONE;
	cpu->nmi.unfinished = false;

	if (!cpu->hold.held) {
		pebs_unmask_pmi();
		return NMI_DONE;
	}
	pebs_write_global_control(cpu->hw.halted ? 0 : cpu->hw.global_control);
	if (unlikely(cpu->hw.frozen))
		pebs_thaw_recording(&cpu->hw);
	return NMI_DONE;
}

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

/* This also waits until no handler is running. */
void pebs_nmi_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, "pebs");
	unregister_nmi_handler(NMI_LOCAL, "pebs-last");
}
