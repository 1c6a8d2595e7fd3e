// SPDX-License-Identifier: GPL-2.0
/*
 * A timer looks for what no interrupt announces: a batch growing old, the end of
 * a throttle, a lost interrupt, and registers that someone else has written.
 *
 * The timer starts with a CPU's first event and stops when it finds none, so a
 * task switch never has to cancel it.
 */
#include "../hw/counters.h"
#include "../hw/tsc.h"
#include "../sample/period.h"
#include "commit.h"
#include "timer.h"

/* perf sorts by time within a round of its rings. Older samples would come out of order. */
#define MAX_BATCH_AGE	(10 * NSEC_PER_MSEC)
#define AUDIT_INTERVAL	(100 * NSEC_PER_MSEC)
#define TIMER_MODE	HRTIMER_MODE_REL_PINNED_HARD

#define STARVING_INTERRUPTS	32
#define STARVATION_PENALTY	(3 * PEBS_MAX_STARVATION)

/* An NMI would have cleared the status by now, so a bit that is still set has lost its own. */
static void recover_lost_interrupt(struct pebs_cpu *cpu)
{
	u64 status = pebs_read_status() & (PEBS_STATUS_THRESHOLD | PEBS_STATUS_LBR_FROZEN |
					   cpu->commit.interrupting);

	if (status) {
		pebs_unprogram(cpu, cpu->hw.recording | cpu->commit.interrupting);
		pebs_acknowledge(status);
	}
}

/* What runs is read back each time, before a drain rewrites it. The rest is read less often. */
static bool registers_changed(struct pebs_cpu *cpu, u64 now)
{
	if (pebs_enables_changed(&cpu->hw))
		return true;
	if (now - cpu->timer.audited < AUDIT_INTERVAL)
		return false;
	cpu->timer.audited = now;
	return pebs_controls_changed(&cpu->hw) || pebs_pmi_is_masked();
}

static void repair_registers(struct pebs_cpu *cpu)
{
	u64 counters = cpu->commit.programmed;

	pebs_halt(&cpu->hw);
	pebs_unprogram(cpu, counters);
	pebs_rewrite_controls(&cpu->hw);
	pebs_unmask_pmi();
	pebs_add_stat(cpu, PEBS_REPAIRS, 1);
	while (counters) {
		struct pebs_event *pe = pebs_pop_event(cpu, &counters);

		if (pe->event)
			pebs_report_loss(pe, 1);
	}
}

static void note_punctual(struct pebs_cpu *cpu, u64 now)
{
	cpu->timer.punctual = now;
	cpu->timer.late_interrupts = 0;
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	struct pebs_cpu *cpu = container_of(timer, struct pebs_cpu, timer.hrtimer);
	u64 now = pebs_now(), age = now - cpu->drain.drained, counters;

	if (cpu != pebs_this_cpu() || !cpu->hold.usable || !cpu->slots.schedule.used) {
		cpu->timer.running = false;
		return HRTIMER_NORESTART;
	}

	pebs_enter(cpu);
	if (now < cpu->timer.due + MAX_BATCH_AGE)
		note_punctual(cpu, now);
	if (registers_changed(cpu, now))
		repair_registers(cpu);
	/* KVM skips its exit tracepoint if an entry fails. */
	if (cpu->commit.in_guest)
		pebs_set_guest_mode(cpu, false);

	/* In frequency mode the tick has drained lately. */
	if (age >= MAX_BATCH_AGE / 2) {
		pebs_flush(cpu);
		age = 0;
	}
	for (counters = cpu->commit.programmed & ~cpu->hw.recording; counters;) {
		struct pebs_event *pe = pebs_pop_event(cpu, &counters);

		pebs_period_update(cpu, pe);
		pebs_period_update_throttle(cpu, pe, pebs_now(), NULL);
	}
	recover_lost_interrupt(cpu);
	pebs_leave(cpu);

	cpu->timer.due = now + MAX_BATCH_AGE - age;
	hrtimer_set_expires(timer, ktime_add_ns(ktime_get(), MAX_BATCH_AGE - age));
	return HRTIMER_RESTART;
}

void pebs_timer_init(struct pebs_cpu *cpu)
{
	pebs_hrtimer_setup(&cpu->timer.hrtimer, TIMER_MODE, on_timer);
}

/* Sets the timer to fire after the longest age of a batch. */
void pebs_timer_start(struct pebs_cpu *cpu)
{
	pebs_assert_local(cpu);
	pebs_assert(!in_nmi());
	cpu->timer.running = true;
	note_punctual(cpu, pebs_now());
	cpu->timer.due = cpu->timer.punctual + MAX_BATCH_AGE;
	hrtimer_start(&cpu->timer.hrtimer, ns_to_ktime(MAX_BATCH_AGE), TIMER_MODE);
}

/* Spares the CPU an interrupt that would find nothing to do, since the tick has just drained. */
void pebs_timer_postpone(struct pebs_cpu *cpu)
{
	u64 polled = cpu->commit.programmed & ~cpu->hw.recording;

	if (cpu->slots.aux_users)
		polled &= ~BIT_ULL(cpu->slots.aux.counter);
	if (!polled && cpu->timer.running &&
	    cpu->drain.drained - cpu->timer.audited < AUDIT_INTERVAL &&
	    cpu->timer.due - cpu->drain.drained < TICK_NSEC + NSEC_PER_MSEC)
		pebs_timer_start(cpu);
}

/* Stops the timer of a CPU on which nothing is usable. */
void pebs_timer_cancel(struct pebs_cpu *cpu)
{
	hrtimer_cancel(&cpu->timer.hrtimer);
	cpu->timer.running = false;
}

/*
 * The rate limit sees only the time in our own code. If interrupts keep coming
 * while the timer is late, they are throttled whatever the limits.
 */
void pebs_timer_starved(struct pebs_cpu *cpu, u64 now)
{
	u64 counters = cpu->hw.recording | cpu->commit.interrupting;

	if (++cpu->timer.late_interrupts < STARVING_INTERRUPTS)
		return;
	note_punctual(cpu, now);
	while (counters)
		pebs_period_force_throttle(cpu, pebs_pop_event(cpu, &counters), STARVATION_PENALTY);
}
