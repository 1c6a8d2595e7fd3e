/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LBR_H
#define PEBS_LBR_H

#include "state.h"

void pebs_lbr_claim(struct pebs_cpu *cpu);
void pebs_lbr_set_filter(struct pebs_cpu *cpu, u64 control);
void pebs_lbr_switch_task(struct pebs_cpu *cpu, struct task_struct *prev, struct task_struct *next);
void pebs_lbr_wipe(const struct pebs_cpu *cpu);
void pebs_lbr_follow_guest(struct pebs_cpu *cpu);
unsigned int pebs_lbr_read(const struct pebs_cpu *cpu, struct pebs_record_branch *branches);
void pebs_lbr_write(const struct pebs_cpu *cpu, const struct pebs_record_branch *branches,
		    unsigned int count);

/* They are handed to the next task a little before it becomes current. */
static inline bool pebs_lbr_belongs_to_current(const struct pebs_cpu *cpu)
{
	return READ_ONCE(cpu->lbr_task) == current;
}

#endif
