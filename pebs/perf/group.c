// SPDX-License-Identifier: GPL-2.0
#include "../run/place.h"
#include "open.h"

struct members {
	struct pebs_event *events[PEBS_MAX_GENERAL + PEBS_MAX_COUNTERS - PEBS_FIRST_FIXED];
	unsigned int count;
};

static const char too_large[] =
	"the group does not fit the counters and registers: split it, or match its ldlat values";

static const char *collect_event(struct members *members, struct perf_event *event,
				 const struct pmu *pmu)
{
	if (event->pmu->task_ctx_nr != perf_sw_context)
		return "a group cannot mix our events with another hardware PMU's: split it";
	if (event->pmu != pmu && event->pmu->event_init == pmu->event_init)
		return "a group cannot span two types of core: make one group for each";
	/* A disabled member needs no counter. */
	if (event->pmu != pmu ||
	    (event != event->group_leader && event->state <= PERF_EVENT_STATE_OFF))
		return NULL;
	if (members->count == ARRAY_SIZE(members->events) - 1)
		return too_large;
	members->events[members->count++] = event->pmu_private;
	return NULL;
}

/* Gathers our events in the group that @pe is joining, then @pe. Returns NULL, or why not. */
static const char *collect_events(struct members *members, struct pebs_event *pe)
{
	struct perf_event *leader = pe->event->group_leader, *sibling;
	const char *reason = NULL;

	members->count = 0;
	if (leader != pe->event) {
		reason = collect_event(members, leader, pe->event->pmu);
		for_each_sibling_event(sibling, leader)
			reason = reason ?: collect_event(members, sibling, pe->event->pmu);
	}
	members->events[members->count++] = pe;
	return reason;
}

static bool has_own_helper(const struct members *members)
{
	unsigned int i;

	for (i = 0; i < members->count; i++) {
		u16 code = members->events[i]->config.select & PEBS_SELECT_CODE;

		if (code == PEBS_CODE_MEM_LOADS_AUX)
			return true;
	}
	return false;
}

static const char *check_group(struct pebs_event *pe)
{
	struct pebs_pmu *pmu = to_pebs_pmu(pe->event->pmu);
	/* Any CPU's will do: without a CPU, place() only reads it. */
	struct pebs_event *helper = &raw_cpu_ptr(pebs_cpus)->slots.helper;
	struct pebs_schedule schedule = {};
	struct members members;
	const char *reason = collect_events(&members, pe);
	unsigned int i;

	if (reason)
		return reason;
	/* Linux makes users put the helper in the group, and some will. */
	if (has_own_helper(&members))
		pe->config.needs_aux = false;

	for (i = 0; i < members.count; i++) {
		if (helper && members.events[i]->config.needs_aux) {
			if (!pebs_place_on_trial(&schedule, helper, pmu->counters))
				return too_large;
			helper = NULL;
		}
		if (!pebs_place_on_trial(&schedule, members.events[i], pmu->counters))
			return i ? too_large : "this kernel turns its counter off: use a newer one";
	}
	return NULL;
}

/**
 * pebs_group_validate() - refuse an event whose group could never run
 * @pe: an event being opened, while we hold the PMU
 *
 * Return: a refusal whose error is 0 if the group fits.
 */
struct pebs_refusal pebs_group_validate(struct pebs_event *pe)
{
	struct perf_event *leader = pe->event->group_leader;
	struct perf_event_context *context;
	const char *reason;

	if (leader == pe->event) {
		reason = check_group(pe);
		return (struct pebs_refusal) { reason ? -EINVAL : 0, reason };
	}

	/* The core does not lock the group for a PMU in the software context. */
	rcu_read_lock();
	for (;;) {
		context = READ_ONCE(leader->ctx);
		raw_spin_lock_irq(&context->lock);
		if (context == READ_ONCE(leader->ctx))
			break;
		raw_spin_unlock_irq(&context->lock);
	}
	reason = check_group(pe);
	raw_spin_unlock_irq(&context->lock);
	rcu_read_unlock();
	return (struct pebs_refusal) { reason ? -EINVAL : 0, reason };
}
