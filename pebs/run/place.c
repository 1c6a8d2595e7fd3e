// SPDX-License-Identifier: GPL-2.0
/*
 * Giving events their counters. At open, a group is placed on an empty scratch
 * schedule by the same code that later places it on a CPU, so the two agree.
 *
 * Each event is placed as it is added, because Linux 6.1 does not tell a PMU in
 * the software context where a group begins and ends.
 */
#include "commit.h"
#include "place.h"

#define HELPER_COUNTERS	GENMASK_ULL(3, 0)

/**
 * pebs_group_init_helper() - describe the event that mem-loads needs beside it
 * @helper: zeroed
 */
void pebs_group_init_helper(struct pebs_event *helper)
{
	helper->config.select = PEBS_CODE_MEM_LOADS_AUX | PEBS_SELECT_USER | PEBS_SELECT_KERNEL;
	helper->config.needs.counters = HELPER_COUNTERS;
}

static void seat(struct pebs_cpu *cpu, struct pebs_event *pe, unsigned int counter, bool started)
{
	pe->counter = counter;
	cpu->slots.events[counter] = pe;
	cpu->slots.started &= ~BIT_ULL(counter);
	cpu->slots.started |= (u64)started << counter;
}

static u64 counters_with_extras(struct pebs_cpu *cpu)
{
	u64 loaded = cpu->load.loaded, counters = 0;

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
		seat(cpu, cpu->slots.events[path[i - 1]], path[i], cpu->slots.started & BIT_ULL(path[i - 1]));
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
	struct pebs_needs needs = pe->config.needs;
	struct pebs_placement placement;

	needs.counters &= usable;
	if (!pebs_assign(schedule, &needs, preferred_counter(pe, needs.counters & ~schedule->used),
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
	pebs_unassign(&cpu->slots.schedule, &pe->config.needs, pe->counter);
	cpu->slots.started &= ~BIT_ULL(pe->counter);
	cpu->slots.events[pe->counter] = NULL;
}

static void release_helper(struct pebs_cpu *cpu, const struct pebs_event *pe)
{
	if (pe->config.needs_aux && !--cpu->slots.aux_users)
		vacate(cpu, &cpu->slots.helper);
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

	if (cpu->slots.schedule.used && cpu->slots.exclusive != exclusive)
		return false;
	if (pe->config.needs_aux) {
		if (!cpu->slots.aux_users && !place(&cpu->slots.schedule, cpu, &cpu->slots.helper, cpu->hold.usable))
			return false;
		cpu->slots.aux_users++;
	}
	if (!place(&cpu->slots.schedule, cpu, pe, cpu->hold.usable)) {
		release_helper(cpu, pe);
		return false;
	}
	cpu->slots.exclusive = exclusive;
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

bool pebs_place_on_trial(struct pebs_schedule *schedule, struct pebs_event *pe, u64 usable)
{
	return place(schedule, NULL, pe, usable);
}
