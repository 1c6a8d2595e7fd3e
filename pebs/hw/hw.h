/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HW_HW_H
#define PEBS_HW_HW_H

#include "../assert.h"
#include "../compat.h"
#include "../lib/assign.h"
#include "../lib/bits.h"
#include "../lib/caps.h"
#include "../lib/parse.h"

/* The control registers are restored in this order. */
enum pebs_control_id {
	PEBS_CONTROL_SELECT,
	PEBS_CONTROL_FIXED = PEBS_CONTROL_SELECT + PEBS_MAX_GENERAL,
	PEBS_CONTROL_CFG_B,
	PEBS_CONTROL_CFG_C = PEBS_CONTROL_CFG_B + PEBS_MAX_COUNTERS,
	PEBS_CONTROL_EXTRA = PEBS_CONTROL_CFG_C + PEBS_MAX_COUNTERS,
	PEBS_CONTROL_DS_ENABLE = PEBS_CONTROL_EXTRA + PEBS_MAX_EXTRAS,
	PEBS_CONTROL_DATA_CFG,
	PEBS_CONTROL_BUFFER,
	PEBS_CONTROL_LBR_FILTER,
	PEBS_CONTROL_LBR_DEPTH,
	PEBS_NR_CONTROLS
};

/**
 * struct pebs_control - a control register that we have taken over
 * @value: what we last wrote
 * @found: what it held before, which the built-in driver may have cached
 * @msr: its address; 0 if it is not ours
 */
struct pebs_control {
	u64 value;
	u64 found;
	u32 msr;
};

/**
 * struct pebs_buffer - where a CPU writes its records
 * @base: its start; NULL if there is none
 * @size: in bytes
 * @threshold: how full it gets before an interrupt
 * @parts: the PEBS_PART_* of every record in it
 * @record_size: the size of such a record in one piece
 * @armed: the counters that can write to it
 * @full: the last drain found no room left
 * @area: the DS area
 * @found: the index register, or the DS area's four PEBS fields, as they were
 * @own_pages: the buffer, if we allocated it
 * @own_area: the DS area, if we allocated it
 */
struct pebs_buffer {
	void *base;
	size_t size;
	size_t threshold;
	unsigned int parts;
	size_t record_size;
	u64 armed;
	bool full;
	struct pebs_ds_area *area;
	u64 found[4];
	struct page *own_pages;
	struct page *own_area;
};

/**
 * struct pebs_hw - what we know of one CPU's registers. Masks are of counters.
 * @caps: what the CPU can do
 * @ops: its kind of buffer
 * @enabled: what has its own enable bit set
 * @recording: what has been programmed to write records
 * @global_control: GLOBAL_CTRL as the built-in driver sets it
 * @frozen: what the current NMI has stopped for its own duration
 * @frozen_fixed: the fixed counters' control register before that
 * @lbr_control: the branch filter in force, or 0
 * @debug_control: DEBUGCTL's branch bits as they were
 * @halted: GLOBAL_CTRL is meant to be 0
 * @buffer: the records
 * @select: by counter, its event select without the enable bit
 * @reload: by counter, the period that the hardware reloads, or 0
 * @controls: by &enum pebs_control_id
 */
struct pebs_hw {
	const struct pebs_caps *caps;
	const struct pebs_buffer_ops *ops;
	u64 enabled;
	u64 recording;
	u64 global_control;
	u64 frozen;
	u64 frozen_fixed;
	u64 lbr_control;
	u64 debug_control;
	bool halted;
	struct pebs_buffer buffer;
	u64 select[PEBS_MAX_COUNTERS];
	u32 reload[PEBS_MAX_COUNTERS];
	struct pebs_control controls[PEBS_NR_CONTROLS];
};

static __always_inline void pebs_hw_set_halted(struct pebs_hw *hw, bool halted)
{
	WRITE_ONCE(hw->halted, halted);
}

/* An NMI reads this mask even during a section, to freeze those counters. */
static __always_inline void pebs_hw_set_recording(struct pebs_hw *hw, u64 counters)
{
	WRITE_ONCE(hw->recording, counters);
}

/* Notes what to write when the counter is armed and enabled. */
static __always_inline void pebs_hw_prepare_counter(struct pebs_hw *hw, unsigned int counter,
						    u64 select, u32 reload)
{
	hw->select[counter] = select;
	hw->reload[counter] = reload;
}

#endif
