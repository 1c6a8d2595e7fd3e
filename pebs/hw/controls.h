/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HW_CONTROLS_H
#define PEBS_HW_CONTROLS_H

#include "msr.h"

void pebs_save_control(struct pebs_hw *hw, unsigned int id, u32 msr, u64 value);
void pebs_save_counters(struct pebs_hw *hw);
void pebs_save_global_control(struct pebs_hw *hw);
void pebs_restore_registers(struct pebs_hw *hw);
bool pebs_enables_changed(const struct pebs_hw *hw);
bool pebs_controls_changed(const struct pebs_hw *hw);
void pebs_rewrite_controls(const struct pebs_hw *hw);

/* Writes a saved register, unless it holds that value already. */
static __always_inline void pebs_set_control(struct pebs_hw *hw, unsigned int id, u64 value)
{
	struct pebs_control *control = &hw->controls[id];

	if (control->value != value) {
		control->value = value;
		pebs_wrmsr(control->msr, value);
	}
}

#endif
