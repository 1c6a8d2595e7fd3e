/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HW_COUNTERS_H
#define PEBS_HW_COUNTERS_H

#include "controls.h"

void pebs_write_counter(const struct pebs_caps *caps, unsigned int counter, s64 value);
void pebs_enable_counters(struct pebs_hw *hw, u64 counters);
void pebs_disable_counters(struct pebs_hw *hw, u64 counters);
void pebs_freeze_recording(struct pebs_hw *hw);
void pebs_thaw_recording(struct pebs_hw *hw);

static __always_inline s64 pebs_read_counter(const struct pebs_caps *caps, unsigned int counter)
{
	int index = counter < PEBS_FIRST_FIXED ? counter : BIT(30) + counter - PEBS_FIRST_FIXED;

	return sign_extend64(native_read_pmc(index), caps->width - 1);
}

static inline u64 pebs_counter_bits(const struct pebs_caps *caps, s64 value)
{
	return value & (BIT_ULL(caps->width) - 1);
}

static inline void pebs_set_extra(struct pebs_hw *hw, enum pebs_extra extra, u64 value)
{
	pebs_set_control(hw, PEBS_CONTROL_EXTRA + extra, value);
}

/*
 * Stops all counters at one instant, until the section closes, so that a group's
 * members cover the same stretch. Nothing may rely on it: see pebs_disable_counters().
 */
static __always_inline void pebs_halt(struct pebs_hw *hw)
{
	if (!hw->halted) {
		pebs_hw_set_halted(hw, true);
		pebs_write_global_control(0);
	}
}

#endif
