// SPDX-License-Identifier: GPL-2.0
/* Refusing, at open, a group that could never run. */
#include "../refuse.h"
#include "../run/place.h"
#include "group.h"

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

static bool has_own_aux(const struct members *members)
{
	unsigned int i;

	for (i = 0; i < members->count; i++) {
		u16 code = members->events[i]->config.select & PEBS_SELECT_CODE;

		if (code == PEBS_CODE_MEM_LOADS_AUX)
			return true;
	}
	return false;
}

/* Returns NULL, or why the group cannot run. */
static const char *check_group(struct pebs_event *pe)
{
	u64 usable = to_pebs_pmu(pe->event->pmu)->counters;
	struct pebs_schedule schedule = {};
	struct members members;
	const char *reason = collect_events(&members, pe);
	bool needs_aux = false;
	unsigned int i;

	if (reason)
		return reason;
	/* Linux makes users put mem-loads-aux in the group, and some will. */
	if (has_own_aux(&members))
		pe->config.needs_aux = false;

	for (i = 0; i < members.count; i++) {
		const struct pebs_config *config = &members.events[i]->config;

		if (!(config->needs.counters & usable))
			return "this kernel turns its counter off: use a newer one";
		if (!pebs_place_on_trial(&schedule, config, usable))
			return too_large;
		needs_aux |= config->needs_aux;
	}
	if (needs_aux && !pebs_place_on_trial(&schedule, &pebs_mem_loads_aux, usable))
		return too_large;
	return NULL;
}

/* The core does not lock the group for a PMU in the software context. */
static const char *check_locked_group(struct pebs_event *pe)
{
	struct perf_event *leader = pe->event->group_leader;
	struct perf_event_context *context;
	const char *reason;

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
	return reason;
}

/* Call this for an event that is being opened, while we hold the PMU. */
int pebs_group_validate(struct pebs_event *pe)
{
	bool leads = pe->event->group_leader == pe->event;
	const char *reason = leads ? check_group(pe) : check_locked_group(pe);

	/* The scheduler takes a context's lock, so printing under it could deadlock. */
	return reason ? pebs_refuse(-EINVAL, "%s", reason) : 0;
}
