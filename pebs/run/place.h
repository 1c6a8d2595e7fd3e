/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_RUN_PLACE_H
#define PEBS_RUN_PLACE_H

#include "../state.h"

void pebs_group_init_helper(struct pebs_event *helper);
bool pebs_place_on_trial(struct pebs_schedule *schedule, struct pebs_event *pe, u64 usable);
bool pebs_group_add(struct pebs_cpu *cpu, struct pebs_event *pe);
void pebs_group_remove(struct pebs_cpu *cpu, struct pebs_event *pe);

#endif
