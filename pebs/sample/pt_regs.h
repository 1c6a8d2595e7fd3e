/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_SAMPLE_PT_REGS_H
#define PEBS_SAMPLE_PT_REGS_H

#include "../state.h"

void pebs_regs_init(struct pebs_cpu *cpu);
struct pt_regs *pebs_regs_for_record(struct pebs_cpu *cpu, struct pebs_event *pe,
				     const void *record, struct pt_regs *interrupted);
struct pt_regs *pebs_regs_for_overflow(struct pebs_cpu *cpu, const struct pebs_event *pe,
				       struct pt_regs *interrupted);

#endif
