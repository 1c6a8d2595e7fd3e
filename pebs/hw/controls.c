// SPDX-License-Identifier: GPL-2.0
/*
 * Saving the control registers, which the built-in driver caches, checking that
 * nobody else writes them, and putting them back. It all runs on their CPU, with
 * interrupts off.
 */
#include "controls.h"
#include "counters.h"

static u32 select_address(const struct pebs_caps *caps, unsigned int counter)
{
	return caps->version >= 6 ? pebs_block_address(counter, PEBS_BLOCK_SELECT) :
				    MSR_ARCH_PERFMON_EVENTSEL0 + counter;
}

/* Notes what the register @msr holds, and writes @value. From then on it is known by @id. */
void pebs_save_control(struct pebs_hw *hw, unsigned int id, u32 msr, u64 value)
{
	u64 found = pebs_rdmsr(msr);

	pebs_assert(irqs_disabled());
	hw->controls[id] = (struct pebs_control) { .value = found, .found = found, .msr = msr };
	pebs_set_control(hw, id, value);
}

/*
 * Call this when the driver has just set GLOBAL_CTRL to all the counters that it
 * knows, as it will again without notice. A counter that it does not know would
 * stop then.
 */
void pebs_save_global_control(struct pebs_hw *hw)
{
	hw->global_control = pebs_read_global_control();
}

/* Takes over the registers that control the counters. The built-in driver has nothing running. */
void pebs_save_counters(struct pebs_hw *hw)
{
	const struct pebs_caps *caps = hw->caps;
	unsigned int i;
	u64 mask;

	for (mask = caps->counters & PEBS_GENERAL_COUNTERS; mask;) {
		i = pebs_pop_bit(&mask);
		pebs_save_control(hw, PEBS_CONTROL_SELECT + i, select_address(caps, i), 0);
	}
	pebs_save_control(hw, PEBS_CONTROL_FIXED, MSR_CORE_PERF_FIXED_CTR_CTRL, 0);
	pebs_hw_set_halted(hw, false);

	/* The built-in driver leaves a stopped event's automatic reload set up. */
	for (mask = caps->reloadable; mask;) {
		i = pebs_pop_bit(&mask);
		pebs_save_control(hw, PEBS_CONTROL_CFG_B + i,
				  pebs_block_address(i, PEBS_BLOCK_CFG_B), 0);
	}
	for (mask = caps->extras; mask;) {
		i = pebs_pop_bit(&mask);
		pebs_save_control(hw, PEBS_CONTROL_EXTRA + i, pebs_extra_address(caps, i), 0);
	}
}

/*
 * Puts back all that was saved, once nothing is programmed. The counts are
 * zeroed, since tasks that may use RDPMC could read them.
 */
void pebs_restore_registers(struct pebs_hw *hw)
{
	const struct pebs_caps *caps = hw->caps;
	u64 counters = caps->counters;
	unsigned int id;

	while (counters)
		pebs_write_counter(caps, pebs_pop_bit(&counters), 0);
	for (id = 0; id < PEBS_NR_CONTROLS; id++) {
		struct pebs_control *control = &hw->controls[id];

		if (control->msr && pebs_rdmsr(control->msr) != control->found)
			pebs_wrmsr(control->msr, control->found);
		*control = (struct pebs_control) {};
	}
}

static bool has_changed(const struct pebs_control *control)
{
	return control->msr && pebs_rdmsr(control->msr) != control->value;
}

/* Returns whether someone else has written a register that keeps an enabled counter running. */
bool pebs_enables_changed(const struct pebs_hw *hw)
{
	u64 general = hw->enabled & PEBS_GENERAL_COUNTERS;

	while (general) {
		if (has_changed(&hw->controls[PEBS_CONTROL_SELECT + pebs_pop_bit(&general)]))
			return true;
	}
	if ((hw->enabled & PEBS_FIXED_COUNTERS) && has_changed(&hw->controls[PEBS_CONTROL_FIXED]))
		return true;
	return !hw->halted && (hw->enabled & ~pebs_read_global_control());
}

/* Returns whether someone else has written any register that we have saved. */
bool pebs_controls_changed(const struct pebs_hw *hw)
{
	unsigned int id;

	for (id = 0; id < PEBS_NR_CONTROLS; id++) {
		if (has_changed(&hw->controls[id]))
			return true;
	}
	return false;
}

/* Undoes someone else's writes, while nothing is programmed. */
void pebs_rewrite_controls(const struct pebs_hw *hw)
{
	const struct pebs_control *control;

	for (control = hw->controls; control < hw->controls + PEBS_NR_CONTROLS; control++) {
		if (has_changed(control))
			pebs_wrmsr(control->msr, control->value);
	}
}
