// SPDX-License-Identifier: GPL-2.0
/*
 * perf's callbacks. All but opening and freeing an event run on the event's CPU,
 * with interrupts off.
 */
#include "../hw/buffer.h"
#include "../sample/period.h"
#include "../run/commit.h"
#include "callbacks.h"
#include "../run/place.h"
#include "open.h"
#include "sysfs.h"
#include "../run/timer.h"

/*
 * The period is ours to keep, and the core's adjustments for frequency are
 * ignored. It announces a new fixed period by zeroing period_left.
 */
static void mark_started(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	struct perf_event *event = pe->event;

	if (event->attr.freq) {
		pe->per.hertz = event->attr.sample_freq;
	} else if (pe->per.length && !local64_read(&event->hw.period_left)) {
		pebs_count_set_period(pe, &cpu->pmu->caps, event->attr.sample_period);
		local64_set(&event->hw.period_left, pe->per.length);
	}
	/* Its refresh limit has run out, and the core is about to disable it. */
	if (!event->pending_disable)
		cpu->slots.started |= BIT_ULL(pe->counter);
}

static void pebs_start(struct perf_event *event, int flags)
{
	struct pebs_event *pe = event->pmu_private;
	struct pebs_cpu *cpu = pebs_this_cpu();

	pebs_enter(cpu);
	if (!(cpu->slots.started & BIT_ULL(pe->counter)))
		mark_started(cpu, pe);
	pebs_leave(cpu);
}

static void pebs_stop(struct perf_event *event, int flags)
{
	struct pebs_event *pe = event->pmu_private;
	struct pebs_cpu *cpu = pebs_this_cpu();

	pebs_enter(cpu);
	pebs_unload(cpu, BIT_ULL(pe->counter));
	cpu->slots.started &= ~BIT_ULL(pe->counter);
	if (pe->per.hertz && pe->count.mode == PEBS_RECORDING)
		pebs_timer_postpone(cpu);
	pebs_leave(cpu);
}

/* The core calls this and pebs_del() between pebs_pmu_disable() and pebs_pmu_enable(). */
static int pebs_add(struct perf_event *event, int flags)
{
	struct pebs_event *pe = event->pmu_private;
	struct pebs_cpu *cpu = pebs_this_cpu();

	if (pebs_is_saturated(&cpu->slots.schedule, pe->config.needs.counters & cpu->hold.usable) ||
	    cpu->pmu != to_pebs_pmu(event->pmu) || !pebs_group_add(cpu, pe))
		return -EAGAIN;
	if (pe->per.length)
		pe->throttle.since = pebs_now();
	if (flags & PERF_EF_START)
		mark_started(cpu, pe);
	if (!cpu->timer.running)
		pebs_timer_start(cpu);
	return 0;
}

static void pebs_del(struct perf_event *event, int flags)
{
	pebs_group_remove(pebs_this_cpu(), event->pmu_private);
	perf_event_update_userpage(event);
}

/* For a sample that shows its group's counts. A drain has read the recording counters. */
static void read_for_sample(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	WRITE_ONCE(cpu->out.delivering, false);
	if (pe->count.mode != PEBS_RECORDING) {
		pebs_count_update(cpu, pe);
	} else {
		if (cpu->nmi.status && !(cpu->nmi.status & PEBS_STATUS_THRESHOLD))
			pebs_count_read(cpu, pe);
		pebs_count_publish(pe);
	}
	WRITE_ONCE(cpu->out.delivering, true);
}

/* A buffer that is still empty afterwards proves that the counter was not reloaded. */
static void read_recording(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	if (!cpu->hw.ops->fill(&cpu->hw)) {
		pebs_count_read(cpu, pe);
		if (!cpu->hw.ops->fill(&cpu->hw) && !cpu->hw.buffer.full && pe->count.uncounted >= 0) {
			pebs_count_publish(pe);
			return;
		}
	}
	pebs_flush(cpu);
}

static void pebs_read(struct perf_event *event)
{
	struct pebs_event *pe = event->pmu_private;
	struct pebs_cpu *cpu = pebs_this_cpu();

	if (!(cpu->load.loaded & BIT_ULL(pe->counter)))
		return;
	if (cpu->out.delivering) {
		read_for_sample(cpu, pe);
		return;
	}
	/* A BPF program that has interrupted us gets the count as it stands. */
	if (cpu->section.busy)
		return;

	pebs_enter(cpu);
	if (pe->count.mode == PEBS_RECORDING)
		read_recording(cpu, pe);
	else
		pebs_count_update(cpu, pe);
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
