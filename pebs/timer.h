/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_TIMER_H
#define PEBS_TIMER_H

#include "state.h"

void pebs_timer_init(struct pebs_cpu *cpu);
void pebs_timer_start(struct pebs_cpu *cpu);
void pebs_timer_postpone(struct pebs_cpu *cpu);
void pebs_timer_cancel(struct pebs_cpu *cpu);

#endif
