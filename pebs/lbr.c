// SPDX-License-Identifier: GPL-2.0
/*
 * The last branch records' registers. PEBS only copies them, so they must be
 * running, and must hold no other task's branches. Interrupts are off throughout.
 */
#include "callstack.h"
#include "lbr.h"
#include "registers.h"

#define DEBUG_BITS	(DEBUGCTLMSR_LBR | DEBUGCTLMSR_FREEZE_LBRS_ON_PMI)

struct addresses {
	u32 from;
	u32 to;
	u32 info;
};

static const struct addresses legacy = { MSR_LBR_NHM_FROM, MSR_LBR_NHM_TO, MSR_LBR_INFO_0 };
static const struct addresses architectural = {
	MSR_ARCH_LBR_FROM_0, MSR_ARCH_LBR_TO_0, MSR_ARCH_LBR_INFO_0
};

static const struct pebs_lbr_caps *caps_of(const struct pebs_cpu *cpu)
{
	return &cpu->pmu->caps.lbr;
}

/* Architectural entries are in order of age. Legacy ones are a ring, whose newest is at @top. */
static unsigned int slot_of(const struct pebs_lbr_caps *lbr, unsigned int top, unsigned int age)
{
	return lbr->architectural ? age : (top - age) % PEBS_MAX_BRANCHES;
}

static unsigned int read_top(const struct pebs_lbr_caps *lbr)
{
	return lbr->architectural ? 0 : pebs_rdmsr(MSR_LBR_TOS);
}

/**
 * pebs_lbr_read() - read the entries
 * @cpu: this CPU
 * @branches: receives up to PEBS_MAX_BRANCHES, newest first
 *
 * Return: how many there are.
 */
unsigned int pebs_lbr_read(const struct pebs_cpu *cpu, struct pebs_record_branch *branches)
{
	const struct pebs_lbr_caps *lbr = caps_of(cpu);
	const struct addresses *msrs = lbr->architectural ? &architectural : &legacy;
	unsigned int top = read_top(lbr), age;

	for (age = 0; age < lbr->depth; age++) {
		unsigned int slot = slot_of(lbr, top, age);

		branches[age].from = pebs_rdmsr(msrs->from + slot);
		if (!branches[age].from)
			break;
		branches[age].to = pebs_rdmsr(msrs->to + slot);
		branches[age].info = pebs_rdmsr(msrs->info + slot);
	}
	return age;
}

/**
 * pebs_lbr_write() - put entries back
 * @cpu: this CPU, whose entries have been wiped
 * @branches: from pebs_lbr_read(), on any CPU
 * @count: how many there are
 */
void pebs_lbr_write(const struct pebs_cpu *cpu, const struct pebs_record_branch *branches,
		    unsigned int count)
{
	const struct pebs_lbr_caps *lbr = caps_of(cpu);
	const struct addresses *msrs = lbr->architectural ? &architectural : &legacy;
	unsigned int top = read_top(lbr), age;

	for (age = 0; age < min(count, lbr->depth); age++) {
		unsigned int slot = slot_of(lbr, top, age);

		pebs_wrmsr(msrs->from + slot, branches[age].from);
		pebs_wrmsr(msrs->to + slot, branches[age].to);
		pebs_wrmsr(msrs->info + slot, branches[age].info);
	}
}

/**
 * pebs_lbr_wipe() - forget all entries
 * @cpu: this CPU, whose branch records are running
 */
void pebs_lbr_wipe(const struct pebs_cpu *cpu)
{
	const struct pebs_lbr_caps *lbr = caps_of(cpu);
	unsigned int slot;

	if (lbr->architectural) {
		pebs_wrmsr(MSR_ARCH_LBR_DEPTH, lbr->depth);
		return;
	}
	/* No reader looks past a source of 0. */
	for (slot = 0; slot < lbr->depth; slot++)
		pebs_wrmsr(legacy.from + slot, 0);
}

static void begin_task(const struct pebs_cpu *cpu)
{
	pebs_lbr_wipe(cpu);
	if (pebs_branch_is_call_stack(caps_of(cpu), cpu->lbr_control))
		pebs_callstack_restore(cpu, cpu->lbr_task);
}

/**
 * pebs_lbr_claim() - take the branch registers over
 * @cpu: this CPU
 */
void pebs_lbr_claim(struct pebs_cpu *cpu)
{
	const struct pebs_lbr_caps *lbr = caps_of(cpu);

	if (!lbr->depth)
		return;
	pebs_claim_control(cpu, PEBS_CONTROL_LBR_FILTER,
			   lbr->architectural ? MSR_ARCH_LBR_CTL : MSR_LBR_SELECT, 0);
	if (lbr->architectural)
		pebs_claim_control(cpu, PEBS_CONTROL_LBR_DEPTH, MSR_ARCH_LBR_DEPTH, lbr->depth);
	cpu->debug_control = pebs_rdmsr(MSR_IA32_DEBUGCTLMSR) & DEBUG_BITS;
}

static u64 debug_bits(const struct pebs_cpu *cpu)
{
	const struct pebs_lbr_caps *lbr = caps_of(cpu);
	u64 bits = lbr->architectural ? 0 : DEBUGCTLMSR_LBR;

	if (!cpu->lbr_control)
		return cpu->debug_control;
	/* Freezing would make a call stack miss calls or returns. */
	if (!pebs_branch_is_call_stack(lbr, cpu->lbr_control))
		bits |= DEBUGCTLMSR_FREEZE_LBRS_ON_PMI;
	return bits;
}

/**
 * pebs_lbr_set_filter() - start, change or stop the recording of branches
 * @cpu: this CPU, in an open section but not in NMI context
 * @control: &pebs_branch_filter.control, or 0 to stop
 */
void pebs_lbr_set_filter(struct pebs_cpu *cpu, u64 control)
{
	u64 debug = pebs_rdmsr(MSR_IA32_DEBUGCTLMSR), wanted;

	cpu->lbr_control = control;
	if (control)
		begin_task(cpu);
	pebs_set_control(cpu, PEBS_CONTROL_LBR_FILTER,
			 caps_of(cpu)->architectural ? control : control >> PEBS_LEGACY_SHIFT);

	/* The register's other bits belong to ptrace and to firmware. */
	wanted = (debug & ~DEBUG_BITS) | debug_bits(cpu);
	if (wanted != debug)
		pebs_wrmsr(MSR_IA32_DEBUGCTLMSR, wanted);
}

/**
 * pebs_lbr_switch_task() - hand the running branch records to the next task
 * @cpu: this CPU, in an open section, with its recording counters stopped and drained
 * @prev: the current task
 * @next: the next
 */
void pebs_lbr_switch_task(struct pebs_cpu *cpu, struct task_struct *prev, struct task_struct *next)
{
	if (pebs_branch_is_call_stack(caps_of(cpu), cpu->lbr_control))
		pebs_callstack_save(cpu, prev);
	WRITE_ONCE(cpu->lbr_task, next);
	begin_task(cpu);
}

/**
 * pebs_lbr_follow_guest() - keep a guest's branches out of the records
 * @cpu: this CPU, entering or leaving guest mode
 *
 * Legacy records need nothing: guest entry replaces the register that enables them.
 */
void pebs_lbr_follow_guest(struct pebs_cpu *cpu)
{
	if (cpu->lbr_control && caps_of(cpu)->architectural)
		pebs_set_control(cpu, PEBS_CONTROL_LBR_FILTER,
				 cpu->in_guest ? 0 : cpu->lbr_control);
}
