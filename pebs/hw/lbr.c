// SPDX-License-Identifier: GPL-2.0
/*
 * The last branch records' registers. PEBS only copies them, so they must be
 * running, and must hold no other task's branches. Interrupts are off throughout.
 */
#include "controls.h"
#include "lbr.h"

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

static const struct pebs_lbr_caps *caps_of(const struct pebs_hw *hw)
{
	return &hw->caps->lbr;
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

/* Reads up to PEBS_MAX_BRANCHES entries, newest first, and returns how many there are. */
unsigned int pebs_lbr_read(const struct pebs_hw *hw, struct pebs_record_branch *branches)
{
	const struct pebs_lbr_caps *lbr = caps_of(hw);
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

/* Puts back entries that pebs_lbr_read() gave on any CPU. They must have been wiped. */
void pebs_lbr_write(const struct pebs_hw *hw, const struct pebs_record_branch *branches,
		    unsigned int count)
{
	const struct pebs_lbr_caps *lbr = caps_of(hw);
	const struct addresses *msrs = lbr->architectural ? &architectural : &legacy;
	unsigned int top = read_top(lbr), age;

	for (age = 0; age < min(count, lbr->depth); age++) {
		unsigned int slot = slot_of(lbr, top, age);

		pebs_wrmsr(msrs->from + slot, branches[age].from);
		pebs_wrmsr(msrs->to + slot, branches[age].to);
		pebs_wrmsr(msrs->info + slot, branches[age].info);
	}
}

/* Forgets all entries of branch records that are running. */
void pebs_lbr_wipe(const struct pebs_hw *hw)
{
	const struct pebs_lbr_caps *lbr = caps_of(hw);
	unsigned int slot;

	if (lbr->architectural) {
		pebs_wrmsr(MSR_ARCH_LBR_DEPTH, lbr->depth);
		return;
	}
	/* No reader looks past a source of 0. */
	for (slot = 0; slot < lbr->depth; slot++)
		pebs_wrmsr(legacy.from + slot, 0);
}

void pebs_lbr_save_controls(struct pebs_hw *hw)
{
	const struct pebs_lbr_caps *lbr = caps_of(hw);

	if (!lbr->depth)
		return;
	pebs_save_control(hw, PEBS_CONTROL_LBR_FILTER,
			  lbr->architectural ? MSR_ARCH_LBR_CTL : MSR_LBR_SELECT, 0);
	if (lbr->architectural)
		pebs_save_control(hw, PEBS_CONTROL_LBR_DEPTH, MSR_ARCH_LBR_DEPTH, lbr->depth);
	hw->debug_control = pebs_rdmsr(MSR_IA32_DEBUGCTLMSR) & DEBUG_BITS;
}

static u64 debug_bits(const struct pebs_hw *hw)
{
	const struct pebs_lbr_caps *lbr = caps_of(hw);
	u64 bits = lbr->architectural ? 0 : DEBUGCTLMSR_LBR;

	if (!hw->lbr_control)
		return hw->debug_control;
	/* Freezing would make a call stack miss calls or returns. */
	if (!pebs_branch_is_call_stack(lbr, hw->lbr_control))
		bits |= DEBUGCTLMSR_FREEZE_LBRS_ON_PMI;
	return bits;
}

/* Starts or changes the recording of branches, or stops it if @control is 0. */
void pebs_lbr_set_filter(struct pebs_hw *hw, u64 control)
{
	u64 debug = pebs_rdmsr(MSR_IA32_DEBUGCTLMSR), wanted;

	hw->lbr_control = control;
	pebs_set_control(hw, PEBS_CONTROL_LBR_FILTER,
			 caps_of(hw)->architectural ? control : control >> PEBS_LEGACY_SHIFT);

	/* The register's other bits belong to ptrace and to firmware. */
	wanted = (debug & ~DEBUG_BITS) | debug_bits(hw);
	if (wanted != debug)
		pebs_wrmsr(MSR_IA32_DEBUGCTLMSR, wanted);
}

/*
 * Keeps a guest's branches out of the records. Legacy records need nothing,
 * since guest entry replaces the register that enables them.
 */
void pebs_lbr_follow_guest(struct pebs_hw *hw, bool in_guest)
{
	if (hw->lbr_control && caps_of(hw)->architectural)
		pebs_set_control(hw, PEBS_CONTROL_LBR_FILTER,
				 in_guest ? 0 : hw->lbr_control);
}
