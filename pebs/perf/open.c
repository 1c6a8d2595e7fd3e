// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <linux/moduleparam.h>
#include <linux/ratelimit.h>
#include <linux/slab.h>

#include "../run/lbr_stacks.h"
#include "../sample/period.h"
#include "open.h"
#include "../sample/output.h"
#include "../host/hold.h"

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
	if (pebs_branch_is_call_stack(&pmu->caps.lbr, pe->config.needs.branch_control) &&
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
				      attr->freq ? READ_ONCE(parent->per.length) : attr->sample_period);
	/* The parent's period is no guess if it has run. */
	pe->per.frequency.past_events = READ_ONCE(parent->per.frequency.past_events);
	pe->per.frequency.past_ns = READ_ONCE(parent->per.frequency.past_ns);
	pebs_owner_get_again();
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

int pebs_check_period(struct perf_event *event, u64 period)
{
	const struct pebs_event *pe = event->pmu_private;

	if (period < pe->config.min_period)
		return refuse(-EINVAL, "precision :ppp needs a period of 128 or more: raise it");
	return 0;
}

