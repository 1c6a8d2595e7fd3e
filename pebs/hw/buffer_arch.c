// SPDX-License-Identifier: GPL-2.0
/* The buffer of architectural PEBS: physical memory, described by registers. */
#include <linux/bitfield.h>
#include <linux/io.h>

#include "buffer.h"
#include "controls.h"

#define MSR_BASE		0x3f4
#define MSR_INDEX		0x3f5

/* The offset field is in 16-byte units at bit 4, so unshifted it is in bytes. */
#define INDEX_OFFSET		GENMASK_ULL(26, 4)
#define INDEX_FULL		BIT_ULL(31)
#define INDEX_ENABLE		BIT_ULL(32)
#define INDEX_THRESHOLD		GENMASK_ULL(58, 36)
#define INDEX_UNIT		16

#define CFG_C_RELOAD		GENMASK_ULL(31, 0)
#define CFG_C_ENABLE		BIT_ULL(63)

static int arch_alloc(struct pebs_hw *hw, unsigned int number)
{
	return pebs_alloc_own_buffer(&hw->buffer, number);
}

static u64 empty_index(const struct pebs_buffer *buffer)
{
	return INDEX_ENABLE | FIELD_PREP(INDEX_THRESHOLD, buffer->threshold / INDEX_UNIT);
}

static void arch_reset(struct pebs_hw *hw)
{
	pebs_wrmsr(MSR_INDEX, empty_index(&hw->buffer));
}

static void arch_attach(struct pebs_hw *hw)
{
	u64 counters = hw->caps->precise;

	while (counters) {
		unsigned int counter = pebs_pop_bit(&counters);

		pebs_save_control(hw, PEBS_CONTROL_CFG_C + counter,
				  pebs_block_address(counter, PEBS_BLOCK_CFG_C), 0);
	}
	hw->buffer.found[0] = pebs_rdmsr(MSR_INDEX);
	pebs_save_control(hw, PEBS_CONTROL_BUFFER, MSR_BASE,
			  virt_to_phys(hw->buffer.base) | PEBS_BUFFER_ORDER);
	arch_reset(hw);
}

static void arch_detach(struct pebs_hw *hw)
{
	pebs_wrmsr(MSR_INDEX, hw->buffer.found[0]);
}

/* Counters could have different parts, but records of one layout parse fastest. */
static void arch_arm(struct pebs_hw *hw, size_t threshold)
{
	struct pebs_buffer *buffer = &hw->buffer;
	u64 counters = buffer->armed & ~hw->recording;
	u64 armed = CFG_C_ENABLE | pebs_arch_part_bits(buffer->parts);

	while (counters)
		pebs_set_control(hw, PEBS_CONTROL_CFG_C + pebs_pop_bit(&counters), 0);
	for (counters = hw->recording; counters;) {
		unsigned int counter = pebs_pop_bit(&counters);

		pebs_set_control(hw, PEBS_CONTROL_CFG_C + counter,
				 armed | (-(u64)hw->reload[counter] & CFG_C_RELOAD));
	}
	if (buffer->threshold != threshold) {
		buffer->threshold = threshold;
		arch_reset(hw);
	}
}

static size_t arch_fill(struct pebs_hw *hw)
{
	u64 index = pebs_rdmsr(MSR_INDEX);

	hw->buffer.full = index & INDEX_FULL;
	return min_t(size_t, index & INDEX_OFFSET, hw->buffer.size);
}

const struct pebs_buffer_ops pebs_arch_buffer = {
	.alloc = arch_alloc,
	.attach = arch_attach,
	.detach = arch_detach,
	.arm = arch_arm,
	.fill = arch_fill,
	.reset = arch_reset,
};
