// SPDX-License-Identifier: GPL-2.0
/*
 * Giving events their counters. At open, a group is placed on an empty scratch
 * schedule by the same code that later places it on a CPU, so the two agree.
 *
 * Each event is placed as it is added, because Linux 6.1 does not tell a PMU in
 * the software context where a group begins and ends.
 */
#include "counters.h"
#include "group.h"

#define HELPER_COUNTERS	GENMASK_ULL(3, 0)

/**
 * pebs_group_init_helper() - describe the event that mem-loads needs beside it
 * @helper: zeroed
 */
void pebs_group_init_helper(struct pebs_event *helper)
{
	helper->config.select = PEBS_CODE_LOADS_HELPER | PEBS_SELECT_USER | PEBS_SELECT_KERNEL;
	helper->config.claim.counters = HELPER_COUNTERS;
}

static void seat(struct pebs_cpu *cpu, struct pebs_event *pe, unsigned int counter, bool started)
{
	pe->counter = counter;
	cpu->events[counter] = pe;
	cpu->started &= ~BIT_ULL(counter);
	cpu->started |= (u64)started << counter;
}

static u64 counters_with_extras(struct pebs_cpu *cpu)
{
	u64 loaded = cpu->loaded, counters = 0;

	while (loaded) {
		struct pebs_event *pe = pebs_pop_event(cpu, &loaded);

		if (pe->config.extra)
			counters |= BIT_ULL(pe->counter);
	}
	return counters;
}

/* All are unloaded before any moves, since a drain finds events by their counters. */
static noinline void make_room(struct pebs_cpu *cpu, const struct pebs_placement *placement)
{
	u64 moving = placement->extras_moved ? counters_with_extras(cpu) : 0;
	const u8 *path = placement->path;
	unsigned int i;

	cpu->stats[PEBS_SEARCHES]++;
	for (i = 0; i < placement->length; i++)
		moving |= BIT_ULL(path[i]);
	pebs_unload(cpu, moving);

	for (i = placement->length - 1; i; i--)
		seat(cpu, cpu->events[path[i - 1]], path[i], cpu->started & BIT_ULL(path[i - 1]));
}

/* Every known core keeps its restricted events on the low counters, and so will the next. */
static unsigned int preferred_counter(const struct pebs_event *pe, u64 vacant)
{
	if (unlikely(pe->config.limits_unknown) && vacant && !(vacant & PEBS_FIXED_COUNTERS))
		return __ffs64(vacant);
	return pe->counter;
}

/* Grants @pe's claim in @schedule, which is @cpu's unless that is NULL. */
static bool place(struct pebs_schedule *schedule, struct pebs_cpu *cpu, struct pebs_event *pe,
		  u64 usable)
{
	struct pebs_claim claim = pe->config.claim;
	struct pebs_placement placement;

	claim.counters &= usable;
	if (!pebs_assign(schedule, &claim, preferred_counter(pe, claim.counters & ~schedule->used),
			 &placement))
		return false;
	if (cpu) {
		if (unlikely(placement.length > 1 || placement.extras_moved))
			make_room(cpu, &placement);
		seat(cpu, pe, placement.path[0], !pe->event);
	}
	return true;
}

static void vacate(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	pebs_unload(cpu, BIT_ULL(pe->counter));
	pebs_unassign(&cpu->schedule, &pe->config.claim, pe->counter);
	cpu->started &= ~BIT_ULL(pe->counter);
	cpu->events[pe->counter] = NULL;
}

static void release_helper(struct pebs_cpu *cpu, const struct pebs_event *pe)
{
	if (pe->config.needs_helper && !--cpu->helper_users)
		vacate(cpu, &cpu->helper);
}

/**
 * pebs_group_add() - give an event a counter, without starting it
 * @cpu: this CPU, in an open section
 * @pe: the event
 *
 * Return: false if there is no room.
 */
bool pebs_group_add(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	const struct perf_event *leader = pe->event->group_leader;
	/* The core leaves this attribute to PMUs in the software context. */
	const struct perf_event *exclusive = leader->attr.exclusive ? leader : NULL;

	if (cpu->schedule.used && cpu->exclusive != exclusive)
		return false;
	if (pe->config.needs_helper) {
		if (!cpu->helper_users && !place(&cpu->schedule, cpu, &cpu->helper, cpu->usable))
			return false;
		cpu->helper_users++;
	}
	if (!place(&cpu->schedule, cpu, pe, cpu->usable)) {
		release_helper(cpu, pe);
		return false;
	}
	cpu->exclusive = exclusive;
	return true;
}

/**
 * pebs_group_remove() - stop an event and take its counter away
 * @cpu: this CPU, in an open section
 * @pe: an event that has one here
 */
void pebs_group_remove(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	vacate(cpu, pe);
	release_helper(cpu, pe);
}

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

		if (code == PEBS_CODE_LOADS_HELPER)
			return true;
	}
	return false;
}

static const char *check_group(struct pebs_event *pe)
{
	struct pebs_pmu *pmu = to_pebs_pmu(pe->event->pmu);
	/* Any CPU's will do: without a CPU, place() only reads it. */
	struct pebs_event *helper = &raw_cpu_ptr(pebs_cpus)->helper;
	struct pebs_schedule schedule = {};
	struct members members;
	const char *reason = collect_events(&members, pe);
	unsigned int i;

	if (reason)
		return reason;
	/* Linux makes users put the helper in the group, and some will. */
	if (has_own_helper(&members))
		pe->config.needs_helper = false;

	for (i = 0; i < members.count; i++) {
		if (helper && members.events[i]->config.needs_helper) {
			if (!place(&schedule, NULL, helper, pmu->counters))
				return too_large;
			helper = NULL;
		}
		if (!place(&schedule, NULL, members.events[i], pmu->counters))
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
