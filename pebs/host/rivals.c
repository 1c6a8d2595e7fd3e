// SPDX-License-Identifier: GPL-2.0
/* A guest's emulated counters would freeze while we hold the PMU, so they make us refuse. */
#include <linux/sched/signal.h>

#include "../compat.h"
#include "../refuse.h"
#include "rivals.h"

/* KVM emulates a guest's counter with a pinned event that the kernel owns, which has no file. */
static bool has_emulated_counter(struct task_struct *task)
{
	struct perf_event_context *context = pebs_hardware_context(task);
	struct perf_event *event;

	if (!context)
		return false;
	list_for_each_entry_rcu(event, &context->event_list, event_entry) {
		/* Newer kernels take the PMU from an event when its driver is unloaded. */
		const struct pmu *pmu = READ_ONCE(event->pmu);

		if (event->attr.pinned && IS_ERR(READ_ONCE(event->owner)) && pmu &&
		    pmu->task_ctx_nr == perf_hw_context)
			return true;
	}
	return false;
}

int pebs_check_guest_counters(void)
{
	struct task_struct *process, *thread;
	pid_t user = 0;

	rcu_read_lock();
	for_each_process_thread(process, thread) {
		if (has_emulated_counter(thread))
			user = task_tgid_nr(thread);
	}
	rcu_read_unlock();

	if (!user)
		return 0;
	return pebs_refuse(-EBUSY,
			   "the guest of process %d uses emulated counters, which would freeze: stop profiling in it, or turn its watchdog or PMU off",
			   user);
}
