// SPDX-License-Identifier: GPL-2.0
/*
 * The event that keeps the built-in driver off a CPU's counters.
 *
 * It is pinned and exclusive, so the core shows everyone else's hardware events
 * as not running until it is gone. Reserving the counters would exclude nothing
 * on recent CPUs, where the driver uses other addresses for them.
 */
#include "../refuse.h"
#include "placeholder.h"

/* KVM's virtual LBR event, which the driver schedules on no real counter. */
#define CODE_WITHOUT_COUNTER	0x1b00

/* On a hybrid the driver has a PMU for each type of core. A generic event finds this CPU's. */
static struct perf_event *create_on_driver(unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
	};
	struct perf_event *scout = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	struct perf_event *placeholder;

	if (IS_ERR(scout))
		return scout;
	/* exclude_guest stays clear, so guests with a mediated PMU and we refuse each other. */
	attr.type = scout->pmu->type;
	attr.config = CODE_WITHOUT_COUNTER;
	attr.pinned = 1;
	attr.exclusive = 1;
	placeholder = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	perf_event_release_kernel(scout);
	return placeholder;
}

static int report_driver_error(unsigned int cpu, int err)
{
	if (err == -ENOMEM)
		return err;
	if (err == -ENOENT)
		return pebs_refuse(-ENODEV,
				   "the kernel's own PMU driver has not started on CPU %u: see \"Performance Events\" in the boot log",
				   cpu);
	return pebs_refuse(-EBUSY,
			   "the built-in driver cannot reserve CPU %u's counters (%d): look for a profiler or a guest that has them",
			   cpu, err);
}

static void report_rival(struct perf_event *rival)
{
	struct task_struct *owner;

	rcu_read_lock();
	owner = READ_ONCE(rival->owner);
	pebs_refuse(-EBUSY,
		    "%s (process %d) has a pinned hardware event on CPU %d: stop it, or unpin its events",
		    IS_ERR_OR_NULL(owner) ? "the kernel" : owner->comm,
		    IS_ERR_OR_NULL(owner) ? 0 : task_tgid_nr(owner), rival->cpu);
	rcu_read_unlock();
}

/* An older pinned event goes first whenever it is enabled or its cgroup runs. */
static bool has_rival(struct perf_event *placeholder)
{
	struct perf_event_context *context = placeholder->ctx;
	struct perf_event *event;
	bool found = false;

	mutex_lock(&context->mutex);
	list_for_each_entry(event, &context->event_list, event_entry) {
		found = event != placeholder && event->pmu == placeholder->pmu &&
			event->group_leader->attr.pinned;
		if (found) {
			report_rival(event);
			break;
		}
	}
	mutex_unlock(&context->mutex);
	return found;
}

/*
 * Pushes the built-in driver's events off an online CPU, with hotplug locked
 * out. It may sleep. Returns the event, for perf_event_release_kernel(), or an
 * error pointer. A refusal is logged, unless it is for lack of memory.
 */
struct perf_event *pebs_placeholder_create(unsigned int cpu)
{
	struct perf_event *placeholder = create_on_driver(cpu);

	if (IS_ERR(placeholder))
		return ERR_PTR(report_driver_error(cpu, PTR_ERR(placeholder)));
	if (!has_rival(placeholder)) {
		perf_event_enable(placeholder);
		if (READ_ONCE(placeholder->state) == PERF_EVENT_STATE_ACTIVE)
			return placeholder;
		pebs_refuse(-EBUSY,
			    "the built-in driver keeps CPU %u's counters: stop other profilers",
			    cpu);
	}
	perf_event_release_kernel(placeholder);
	return ERR_PTR(-EBUSY);
}
