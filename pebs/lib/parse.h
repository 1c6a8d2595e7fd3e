/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LIB_PARSE_H
#define PEBS_LIB_PARSE_H

#include <linux/bits.h>
#include <linux/types.h>

/* This value of IA32_PERF_CAPABILITIES[11:8] stands for architectural PEBS. */
#define PEBS_FORMAT_ARCHITECTURAL	0xf

/* A record's optional parts, which Intel calls groups, have the bits of MSR_PEBS_DATA_CFG. */
#define PEBS_PART_MEMORY	BIT(0)
#define PEBS_PART_GPRS		BIT(1)
#define PEBS_PART_XMM		BIT(2)
#define PEBS_PART_BRANCHES	BIT(3)

/* MSR_PEBS_DATA_CFG and a DS-area record's header both hold the number of branches less 1 here. */
#define PEBS_DS_LAST_BRANCH	GENMASK_ULL(31, 24)

/* A counter's CFG_C register asks for parts with the bits by which a record's header shows them. */
#define PEBS_ARCH_BRANCHES	GENMASK_ULL(41, 40)
#define PEBS_ARCH_XMM		BIT_ULL(49)
#define PEBS_ARCH_GPRS		BIT_ULL(61)
#define PEBS_ARCH_MEMORY	BIT_ULL(62)

#define PEBS_MAX_RECORD		4096
#define PEBS_MAX_BRANCHES	32

/* Both kinds of record hold these runs of words, at different places. */
struct pebs_record_basic {
	u64 ip;
	u64 counters;
	u64 tsc;
};

struct pebs_record_access {
	u64 source;
	u64 latency;
	u64 tsx;
};

/* The registers are those from after the instruction. */
struct pebs_record_gprs {
	u64 flags, ip, ax, cx, dx, bx, sp, bp, si, di, r8, r9, r10, r11, r12, r13, r14, r15;
};

struct pebs_record_branch {
	u64 from;
	u64 to;
	u64 info;
};

#define PEBS_XMM_BYTES	256

/**
 * struct pebs_layout - where a record's parts lie, in bytes from its start
 * @header_mask: a record whose first word, under this mask, ...
 * @header: ... equals this has the same layout; none does if it is fragmented
 * @size: of the whole record
 * @parts: the PEBS_PART_* present. The offsets of the others are 0.
 * @basic: of &struct pebs_record_basic
 * @address: of the data address
 * @access: of &struct pebs_record_access
 * @gprs: of &struct pebs_record_gprs
 * @xmm: of xmm0 to xmm15
 * @branches: of the &struct pebs_record_branch, newest first
 * @nr_branches: how many of those there are
 */
struct pebs_layout {
	u64 header_mask;
	u64 header;
	size_t size;
	unsigned int parts;
	unsigned int basic;
	unsigned int address;
	unsigned int access;
	unsigned int gprs;
	unsigned int xmm;
	unsigned int branches;
	unsigned int nr_branches;
};

/* This layout matches no record. */
#define PEBS_NO_LAYOUT	((struct pebs_layout) { .header = 1 })

enum pebs_parsed {
	PEBS_PARSED_RECORD,
	PEBS_PARSED_PADDING,
	PEBS_PARSED_DAMAGE,
};

enum pebs_parsed pebs_parse(unsigned int format, unsigned int parts, const void *bytes,
			    size_t length, struct pebs_layout *layout);
size_t pebs_record_size(unsigned int format, unsigned int parts, unsigned int nr_branches);
u16 pebs_retire_latency(unsigned int format, const void *record, const struct pebs_layout *layout);

static inline u64 pebs_arch_part_bits(unsigned int parts)
{
	return (parts & PEBS_PART_MEMORY ? PEBS_ARCH_MEMORY : 0) |
	       (parts & PEBS_PART_GPRS ? PEBS_ARCH_GPRS : 0) |
	       (parts & PEBS_PART_XMM ? PEBS_ARCH_XMM : 0) |
	       (parts & PEBS_PART_BRANCHES ? PEBS_ARCH_BRANCHES : 0);
}

/* Spares the parser for all but the first record of a kind. @length is at least 8. */
static __always_inline bool pebs_has_layout(const void *bytes, size_t length,
					    const struct pebs_layout *layout)
{
	return (*(const u64 *)bytes & layout->header_mask) == layout->header &&
	       layout->size <= length;
}

#endif
