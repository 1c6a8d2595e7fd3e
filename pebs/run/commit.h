/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_RUN_COMMIT_H
#define PEBS_RUN_COMMIT_H

#include "../hw/msr.h"
#include "../state.h"

void pebs_close_section(struct pebs_cpu *cpu);
void pebs_commit(struct pebs_cpu *cpu);
void pebs_flush(struct pebs_cpu *cpu);
void pebs_unload(struct pebs_cpu *cpu, u64 counters);

/* Opens a section, in which the CPU's state may change. Interrupts are off. Sections nest. */
static __always_inline void pebs_enter(struct pebs_cpu *cpu)
{
	WRITE_ONCE(cpu->section.busy, cpu->section.busy + 1);
	barrier();
}

/* Closes a section. The outermost makes the hardware follow the state. */
static __always_inline void pebs_leave(struct pebs_cpu *cpu)
{
	barrier();
	if (cpu->section.busy > 1)
		WRITE_ONCE(cpu->section.busy, cpu->section.busy - 1);
	else
		pebs_close_section(cpu);
}

#endif
