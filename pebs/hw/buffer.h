/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HW_BUFFER_H
#define PEBS_HW_BUFFER_H

#include <linux/sizes.h>

#include "hw.h"

#define PEBS_BUFFER_ORDER	4
#define PEBS_BUFFER_SIZE_OWN	(PAGE_SIZE << PEBS_BUFFER_ORDER)

/* This leaves room for the records that are written while a batch's interrupt is on its way. */
#define PEBS_BUFFER_HEADROOM	SZ_16K

/**
 * struct pebs_buffer_ops - a kind of PEBS buffer
 * @alloc: finds memory for CPU @number and sets the buffer's base and size, or
 *	leaves the base NULL if no memory can serve. May sleep.
 * @attach: saves the registers and points them at the buffer
 * @detach: restores what pebs_restore_registers() does not
 * @arm: lets the recording counters, and no others, write records of the
 *	buffer's parts, and sets its threshold
 * @fill: returns the bytes written, and sets the buffer's full flag
 * @reset: empties the buffer
 *
 * All but @alloc run on the CPU concerned, with interrupts off. All but @alloc
 * and @fill need the recording counters stopped.
 */
struct pebs_buffer_ops {
	int (*alloc)(struct pebs_hw *hw, unsigned int number);
	void (*attach)(struct pebs_hw *hw);
	void (*detach)(struct pebs_hw *hw);
	void (*arm)(struct pebs_hw *hw, size_t threshold);
	size_t (*fill)(struct pebs_hw *hw);
	void (*reset)(struct pebs_hw *hw);
};

extern const struct pebs_buffer_ops pebs_arch_buffer, pebs_ds_buffer;

static inline void pebs_hw_init(struct pebs_hw *hw, const struct pebs_caps *caps)
{
	hw->caps = caps;
	hw->ops = pebs_is_architectural(caps) ? &pebs_arch_buffer : &pebs_ds_buffer;
}

static __always_inline size_t pebs_buffer_fill(struct pebs_hw *hw)
{
	return hw->ops->fill(hw);
}

static __always_inline void pebs_buffer_reset(struct pebs_hw *hw)
{
	hw->ops->reset(hw);
}

/*
 * Arms the empty buffer for the recording counters, with an interrupt after so many
 * @records of these @parts. With nothing recording, the settings stay for the next
 * task. Returns whether the parts have changed.
 */
static inline bool pebs_buffer_configure(struct pebs_hw *hw, unsigned int parts, size_t records)
{
	struct pebs_buffer *buffer = &hw->buffer;
	bool changed = hw->recording && (parts != buffer->parts || !buffer->record_size);
	size_t threshold = buffer->threshold;

	pebs_assert(!(hw->enabled & hw->recording));
	if (changed) {
		buffer->parts = parts;
		buffer->record_size = pebs_record_size(hw->caps->format, parts,
						       hw->caps->lbr.depth);
	}
	if (hw->recording)
		threshold = min(records * buffer->record_size, buffer->size - PEBS_BUFFER_HEADROOM);
	hw->ops->arm(hw, threshold);
	buffer->armed = hw->recording;
	return changed;
}

static inline struct page *pebs_alloc_pages(unsigned int cpu, unsigned int order)
{
	gfp_t flags = GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL;

	return alloc_pages_node(cpu_to_node(cpu), flags, order);
}

static inline int pebs_alloc_own_buffer(struct pebs_buffer *buffer, unsigned int cpu)
{
	buffer->own_pages = pebs_alloc_pages(cpu, PEBS_BUFFER_ORDER);
	if (!buffer->own_pages)
		return -ENOMEM;
	buffer->base = page_address(buffer->own_pages);
	buffer->size = PEBS_BUFFER_SIZE_OWN;
	return 0;
}

static inline void pebs_free_buffer(struct pebs_hw *hw)
{
	struct pebs_buffer *buffer = &hw->buffer;

	if (buffer->own_pages)
		__free_pages(buffer->own_pages, PEBS_BUFFER_ORDER);
	if (buffer->own_area)
		__free_page(buffer->own_area);
	*buffer = (struct pebs_buffer) {};
}

#endif
