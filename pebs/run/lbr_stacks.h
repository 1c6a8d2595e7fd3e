/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_RUN_LBR_STACKS_H
#define PEBS_RUN_LBR_STACKS_H

#include "../state.h"

int pebs_lbr_stacks_alloc(void);
void pebs_lbr_stacks_free(void);
void pebs_lbr_stacks_set_filter(struct pebs_cpu *cpu, u64 control);
void pebs_lbr_stacks_switch(struct pebs_cpu *cpu, struct task_struct *prev,
			    struct task_struct *next);

static inline void pebs_lbr_stacks_set_task(struct pebs_cpu *cpu, struct task_struct *task)
{
	WRITE_ONCE(cpu->lbr_task, task);
}

#endif
