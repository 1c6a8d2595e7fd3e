// SPDX-License-Identifier: GPL-2.0
/* Opening, inheriting and freeing an event. All of it may sleep. */
#include <linux/capability.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>

#include "../host/hold.h"
#include "../refuse.h"
#include "../run/lbr_stacks.h"
#include "../run/place.h"
#include "../sample/output.h"
#include "../sample/period.h"
#include "group.h"
#include "open.h"

static bool allow_unprivileged;
module_param(allow_unprivileged, bool, 0644);
MODULE_PARM_DESC(allow_unprivileged,
		 "Let users without CAP_PERFMON open events, and so pause the NMI watchdog and others' hardware events");

static void destroy(struct perf_event *event)
{
	pebs_check_context(event);
	atomic_dec(&to_pebs_pmu(event->pmu)->nr_events);
	kfree(event->pmu_private);
	pebs_hold_put();
}

static int check_period(const struct pebs_event *pe, u64 period)
{
	if (period >= pe->config.min_period)
		return 0;
	return pebs_refuse(-EINVAL,
			   "precision :ppp needs a period of %u or more: raise it, or try :pp or :P",
			   pe->config.min_period);
}

static int check_attributes(struct pebs_event *pe, const struct pebs_pmu *pmu)
{
	const struct perf_event_attr *attr = &pe->event->attr;
	struct pebs_refusal refusal;

	if (!READ_ONCE(allow_unprivileged) && !perfmon_capable())
		return pebs_refuse(-EACCES,
				   "taking the PMU needs CAP_PERFMON: run as root, or set the parameter allow_unprivileged");
	if (pebs_has_aux_action(attr))
		return pebs_refuse(-EOPNOTSUPP,
				   "our events cannot pause an AUX trace: drop aux-action");
	refusal = pebs_encode(&pmu->caps, attr, &pe->config);
	if (refusal.error)
		return pebs_refuse(refusal.error, "%s", refusal.reason);
	return attr->sample_period && !attr->freq ? check_period(pe, attr->sample_period) : 0;
}

/* These checks can be made only once the PMU is ours. */
static int check_held(struct pebs_event *pe, const struct pebs_pmu *pmu)
{
	int err;

	if (pe->config.precise && pmu->no_buffer)
		return pebs_refuse(-EOPNOTSUPP,
				   "under page-table isolation PEBS needs the built-in driver's buffer, and it has none for this CPU: boot with pti=off");
	err = pebs_group_validate(pe);
	if (err)
		return err;
	if (pebs_branch_is_call_stack(&pmu->caps.lbr, pe->config.needs.branch_control) &&
	    pebs_lbr_stacks_alloc())
		return pebs_refuse(-ENOMEM, "no memory for the tasks' call stacks: try again");
	return pebs_prepare_context(pe->event);
}

static int open_event(struct pebs_event *pe, const struct pebs_pmu *pmu)
{
	int err = check_attributes(pe, pmu) ?: pebs_hold_get();

	if (err)
		return err;
	pebs_place_prefer(pe, PEBS_NO_COUNTER);
	pebs_period_init(pe, &pmu->caps);
	err = check_held(pe, pmu);
	if (err)
		pebs_hold_put();
	return err;
}

/* Nothing is checked: the parent passed, and a refusal would fail the fork. */
static void inherit_event(struct pebs_event *pe, const struct pebs_pmu *pmu)
{
	const struct pebs_event *parent = pe->event->parent->pmu_private;

	pe->config = parent->config;
	pebs_place_prefer(pe, READ_ONCE(parent->counter));
	pebs_period_inherit(pe, &pmu->caps, parent);
	pebs_hold_get_again();
}

int pebs_event_init(struct perf_event *event)
{
	struct pebs_pmu *pmu = to_pebs_pmu(event->pmu);
	struct pebs_event *pe;
	int err = 0;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	/* A power of two is aligned to its size, and the sample wants its own cache lines. */
	pe = kzalloc(roundup_pow_of_two(sizeof(*pe)), GFP_KERNEL_ACCOUNT);
	if (!pe)
		return pebs_refuse(-ENOMEM, "no memory for the event: free some and try again");
	pe->event = event;

	if (event->parent)
		inherit_event(pe, pmu);
	else
		err = open_event(pe, pmu);
	if (err) {
		kfree(pe);
		return err;
	}
	/*
	 * A hardware event that joins the group moves it among the built-in driver's events.
	 * An exclusive one would then end the placeholder's exclusion as it leaves the CPU.
	 */
	event->attr.exclusive = 0;
	pebs_output_init(pe);
	pebs_guard_bpf(event);
	atomic_inc(&pmu->nr_events);
	event->pmu_private = pe;
	event->destroy = destroy;
	return 0;
}

int pebs_check_period(struct perf_event *event, u64 period)
{
	return check_period(event->pmu_private, period);
}
