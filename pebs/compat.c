// SPDX-License-Identifier: GPL-2.0
/* The part of compat.h that is too large to be inline. */
#include "compat.h"

#ifndef HAVE_PMU_CONTEXTS

/*
 * A context points at the PMU of the event that created it, for as long as the
 * task lives, and would crash the kernel after we are unloaded. So a software
 * event creates it first. It may sleep.
 */
int pebs_prepare_context(struct perf_event *event)
{
	struct task_struct *task = event->hw.target;
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	struct perf_event *dummy;

	if (!task || READ_ONCE(task->perf_event_ctxp[perf_sw_context]))
		return 0;
	dummy = perf_event_create_kernel_counter(&attr, -1, task, NULL, NULL);
	return IS_ERR(dummy) ? PTR_ERR(dummy) : perf_event_release_kernel(dummy);
}

/* If a set-user-ID exec has slipped in and dropped that context, we can never be unloaded. */
void pebs_check_context(struct perf_event *event)
{
	if (event->ctx && event->ctx->pmu->module == THIS_MODULE) {
		pr_warn_once("a task's perf context refers to this module, which must now stay loaded\n");
		__module_get(THIS_MODULE);
	}
}

#endif
