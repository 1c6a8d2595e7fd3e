/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_RUN_PLACE_H
#define PEBS_RUN_PLACE_H

#include "../state.h"

/* No CPU has this counter, so an event that prefers it has no preference. */
#define PEBS_NO_COUNTER	(PEBS_MAX_COUNTERS - 1)

extern const struct pebs_config pebs_mem_loads_aux;

void pebs_place_init(struct pebs_cpu *cpu);
bool pebs_place_on_trial(struct pebs_schedule *schedule, const struct pebs_config *config,
			 u64 usable);
bool pebs_place(struct pebs_cpu *cpu, struct pebs_event *pe);
void pebs_unplace(struct pebs_cpu *cpu, struct pebs_event *pe);

/* Makes a new event try @counter first. */
static inline void pebs_place_prefer(struct pebs_event *pe, unsigned int counter)
{
	pe->counter = counter;
}

/* Refuses quickly the many events that wait their turn. False proves nothing. */
static inline bool pebs_place_is_hopeless(const struct pebs_cpu *cpu, const struct pebs_event *pe)
{
	const struct pebs_schedule *schedule = &cpu->slots.schedule;

	return pebs_is_saturated(schedule, pe->config.needs.counters & cpu->hold.usable);
}

#endif
