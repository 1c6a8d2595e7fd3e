/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LIB_LBR_FORMAT_H
#define PEBS_LIB_LBR_FORMAT_H

#include <linux/types.h>
#include <uapi/linux/perf_event.h>

#include "parse.h"

/* This is bit 0 of IA32_LBR_CTL. A legacy filter has it too, above MSR_LBR_SELECT's bits. */
#define PEBS_LBR_ENABLE		BIT_ULL(0)
#define PEBS_LEGACY_SHIFT	1

/**
 * struct pebs_lbr_caps - a core's last branch records
 * @depth: the number of entries that we use; 0 if it has none
 * @architectural: they are the architectural kind
 * @call_stack: they can follow calls and returns
 * @mispredicts: entries say whether a branch was mispredicted
 * @cycles: entries are timed
 * @types: entries say what kind of near branch they are
 */
struct pebs_lbr_caps {
	unsigned int depth;
	bool architectural;
	bool call_stack;
	bool mispredicts;
	bool cycles;
	bool types;
};

/**
 * struct pebs_branch_filter - which branches an event wants
 * @control: the hardware's part, which is never 0
 * @wanted: attr.branch_sample_type
 * @types: a bit for each PERF_BR_* to keep
 */
struct pebs_branch_filter {
	u64 control;
	u64 wanted;
	u32 types;
};

/* Copies up to @size bytes of the instruction at @address, and returns how many. */
typedef size_t pebs_read_code(u64 address, u8 *code, size_t size);

const char *pebs_branch_encode(const struct pebs_lbr_caps *lbr, u64 wanted,
			       struct pebs_branch_filter *filter);
bool pebs_branch_is_call_stack(const struct pebs_lbr_caps *lbr, u64 control);
unsigned int pebs_branch_classify(const u8 *code, size_t size);
unsigned int pebs_branch_decode(const struct pebs_lbr_caps *lbr,
				const struct pebs_branch_filter *filter,
				const struct pebs_record_branch *branches, unsigned int count,
				pebs_read_code *read_code, struct perf_branch_entry *entries);

static __always_inline bool pebs_is_kernel_address(u64 address)
{
	return (s64)address < 0;
}

#endif
