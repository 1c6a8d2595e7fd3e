/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_SAMPLE_DRAIN_H
#define PEBS_SAMPLE_DRAIN_H

#include "../state.h"

void pebs_drain(struct pebs_cpu *cpu, struct pt_regs *regs);

/* The next records will have other parts, so a record like the last one would be damaged. */
static inline void pebs_drain_forget_layout(struct pebs_cpu *cpu)
{
	cpu->drain.layout = PEBS_NO_LAYOUT;
}

#endif
