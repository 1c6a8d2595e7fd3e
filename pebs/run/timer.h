/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_RUN_TIMER_H
#define PEBS_RUN_TIMER_H

#include "../state.h"

#define MAX_STARVATION		(200 * NSEC_PER_MSEC)

void pebs_timer_starved(struct pebs_cpu *cpu, u64 now);
void pebs_timer_init(struct pebs_cpu *cpu);
void pebs_timer_start(struct pebs_cpu *cpu);
void pebs_timer_postpone(struct pebs_cpu *cpu);
void pebs_timer_cancel(struct pebs_cpu *cpu);

#endif
