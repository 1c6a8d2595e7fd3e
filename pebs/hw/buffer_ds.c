// SPDX-License-Identifier: GPL-2.0
/*
 * The buffer of adaptive PEBS: virtual memory, described by the DS area.
 *
 * The CPU writes through whatever page tables are loaded, and under page-table
 * isolation only the built-in driver's area and buffer are mapped in user mode.
 * Our placeholder keeps those allocated, so we borrow them. KVM and resume also
 * reload the driver's area without notice.
 */
#include <linux/bitfield.h>
#include <linux/smp.h>
#include <linux/uaccess.h>

#include "buffer.h"
#include "counters.h"

/* From format 5 the fixed counters' reload values follow 32 general ones, before that 8. */
#define FORMAT_4_GENERAL	8

enum { DS_BASE, DS_INDEX, DS_END, DS_THRESHOLD, DS_NR_FIELDS };

struct pebs_ds_area {
	u64 bts[DS_NR_FIELDS];
	u64 pebs[DS_NR_FIELDS];
	u64 reload[PEBS_MAX_COUNTERS];
};

static void borrow(void *data)
{
	struct pebs_buffer *buffer = data;
	struct pebs_ds_area *area = (void *)pebs_rdmsr(MSR_IA32_DS_AREA);
	u64 word;

	buffer->area = area;
	/* If the driver ran out of memory, it has unmapped its buffer but left the address. */
	if (area && area->pebs[DS_BASE] && !get_kernel_nofault(word, (u64 *)area->pebs[DS_BASE])) {
		buffer->base = (void *)area->pebs[DS_BASE];
		buffer->size = area->pebs[DS_END] - area->pebs[DS_BASE];
	}
}

static int ds_alloc(struct pebs_hw *hw, unsigned int number)
{
	struct pebs_buffer *buffer = &hw->buffer;
	int err = smp_call_function_single(number, borrow, buffer, true);

	if (err || buffer->base || boot_cpu_has(X86_FEATURE_PTI))
		return err;
	if (!buffer->area) {
		buffer->own_area = pebs_alloc_pages(number, 0);
		if (!buffer->own_area)
			return -ENOMEM;
		buffer->area = page_address(buffer->own_area);
	}
	return pebs_alloc_own_buffer(buffer, number);
}

static void ds_reset(struct pebs_hw *hw)
{
	WRITE_ONCE(hw->buffer.area->pebs[DS_INDEX], (u64)hw->buffer.base);
}

static void ds_attach(struct pebs_hw *hw)
{
	struct pebs_buffer *buffer = &hw->buffer;
	struct pebs_ds_area *area = buffer->area;

	pebs_save_control(hw, PEBS_CONTROL_DS_ENABLE, MSR_IA32_PEBS_ENABLE, 0);
	pebs_save_control(hw, PEBS_CONTROL_DATA_CFG, MSR_PEBS_DATA_CFG, 0);
	pebs_save_control(hw, PEBS_CONTROL_BUFFER, MSR_IA32_DS_AREA, (u64)area);
	memcpy(buffer->found, area->pebs, sizeof(area->pebs));
	area->pebs[DS_BASE] = (u64)buffer->base;
	area->pebs[DS_END] = (u64)buffer->base + buffer->size;
	ds_reset(hw);
}

static void ds_detach(struct pebs_hw *hw)
{
	struct pebs_ds_area *area = hw->buffer.area;

	memcpy(area->pebs, hw->buffer.found, sizeof(area->pebs));
	memset(area->reload, 0, sizeof(area->reload));
}

static void ds_arm(struct pebs_hw *hw, size_t threshold)
{
	const struct pebs_caps *caps = hw->caps;
	struct pebs_buffer *buffer = &hw->buffer;
	u64 counters = hw->recording, parts = buffer->parts;

	while (counters) {
		unsigned int counter = pebs_pop_bit(&counters);
		unsigned int slot = counter;

		if (caps->format == 4 && slot >= PEBS_FIRST_FIXED)
			slot -= PEBS_FIRST_FIXED - FORMAT_4_GENERAL;
		buffer->area->reload[slot] = pebs_counter_bits(caps, -(u64)hw->reload[counter]);
	}
	if (parts & PEBS_PART_BRANCHES)
		parts |= FIELD_PREP(PEBS_DS_LAST_BRANCH, caps->lbr.depth - 1);

	buffer->threshold = threshold;
	buffer->area->pebs[DS_THRESHOLD] = (u64)buffer->base + threshold;
	pebs_set_control(hw, PEBS_CONTROL_DATA_CFG, parts);
	pebs_set_control(hw, PEBS_CONTROL_DS_ENABLE, hw->recording);
}

/* A full buffer drops records without a sign, so no room for another is all that shows. */
static size_t ds_fill(struct pebs_hw *hw)
{
	struct pebs_buffer *buffer = &hw->buffer;
	size_t bytes = READ_ONCE(buffer->area->pebs[DS_INDEX]) - (u64)buffer->base;

	bytes = round_down(min(bytes, buffer->size), sizeof(u64));
	buffer->full = buffer->size - bytes < buffer->record_size;
	return bytes;
}

const struct pebs_buffer_ops pebs_ds_buffer = {
	.alloc = ds_alloc,
	.attach = ds_attach,
	.detach = ds_detach,
	.arm = ds_arm,
	.fill = ds_fill,
	.reset = ds_reset,
};
