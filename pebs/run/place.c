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

const struct pebs_config pebs_mem_loads_aux = {
	.select = PEBS_CODE_MEM_LOADS_AUX | PEBS_SELECT_USER | PEBS_SELECT_KERNEL,
	.needs.counters = GENMASK_ULL(3, 0),
};

/* Describes a CPU's mem-loads-aux, which no perf event stands behind. */
void pebs_place_init(struct pebs_cpu *cpu)
{
	cpu->slots.aux = (struct pebs_event) { .config = pebs_mem_loads_aux };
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
	u64 programmed = cpu->commit.programmed, counters = 0;

	while (programmed) {
		struct pebs_event *pe = pebs_pop_event(cpu, &programmed);

		if (pe->config.extra)
			counters |= BIT_ULL(pe->counter);
	}
	return counters;
}

/* All are unprogrammed before any moves, since a drain finds events by their counters. */
static noinline void make_room(struct pebs_cpu *cpu, const struct pebs_placement *placement)
{
	u64 moving = placement->extras_moved ? counters_with_extras(cpu) : 0;
	const u8 *path = placement->path;
	unsigned int i;

	pebs_add_stat(cpu, PEBS_SEARCHES, 1);
	for (i = 0; i < placement->length; i++)
		moving |= BIT_ULL(path[i]);
	pebs_unprogram(cpu, moving);

	for (i = placement->length - 1; i; i--)
		seat(cpu, cpu->slots.events[path[i - 1]], path[i],
		     cpu->slots.started & BIT_ULL(path[i - 1]));
}

static bool assign(struct pebs_schedule *schedule, const struct pebs_config *config, u64 usable,
		   unsigned int preferred, struct pebs_placement *placement)
{
	struct pebs_needs needs = config->needs;
	u64 vacant;

	needs.counters &= usable;
	vacant = needs.counters & ~schedule->used;
	/* Every known core constrains events to the low counters, and so will the next. */
	if (unlikely(config->limits_unknown) && vacant && !(vacant & PEBS_FIXED_COUNTERS))
		preferred = __ffs64(vacant);
	return pebs_assign(schedule, &needs, preferred, placement);
}

/* Places an event on a scratch schedule. Returns false if there is no room. */
bool pebs_place_on_trial(struct pebs_schedule *schedule, const struct pebs_config *config,
			 u64 usable)
{
	struct pebs_placement placement;

	return assign(schedule, config, usable, PEBS_NO_COUNTER, &placement);
}

static bool place(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	const struct pebs_config *config = &pe->config;
	struct pebs_placement placement;

	if (!assign(&cpu->slots.schedule, config, cpu->hold.usable, pe->counter, &placement))
		return false;
	if (unlikely(placement.length > 1 || placement.extras_moved))
		make_room(cpu, &placement);
	seat(cpu, pe, placement.path[0], !pe->event);
	return true;
}

static void vacate(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	const struct pebs_needs *needs = &pe->config.needs;

	pebs_unprogram(cpu, BIT_ULL(pe->counter));
	pebs_unassign(&cpu->slots.schedule, needs, pe->counter);
	pebs_slot_stop(cpu, pe);
	cpu->slots.events[pe->counter] = NULL;
}

static void release_aux(struct pebs_cpu *cpu, const struct pebs_event *pe)
{
	if (pe->config.needs_aux && !--cpu->slots.aux_users)
		vacate(cpu, &cpu->slots.aux);
}

/* The core leaves this attribute to PMUs in the software context. Returns NULL if it is not set. */
static const struct perf_event *exclusive_leader(const struct perf_event *event)
{
	const struct perf_event *leader = event->group_leader;
	const struct pebs_event *ours = leader->pmu == event->pmu ? leader->pmu_private : NULL;

	return (ours ? ours->config.exclusive : leader->attr.exclusive) ? leader : NULL;
}

/* Gives an event a counter, without starting it. Returns false if there is no room. */
bool pebs_place(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	const struct perf_event *exclusive = exclusive_leader(pe->event);

	pebs_assert_section(cpu);
	if (cpu->slots.schedule.used && cpu->slots.exclusive != exclusive)
		return false;
	if (pe->config.needs_aux) {
		if (!cpu->slots.aux_users && !place(cpu, &cpu->slots.aux))
			return false;
		cpu->slots.aux_users++;
	}
	if (!place(cpu, pe)) {
		release_aux(cpu, pe);
		return false;
	}
	cpu->slots.exclusive = exclusive;
	return true;
}

/* Stops an event and takes its counter away. */
void pebs_unplace(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	vacate(cpu, pe);
	release_aux(cpu, pe);
}
