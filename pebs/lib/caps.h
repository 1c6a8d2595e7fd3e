/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LIB_CAPS_H
#define PEBS_LIB_CAPS_H

#include <linux/types.h>

#include "lbr_format.h"
#include "cpu_table.h"
#include "parse.h"

/* An event select register has these fields, and so has attr.config. */
#define PEBS_SELECT_NUMBER	GENMASK_ULL(7, 0)
#define PEBS_SELECT_CODE	GENMASK_ULL(15, 0)
#define PEBS_SELECT_USER	BIT_ULL(16)
#define PEBS_SELECT_KERNEL	BIT_ULL(17)
#define PEBS_SELECT_EDGE	BIT_ULL(18)
#define PEBS_SELECT_PIN		BIT_ULL(19)
#define PEBS_SELECT_INTERRUPT	BIT_ULL(20)
#define PEBS_SELECT_ENABLE	BIT_ULL(22)
#define PEBS_SELECT_INVERT	BIT_ULL(23)
#define PEBS_SELECT_CMASK	GENMASK_ULL(31, 24)
#define PEBS_SELECT_IN_TX	BIT_ULL(32)
#define PEBS_SELECT_CHECKPOINT	BIT_ULL(33)
#define PEBS_SELECT_ADAPTIVE	BIT_ULL(34)
#define PEBS_SELECT_EQUAL	BIT_ULL(36)
#define PEBS_SELECT_UMASK2	GENMASK_ULL(47, 40)

struct pebs_leaf {
	u32 eax, ebx, ecx, edx;
};

#define PEBS_NR_SUBLEAVES	6

/**
 * struct pebs_cpuid - what one CPU says of itself; zero for what it lacks
 * @intel: Intel made it
 * @family: its family
 * @model: its model
 * @features: leaf 1
 * @extended: leaf 7, sub-leaves 0 and 1
 * @perfmon: leaf 0xA
 * @core_type: leaf 0x1A
 * @lbr: leaf 0x1C
 * @perfmon_ext: leaf 0x23, whether or not its sub-leaves are marked valid
 * @capabilities: IA32_PERF_CAPABILITIES
 * @misc_enable: IA32_MISC_ENABLE
 * @legacy_lbr: the model-specific branch registers can be read
 */
struct pebs_cpuid {
	bool intel;
	unsigned int family;
	unsigned int model;
	struct pebs_leaf features;
	struct pebs_leaf extended[2];
	struct pebs_leaf perfmon;
	struct pebs_leaf core_type;
	struct pebs_leaf lbr;
	struct pebs_leaf perfmon_ext[PEBS_NR_SUBLEAVES];
	u64 capabilities;
	u64 misc_enable;
	bool legacy_lbr;
};

/* Cores lay a record's latency word out in different ways. */
enum pebs_latency {
	PEBS_LATENCY_UNKNOWN,
	PEBS_LATENCY_LOAD,
	PEBS_LATENCY_SPLIT,
};

/**
 * struct pebs_caps - what one type of core can do
 * @core: its row
 * @role: its place in the package
 * @version: of architectural performance monitoring
 * @width: of the counters, in bits
 * @format: of the records: 4 to 6, or PEBS_FORMAT_ARCHITECTURAL
 * @parts: the PEBS_PART_* that records can have
 * @latency: the layout of their latency word
 * @retire_latency: DS-area records have one
 * @counters: all counters
 * @precise: those that can write records
 * @pdist: those with precise distribution
 * @reloadable: those with automatic reload by another counter, which we turn off
 * @extras: the extra registers that exist
 * @select_bits: the bits of attr.config that reach the hardware
 * @lbr: its branch records
 */
struct pebs_caps {
	const struct pebs_core *core;
	enum pebs_role role;
	unsigned int version;
	unsigned int width;
	unsigned int format;
	unsigned int parts;
	enum pebs_latency latency;
	bool retire_latency;
	u64 counters;
	u64 precise;
	u64 pdist;
	u64 reloadable;
	u64 extras;
	u64 select_bits;
	struct pebs_lbr_caps lbr;
};

const char *pebs_identify(const struct pebs_cpuid *cpuid, struct pebs_caps *caps);

static inline bool pebs_is_architectural(const struct pebs_caps *caps)
{
	return caps->format == PEBS_FORMAT_ARCHITECTURAL;
}

#endif
