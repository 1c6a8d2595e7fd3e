/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_COUNTERS_H
#define PEBS_COUNTERS_H

#include "registers.h"
#include "state.h"

void pebs_close_section(struct pebs_cpu *cpu);
void pebs_commit(struct pebs_cpu *cpu);
void pebs_flush(struct pebs_cpu *cpu);
void pebs_unload(struct pebs_cpu *cpu, u64 counters);

/* Opens a section, in which the CPU's state may change. Interrupts are off. Sections nest. */
static __always_inline void pebs_enter(struct pebs_cpu *cpu)
{
	WRITE_ONCE(cpu->busy, cpu->busy + 1);
	barrier();
}

/* Closes a section. The outermost makes the hardware follow the state. */
static __always_inline void pebs_leave(struct pebs_cpu *cpu)
{
	barrier();
	if (cpu->busy > 1)
		WRITE_ONCE(cpu->busy, cpu->busy - 1);
	else
		pebs_close_section(cpu);
}

/*
 * Stops all counters at one instant, until the section closes, so that a group's
 * members cover the same stretch. Nothing may rely on it: see pebs_disable_counters().
 */
static __always_inline void pebs_halt(struct pebs_cpu *cpu)
{
	if (!cpu->halted) {
		WRITE_ONCE(cpu->halted, true);
		pebs_write_global_control(0);
	}
}

#endif
