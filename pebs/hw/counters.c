// SPDX-License-Identifier: GPL-2.0
/* Writing, starting and stopping counters. It all runs on their CPU, with interrupts off. */
#include "counters.h"

/* Each fixed counter has a field of these bits in MSR_CORE_PERF_FIXED_CTR_CTRL. */
#define FIXED_KERNEL		BIT_ULL(0)
#define FIXED_USER		BIT_ULL(1)
#define FIXED_INTERRUPT		BIT_ULL(3)
#define FIXED_ADAPTIVE		BIT_ULL(32)
#define FIXED_FIELD_WIDTH	4

/* Sets a counter that is not running to minus the number of events until it overflows. */
void pebs_write_counter(const struct pebs_caps *caps, unsigned int counter, s64 value)
{
	u32 msr;

	if (caps->version >= 6)
		msr = pebs_block_address(counter, PEBS_BLOCK_COUNT);
	else if (counter < PEBS_FIRST_FIXED)
		msr = MSR_IA32_PMC0 + counter;
	else
		msr = MSR_CORE_PERF_FIXED_CTR0 + counter - PEBS_FIRST_FIXED;
	pebs_wrmsr(msr, pebs_counter_bits(caps, value));
}

static u64 fixed_field(u64 select)
{
	return (select & PEBS_SELECT_KERNEL ? FIXED_KERNEL : 0) |
	       (select & PEBS_SELECT_USER ? FIXED_USER : 0) |
	       (select & PEBS_SELECT_INTERRUPT ? FIXED_INTERRUPT : 0) |
	       (select & PEBS_SELECT_ADAPTIVE ? FIXED_ADAPTIVE : 0);
}

static void write_fixed_control(struct pebs_hw *hw)
{
	u64 counters = hw->enabled & PEBS_FIXED_COUNTERS, control = 0;

	while (counters) {
		unsigned int counter = pebs_pop_bit(&counters);

		control |= fixed_field(hw->select[counter]) <<
			   FIXED_FIELD_WIDTH * (counter - PEBS_FIRST_FIXED);
	}
	pebs_set_control(hw, PEBS_CONTROL_FIXED, control);
}

static __always_inline void write_selects(struct pebs_hw *hw, u64 counters, u64 enable)
{
	u64 general = counters & PEBS_GENERAL_COUNTERS;

	while (general) {
		unsigned int counter = pebs_pop_bit(&general);

		pebs_set_control(hw, PEBS_CONTROL_SELECT + counter,
				 hw->select[counter] | enable);
	}
	if (counters & PEBS_FIXED_COUNTERS)
		write_fixed_control(hw);
}

/* Sets the own enable bits of counters that have been programmed. */
void pebs_enable_counters(struct pebs_hw *hw, u64 counters)
{
	pebs_assert(irqs_disabled());
	hw->enabled |= counters;
	write_selects(hw, counters, PEBS_SELECT_ENABLE);
}

/*
 * Clears the counters' own enable bits. Only this stops a counter for sure: the
 * built-in driver sets all of GLOBAL_CTRL at every NMI, and whenever perf
 * schedules its waiting events.
 */
void pebs_disable_counters(struct pebs_hw *hw, u64 counters)
{
	pebs_assert(irqs_disabled());
	hw->enabled &= ~counters;
	write_selects(hw, counters, 0);
}

/*
 * Keeps records from being written during an NMI that has interrupted a section.
 * The interrupted code may be halfway through a write, so this goes by what the
 * registers hold, and pebs_thaw_recording() puts exactly that back.
 */
void pebs_freeze_recording(struct pebs_hw *hw)
{
	u64 recording = READ_ONCE(hw->recording), general = recording & PEBS_GENERAL_COUNTERS;

	pebs_assert(in_nmi());
	hw->frozen = recording & PEBS_FIXED_COUNTERS;
	if (hw->frozen) {
		hw->frozen_fixed = pebs_rdmsr(MSR_CORE_PERF_FIXED_CTR_CTRL);
		pebs_wrmsr(MSR_CORE_PERF_FIXED_CTR_CTRL, 0);
	}
	while (general) {
		unsigned int counter = pebs_pop_bit(&general);
		u32 msr = hw->controls[PEBS_CONTROL_SELECT + counter].msr;
		u64 select = pebs_rdmsr(msr);

		if (select & PEBS_SELECT_ENABLE) {
			pebs_wrmsr(msr, select & ~PEBS_SELECT_ENABLE);
			hw->frozen |= BIT_ULL(counter);
		}
	}
}

void pebs_thaw_recording(struct pebs_hw *hw)
{
	u64 general = hw->frozen & PEBS_GENERAL_COUNTERS;

	if (hw->frozen & PEBS_FIXED_COUNTERS)
		pebs_wrmsr(MSR_CORE_PERF_FIXED_CTR_CTRL, hw->frozen_fixed);
	while (general) {
		u32 msr = hw->controls[PEBS_CONTROL_SELECT + pebs_pop_bit(&general)].msr;

		pebs_wrmsr(msr, pebs_rdmsr(msr) | PEBS_SELECT_ENABLE);
	}
	hw->frozen = 0;
}
