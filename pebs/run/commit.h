/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_RUN_COMMIT_H
#define PEBS_RUN_COMMIT_H

#include "../state.h"

void pebs_close_section(struct pebs_cpu *cpu);
void pebs_commit(struct pebs_cpu *cpu);
void pebs_flush(struct pebs_cpu *cpu);
void pebs_unprogram(struct pebs_cpu *cpu, u64 counters);
void pebs_set_guest_mode(struct pebs_cpu *cpu, bool in_guest);

/* Opens a section, in which the CPU's state may change. Sections nest. */
static __always_inline void pebs_enter(struct pebs_cpu *cpu)
{
	pebs_assert_local(cpu);
	WRITE_ONCE(cpu->section.depth, cpu->section.depth + 1);
	barrier();
}

/* Closes a section. Closing the outermost makes the hardware follow the state. */
static __always_inline void pebs_leave(struct pebs_cpu *cpu)
{
	pebs_assert_section(cpu);
	barrier();
	if (cpu->section.depth > 1)
		WRITE_ONCE(cpu->section.depth, cpu->section.depth - 1);
	else
		pebs_close_section(cpu);
}

/* Leaves overflows to the open section that an NMI has interrupted. */
static inline void pebs_nmi_defer(struct pebs_cpu *cpu, u64 status)
{
	atomic64_or(status, &cpu->section.deferred);
}

/* Opens a section in an NMI that found none open, and that has zeroed GLOBAL_CTRL. */
static __always_inline void pebs_nmi_enter(struct pebs_cpu *cpu)
{
	pebs_assert(in_nmi() && !cpu->section.depth);
	pebs_enter(cpu);
	pebs_hw_set_halted(&cpu->hw, true);
}

/* Closes it. Nothing can interrupt an NMI, and its last handler writes GLOBAL_CTRL. */
static __always_inline void pebs_nmi_leave(struct pebs_cpu *cpu)
{
	if (cpu->needs_reload || (cpu->commit.programmed & ~cpu->slots.started))
		pebs_commit(cpu);
	pebs_hw_set_halted(&cpu->hw, !cpu->hw.enabled);
	WRITE_ONCE(cpu->section.depth, 0);
}

#endif
