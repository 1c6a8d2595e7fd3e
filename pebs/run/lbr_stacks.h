/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_RUN_LBR_STACKS_H
#define PEBS_RUN_LBR_STACKS_H

#include "../state.h"

int pebs_callstack_alloc(void);
void pebs_callstack_free(void);
void pebs_lbr_switch_task(struct pebs_cpu *cpu, struct task_struct *prev, struct task_struct *next);
void pebs_lbr_change_filter(struct pebs_cpu *cpu, u64 control);

#endif
