// SPDX-License-Identifier: GPL-2.0
/*
 * perf's callbacks. All but opening and freeing an event run on the event's CPU,
 * with interrupts off.
 */
#include <linux/capability.h>
#include <linux/moduleparam.h>
#include <linux/ratelimit.h>
#include <linux/slab.h>

#include "buffer.h"
#include "callstack.h"
#include "count.h"
#include "counters.h"
#include "event.h"
#include "group.h"
#include "output.h"
#include "owner.h"
#include "sysfs.h"
#include "timer.h"

static bool allow_unprivileged;
module_param(allow_unprivileged, bool, 0644);
MODULE_PARM_DESC(allow_unprivileged,
		 "Let users without CAP_PERFMON open events, and so pause the NMI watchdog and others' hardware events");

/* perf shows only an errno. It also tries events that it expects to fail, hence the long burst. */
static int refuse(int error, const char *reason)
{
	static DEFINE_RATELIMIT_STATE(ratelimit, DEFAULT_RATELIMIT_INTERVAL, 50);

	if (__ratelimit(&ratelimit))
		pr_info("refused: %s\n", reason);
	return error;
}

static void destroy(struct perf_event *event)
{
	pebs_check_context(event);
	atomic_dec(&to_pebs_pmu(event->pmu)->nr_events);
	kfree(event->pmu_private);
	pebs_owner_put();
}

/* What can be judged only once the PMU is ours. */
static int check_held(struct pebs_event *pe, const struct pebs_pmu *pmu)
{
	struct pebs_refusal refusal;

	if (pe->config.precise && pmu->no_buffer)
		return refuse(-EOPNOTSUPP,
			      "under page-table isolation PEBS needs the built-in driver's buffer, and it has none for this CPU: boot with pti=off");
	refusal = pebs_group_validate(pe);
	if (refusal.error)
		return refuse(refusal.error, refusal.reason);
	if (pebs_branch_is_call_stack(&pmu->caps.lbr, pe->config.claim.branch_control) &&
	    pebs_callstack_alloc())
		return refuse(-ENOMEM, "no memory for the tasks' call stacks: try again");
	return pebs_prepare_context(pe->event);
}

static int open_event(struct pebs_event *pe, const struct pebs_pmu *pmu)
{
	const struct perf_event_attr *attr = &pe->event->attr;
	struct pebs_refusal refusal;
	int err;

	if (!READ_ONCE(allow_unprivileged) && !perfmon_capable())
		return refuse(-EACCES,
			      "taking the PMU needs CAP_PERFMON: run as root, or set the parameter allow_unprivileged");
	if (pebs_has_aux_action(attr))
		return refuse(-EOPNOTSUPP, "our events cannot pause an AUX trace: drop aux-action");
	refusal = pebs_encode(&pmu->caps, attr, &pe->config);
	if (refusal.error)
		return refuse(refusal.error, refusal.reason);
	if (attr->sample_period)
		pebs_count_set_period(pe, &pmu->caps, attr->freq ?
				      pebs_frequency_first_period(attr->sample_freq) :
				      attr->sample_period);

	err = pebs_owner_get();
	if (err)
		return err;
	err = check_held(pe, pmu);
	if (err)
		pebs_owner_put();
	return err;
}

/* Nothing is checked: the parent passed, and a refusal would fail the fork. */
static void inherit_event(struct pebs_event *pe, const struct pebs_pmu *pmu)
{
	const struct pebs_event *parent = pe->event->parent->pmu_private;
	const struct perf_event_attr *attr = &pe->event->attr;

	pe->config = parent->config;
	pe->counter = READ_ONCE(parent->counter);
	if (attr->sample_period)
		pebs_count_set_period(pe, &pmu->caps,
				      attr->freq ? READ_ONCE(parent->period) : attr->sample_period);
	/* The parent's period is no guess if it has run. */
	pe->frequency.past_events = READ_ONCE(parent->frequency.past_events);
	pe->frequency.past_ns = READ_ONCE(parent->frequency.past_ns);
	pebs_owner_get_again();
}

static int pebs_event_init(struct perf_event *event)
{
	struct pebs_pmu *pmu = to_pebs_pmu(event->pmu);
	struct pebs_event *pe;
	int err = 0;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	/* A power of two is aligned to its size, and the sample wants its own cache lines. */
	pe = kzalloc(roundup_pow_of_two(sizeof(*pe)), GFP_KERNEL_ACCOUNT);
	if (!pe)
		return refuse(-ENOMEM, "no memory for the event: free some and try again");
	pe->event = event;
	pe->counter = PEBS_MAX_COUNTERS - 1;

	if (event->parent)
		inherit_event(pe, pmu);
	else
		err = open_event(pe, pmu);
	if (err) {
		kfree(pe);
		return err;
	}
	pebs_output_init(pe);
	pebs_guard_bpf(event);
	atomic_inc(&pmu->nr_events);
	event->pmu_private = pe;
	event->destroy = destroy;
	return 0;
}

static int pebs_check_period(struct perf_event *event, u64 period)
{
	const struct pebs_event *pe = event->pmu_private;

	if (period < pe->config.min_period)
		return refuse(-EINVAL, "precision :ppp needs a period of 128 or more: raise it");
	return 0;
}

/*
 * The period is ours to keep, and the core's adjustments for frequency are
 * ignored. It announces a new fixed period by zeroing period_left.
 */
static void mark_started(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	struct perf_event *event = pe->event;

	if (event->attr.freq) {
		pe->hertz = event->attr.sample_freq;
	} else if (pe->period && !local64_read(&event->hw.period_left)) {
		pebs_count_set_period(pe, &cpu->pmu->caps, event->attr.sample_period);
		local64_set(&event->hw.period_left, pe->period);
	}
	/* Its refresh limit has run out, and the core is about to disable it. */
	if (!event->pending_disable)
		cpu->started |= BIT_ULL(pe->counter);
}

static void pebs_start(struct perf_event *event, int flags)
{
	struct pebs_event *pe = event->pmu_private;
	struct pebs_cpu *cpu = pebs_this_cpu();

	pebs_enter(cpu);
	if (!(cpu->started & BIT_ULL(pe->counter)))
		mark_started(cpu, pe);
	pebs_leave(cpu);
}

static void pebs_stop(struct perf_event *event, int flags)
{
	struct pebs_event *pe = event->pmu_private;
	struct pebs_cpu *cpu = pebs_this_cpu();

	pebs_enter(cpu);
	pebs_unload(cpu, BIT_ULL(pe->counter));
	cpu->started &= ~BIT_ULL(pe->counter);
	if (pe->hertz && pe->mode == PEBS_RECORDING)
		pebs_timer_postpone(cpu);
	pebs_leave(cpu);
}

/* The core calls this and pebs_del() between pebs_pmu_disable() and pebs_pmu_enable(). */
static int pebs_add(struct perf_event *event, int flags)
{
	struct pebs_event *pe = event->pmu_private;
	struct pebs_cpu *cpu = pebs_this_cpu();

	if (pebs_is_saturated(&cpu->schedule, pe->config.claim.counters & cpu->usable) ||
	    cpu->pmu != to_pebs_pmu(event->pmu) || !pebs_group_add(cpu, pe))
		return -EAGAIN;
	if (pe->period)
		pe->since = pebs_now();
	if (flags & PERF_EF_START)
		mark_started(cpu, pe);
	if (!cpu->timer_running)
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
	WRITE_ONCE(cpu->delivering, false);
	if (pe->mode != PEBS_RECORDING) {
		pebs_count_update(cpu, pe);
	} else {
		if (cpu->status && !(cpu->status & PEBS_STATUS_THRESHOLD))
			pebs_count_read(cpu, pe);
		pebs_count_publish(pe);
	}
	WRITE_ONCE(cpu->delivering, true);
}

/* A buffer that is still empty afterwards proves that the counter was not reloaded. */
static void read_recording(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	if (!cpu->pmu->buffer->fill(cpu)) {
		pebs_count_read(cpu, pe);
		if (!cpu->pmu->buffer->fill(cpu) && !cpu->buffer.full && pe->uncounted >= 0) {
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

	if (!(cpu->loaded & BIT_ULL(pe->counter)))
		return;
	if (cpu->delivering) {
		read_for_sample(cpu, pe);
		return;
	}
	/* A BPF program that has interrupted us gets the count as it stands. */
	if (cpu->busy)
		return;

	pebs_enter(cpu);
	if (pe->mode == PEBS_RECORDING)
		read_recording(cpu, pe);
	else
		pebs_count_update(cpu, pe);
	pebs_leave(cpu);
}

static void pebs_pmu_disable(struct pmu *pmu)
{
	struct pebs_cpu *cpu = pebs_this_cpu();

	pebs_enter(cpu);
	if (cpu->enabled)
		pebs_halt(cpu);
}

static void pebs_pmu_enable(struct pmu *pmu)
{
	pebs_leave(pebs_this_cpu());
}

/**
 * pebs_runs_on() - whether a PMU's events can run on a CPU
 * @pmu: one of ours
 * @cpu: the CPU
 *
 * An event opens on a CPU of any type, as perf expects, and runs only on its own.
 *
 * Return: true if the CPU is of the PMU's type.
 */
bool pebs_runs_on(struct pmu *pmu, int cpu)
{
	return per_cpu_ptr(pebs_cpus, cpu)->pmu == to_pebs_pmu(pmu);
}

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
