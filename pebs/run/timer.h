/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_RUN_TIMER_H
#define PEBS_RUN_TIMER_H

#include "../state.h"

/* If the timer has not been on time for this long, interrupts are starving the CPU. */
#define PEBS_MAX_STARVATION	(200 * NSEC_PER_MSEC)

void pebs_timer_init(struct pebs_cpu *cpu);
void pebs_timer_start(struct pebs_cpu *cpu);
void pebs_timer_postpone(struct pebs_cpu *cpu);
void pebs_timer_cancel(struct pebs_cpu *cpu);
void pebs_timer_starved(struct pebs_cpu *cpu, u64 now);

/* Every interrupt calls this, in its section. */
static inline void pebs_timer_check_starvation(struct pebs_cpu *cpu, u64 now)
{
	if (unlikely((s64)(now - cpu->timer.punctual) > PEBS_MAX_STARVATION))
		pebs_timer_starved(cpu, now);
}

#endif
