// SPDX-License-Identifier: GPL-2.0
/* perf's callbacks for an open event. They run on its CPU, with interrupts off. */
#include "../hw/buffer.h"
#include "../hw/counters.h"
#include "../run/commit.h"
#include "../run/place.h"
#include "../run/timer.h"
#include "../sample/output.h"
#include "../sample/period.h"
#include "callbacks.h"
#include "open.h"
#include "sysfs.h"

static void mark_started(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	pebs_period_follow_attr(pe, cpu->hw.caps);
	/* With a disable pending, its refresh limit has run out. */
	if (!pe->event->pending_disable)
		pebs_slot_start(cpu, pe);
}

static void pebs_start(struct perf_event *event, int flags)
{
	struct pebs_event *pe = event->pmu_private;
	struct pebs_cpu *cpu = pebs_this_cpu();

	pebs_enter(cpu);
	if (!pebs_slot_is_started(cpu, pe))
		mark_started(cpu, pe);
	pebs_leave(cpu);
}

static void pebs_stop(struct perf_event *event, int flags)
{
	struct pebs_event *pe = event->pmu_private;
	struct pebs_cpu *cpu = pebs_this_cpu();

	pebs_enter(cpu);
	pebs_unprogram(cpu, BIT_ULL(pe->counter));
	pebs_slot_stop(cpu, pe);
	if (pe->rate.hertz && pe->count.mode == PEBS_RECORDING)
		pebs_timer_postpone(cpu);
	pebs_leave(cpu);
}

/* The core calls this and pebs_del() between pebs_pmu_disable() and pebs_pmu_enable(). */
static int pebs_add(struct perf_event *event, int flags)
{
	struct pebs_event *pe = event->pmu_private;
	struct pebs_cpu *cpu = pebs_this_cpu();

	if (pebs_place_is_hopeless(cpu, pe) || cpu->pmu != to_pebs_pmu(event->pmu) ||
	    !pebs_place(cpu, pe))
		return -EAGAIN;
	pebs_period_resume(pe);
	if (flags & PERF_EF_START)
		mark_started(cpu, pe);
	if (!cpu->timer.running)
		pebs_timer_start(cpu);
	return 0;
}

static void pebs_del(struct perf_event *event, int flags)
{
	pebs_unplace(pebs_this_cpu(), event->pmu_private);
	perf_event_update_userpage(event);
}

/* A BPF program's read from an NMI must not take this for a delivery, and come in again. */
static void read_for_sample(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	pebs_output_set_delivering(cpu, false);
	pebs_period_read_in_sample(cpu, pe);
	pebs_output_set_delivering(cpu, true);
}

/* A buffer that is still empty afterwards proves that the counter was not reloaded. */
static void read_recording(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	if (!pebs_buffer_fill(&cpu->hw)) {
		pebs_period_read(cpu, pe);
		if (!pebs_buffer_fill(&cpu->hw) && !cpu->hw.buffer.full &&
		    pe->count.uncounted >= 0) {
			pebs_period_publish(pe);
			return;
		}
	}
	pebs_flush(cpu);
}

static void pebs_read(struct perf_event *event)
{
	struct pebs_event *pe = event->pmu_private;
	struct pebs_cpu *cpu = pebs_this_cpu();

	if (!(cpu->commit.programmed & BIT_ULL(pe->counter)))
		return;
	if (cpu->out.delivering) {
		read_for_sample(cpu, pe);
		return;
	}
	/* A BPF program that has interrupted us gets the count as it stands. */
	if (cpu->section.depth)
		return;

	pebs_enter(cpu);
	if (pe->count.mode == PEBS_RECORDING)
		read_recording(cpu, pe);
	else
		pebs_period_update(cpu, pe);
	pebs_leave(cpu);
}

static void pebs_pmu_disable(struct pmu *pmu)
{
	struct pebs_cpu *cpu = pebs_this_cpu();

	pebs_enter(cpu);
	if (cpu->hw.enabled)
		pebs_halt(&cpu->hw);
}

static void pebs_pmu_enable(struct pmu *pmu)
{
	pebs_leave(pebs_this_cpu());
}

/* An event opens on a CPU of any type, as perf expects, and runs only on its own. */
static bool runs_on(struct pmu *pmu, int cpu)
{
	return per_cpu_ptr(pebs_cpus, cpu)->pmu == to_pebs_pmu(pmu);
}

PEBS_DEFINE_FILTER(runs_on)

/*
 * The software context lets pebs_event_init() wait for the PMU to be taken: for
 * a hardware PMU the core would hold a mutex that taking it needs.
 */
const struct pmu pebs_pmu_template = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_sw_context,
	.capabilities = PERF_PMU_CAP_EXTENDED_REGS,
	.attr_groups = pebs_attribute_groups,
	.event_init = pebs_event_init,
	.check_period = pebs_check_period,
	.add = pebs_add,
	.del = pebs_del,
	.start = pebs_start,
	.stop = pebs_stop,
	.read = pebs_read,
	.pmu_disable = pebs_pmu_disable,
	.pmu_enable = pebs_pmu_enable,
	PEBS_FILTER_CALLBACK,
};
