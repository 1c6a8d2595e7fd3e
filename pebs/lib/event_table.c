// SPDX-License-Identifier: GPL-2.0
/*
 * What CPUID cannot say about each core's events: which counters they may use,
 * and which of them have an extra register. Pure data.
 *
 * The constraints and the registers' valid bits are those of Linux 7.3, also
 * where Intel's event lists differ, because Linux has run on silicon. The one
 * exception is pdist, which has every counter that either of the two names.
 *
 * The names of the events are from Intel's lists (github.com/intel/perfmon,
 * BSD-3-Clause, August 2026; Diamond Rapids' list is later). "Unlisted" marks a
 * code that only Linux has for that core. Linux gives it no name unless the
 * comment says so.
 */
#include <linux/limits.h>

#include "event_table.h"

#define ALL	PEBS_GENERAL_COUNTERS

/* A constraint compares either the event number alone, or the whole code with its unit mask. */
#define NUMBERS(from, to)	.mask = 0x00ff, .first = (from), .last = (to)
#define CODES(from, to)		.mask = 0xffff, .first = (from), .last = (to)
#define NUMBER(number)		NUMBERS(number, number)
#define CODE(code)		CODES(code, code)

#define OFFCORE_MSR	0x1a6
#define OMR_MSR		0x3e0

static const struct pebs_constraint no_constraints[] = { {} };

static const struct pebs_constraint sunnycove_constraints[] = {
	/* LD_BLOCKS.*, LD_BLOCKS_PARTIAL.*, DTLB_LOAD_MISSES.* */
	{ NUMBERS(0x03, 0x0a), .counters = 0xf },
	/* L2_RQSTS.*, CORE_POWER.* */
	{ NUMBERS(0x1f, 0x28), .counters = 0xf },
	/* SW_PREFETCH_ACCESS.* */
	{ NUMBER(0x32), .counters = 0xf },
	/*
	 * L1D_PEND_MISS.*, DTLB_STORE_MISSES.*, LOAD_HIT_PREFETCH.*, L1D.*, TX_MEM.*,
	 * INST_DECODED.*, UOPS_DECODED.*
	 */
	{ NUMBERS(0x48, 0x56), .counters = 0xf },
	/* OFFCORE_REQUESTS_OUTSTANDING.*, IDQ.*, ICACHE_*, ITLB_MISSES.*, ILD_STALL.*, DECODE.* */
	{ NUMBERS(0x60, 0x8b), .counters = 0xf },
	/* CYCLE_ACTIVITY.STALLS_TOTAL */
	{ CODE(0x04a3), .counters = ALL },
	/* CYCLE_ACTIVITY.CYCLES_MEM_ANY */
	{ CODE(0x10a3), .counters = ALL },
	/* CYCLE_ACTIVITY.STALLS_MEM_ANY */
	{ CODE(0x14a3), .counters = ALL },
	/* The rest of CYCLE_ACTIVITY.* */
	{ NUMBER(0xa3), .counters = 0xf },
	/* LSD.*, DSB2MITE_SWITCHES.*, OFFCORE_REQUESTS.* */
	{ NUMBERS(0xa8, 0xb0), .counters = 0xf },
	/* OCR.*, TLB_FLUSH.* */
	{ NUMBERS(0xb7, 0xbd), .counters = 0xf },
	/* MEM_INST_RETIRED.*, MEM_LOAD_*, BACLEARS.* */
	{ NUMBERS(0xd0, 0xe6), .counters = 0xf },
	/* CORE_SNOOP_RESPONSE.*, L2_TRANS.*, L2_LINES_*, SQ_MISC.* */
	{ NUMBERS(0xef, 0xf4), .counters = 0xf },
	{}
};

static const struct pebs_constraint goldencove_constraints[] = {
	/* LONGEST_LAT_CACHE.* */
	{ NUMBER(0x2e), .counters = ALL },
	/* CPU_CLK_UNHALTED.* */
	{ NUMBER(0x3c), .counters = ALL },
	/*
	 * Some 30 families of cache, TLB and front-end events, among them LD_BLOCKS.* (which
	 * includes mem-loads-aux), DTLB_*, L1D*, L2_*, OCR.*, OFFCORE_REQUESTS* and IDQ.*
	 */
	{ NUMBERS(0x01, 0x8f), .counters = 0xf },
	/* CYCLE_ACTIVITY.CYCLES_L2_MISS */
	{ CODE(0x01a3), .counters = 0xf },
	/* CYCLE_ACTIVITY.CYCLES_L3_MISS */
	{ CODE(0x02a3), .counters = 0xf },
	/* CYCLE_ACTIVITY.STALLS_L2_MISS */
	{ CODE(0x05a3), .counters = 0xf },
	/* CYCLE_ACTIVITY.STALLS_L3_MISS */
	{ CODE(0x06a3), .counters = 0xf },
	/* CYCLE_ACTIVITY.CYCLES_L1D_MISS */
	{ CODE(0x08a3), .counters = 0xf },
	/* CYCLE_ACTIVITY.STALLS_L1D_MISS */
	{ CODE(0x0ca3), .counters = 0xf },
	/* TOPDOWN.BAD_SPEC_SLOTS */
	{ CODE(0x04a4), .counters = 0x1 },
	/* TOPDOWN.BR_MISPREDICT_SLOTS */
	{ CODE(0x08a4), .counters = 0x1 },
	/* MEM_TRANS_RETIRED.LOAD_LATENCY_GT_* */
	{ CODE(0x01cd), .counters = 0xfe },
	/* MEM_TRANS_RETIRED.STORE_SAMPLE */
	{ CODE(0x02cd), .counters = 0x1 },
	/* Unlisted; older copies of the lists in perf have it as AMX_OPS_RETIRED.* */
	{ NUMBER(0xce), .counters = 0x1 },
	/* MEM_INST_RETIRED.*, MEM_LOAD_* */
	{ NUMBERS(0xd0, 0xdf), .counters = 0xf },
	{}
};

static const struct pebs_constraint lioncove_constraints[] = {
	/* OFFCORE_REQUESTS_OUTSTANDING.* */
	{ NUMBER(0x20), .counters = 0xf },
	/* L1D_PENDING.LOAD* */
	{ CODE(0x0148), .counters = 0x4 },
	/* INST_DECODED.DECODERS */
	{ CODE(0x0175), .counters = 0x4 },
	/* Unlisted; on Golden Cove, CYCLE_ACTIVITY.CYCLES_L1D_MISS */
	{ CODE(0x08a3), .counters = 0x4 },
	/* Unlisted; on Golden Cove, CYCLE_ACTIVITY.STALLS_L1D_MISS */
	{ CODE(0x0ca3), .counters = 0x4 },
	/* TOPDOWN.BAD_SPEC_SLOTS */
	{ CODE(0x04a4), .counters = 0x1 },
	/* TOPDOWN.BR_MISPREDICT_SLOTS */
	{ CODE(0x08a4), .counters = 0x1 },
	/* TOPDOWN.MEMORY_BOUND_SLOTS */
	{ CODE(0x10a4), .counters = 0x8 },
	/* UOPS_EXECUTED.THREAD, .CYCLES_GE_*, .STALLS */
	{ CODE(0x01b1), .counters = 0x8 },
	/* MEM_TRANS_RETIRED.LOAD_LATENCY_GT_* */
	{ CODE(0x01cd), .counters = 0x3fc },
	/* MEM_TRANS_RETIRED.STORE_SAMPLE */
	{ CODE(0x02cd), .counters = 0x3 },
	/* MEM_INST_RETIRED.ANY */
	{ CODE(0x87d0), .counters = ALL },
	/* The rest of MEM_INST_RETIRED.*, and MEM_LOAD_* */
	{ NUMBERS(0xd0, 0xdf), .counters = 0xf },
	{}
};

static const struct pebs_constraint panthercove_constraints[] = {
	/* OFFMODULE_REQUESTS_OUTSTANDING.* */
	{ NUMBER(0x20), .counters = 0xf },
	/* MEMORY_STALLS.L3 */
	{ CODE(0x0446), .counters = 0xf },
	/* MEMORY_STALLS.MEM */
	{ CODE(0x0846), .counters = 0xf },
	/* Unlisted; event 0x47 is MEMORY_ACTIVITY */
	{ CODE(0x0847), .counters = 0xf },
	/* L1D_PENDING.LOAD* */
	{ CODE(0x0148), .counters = 0xf },
	/* INST_DECODED.DEC_BW_3MU */
	{ CODE(0x0275), .counters = 0xf },
	/* UOPS_DECODED.HEAVY_INST_UOPS */
	{ CODE(0x0176), .counters = 0xf },
	/* IDQ.* */
	{ NUMBER(0x79), .counters = 0xf },
	/* TOPDOWN.BAD_SPEC_SLOTS */
	{ CODE(0x04a4), .counters = 0x1 },
	/* TOPDOWN.BR_MISPREDICT_SLOTS */
	{ CODE(0x08a4), .counters = 0x1 },
	/* UOPS_EXECUTED.THREAD, .CYCLES_GE_*, .STALLS */
	{ CODE(0x01b1), .counters = 0x8 },
	/* UOPS_DISPATCHED.INT_EU_ALL */
	{ CODE(0x01b2), .counters = 0xf },
	/* UOPS_DISPATCHED.ALU */
	{ CODE(0x02b2), .counters = 0xf },
	/* MEM_TRANS_RETIRED.LOAD_LATENCY_GT_* */
	{ CODE(0x01cd), .counters = 0xfc },
	/* MEM_TRANS_RETIRED.STORE_SAMPLE */
	{ CODE(0x02cd), .counters = 0x3 },
	/* Not in Coyote Cove's list, and Linux does not name it */
	{ NUMBER(0xce), .counters = 0x1 },
	/* MEM_INST_RETIRED.*, MEM_LOAD_RETIRED.* */
	{ NUMBERS(0xd0, 0xd1), .counters = 0xf },
	/* MEM_LOAD_MISC_RETIRED.* */
	{ NUMBER(0xd4), .counters = 0xf },
	/* MEM_LOAD_L2_MISS_RETIRED.* */
	{ NUMBER(0xd6), .counters = 0xf },
	/* EXE_RETIRED.* */
	{ NUMBER(0xdf), .counters = 0xf },
	{}
};

static const struct pebs_constraint arcticwolf_constraints[] = {
	/* SERIALIZATION.IQ_JEU_SCB */
	{ CODE(0x0175), .counters = 0x1 },
	/* SERIALIZATION.NON_C01_MS_SCB */
	{ CODE(0x0275), .counters = 0x2 },
	/* Unlisted */
	{ CODE(0x21d3), .counters = 0x1 },
	/* Unlisted */
	{ CODE(0x22d3), .counters = 0x1 },
	{}
};

/* Retired loads and stores, which have an address but no latency. */
#define RETIRED_ACCESS_CONSTRAINTS						\
	/* MEM_INST_RETIRED.STLB_MISS_LOADS */					\
	{ CODE(0x11d0), .counters = 0xf, .access = OMR_LOAD },			\
	/* MEM_INST_RETIRED.LOCK_LOADS */					\
	{ CODE(0x21d0), .counters = 0xf, .access = OMR_LOAD },			\
	/* MEM_INST_RETIRED.SPLIT_LOADS */					\
	{ CODE(0x41d0), .counters = 0xf, .access = OMR_LOAD },			\
	/* MEM_INST_RETIRED.ALL_LOADS */					\
	{ CODE(0x81d0), .counters = 0xf, .access = OMR_LOAD },			\
	/* MEM_INST_RETIRED.STLB_MISS_STORES */					\
	{ CODE(0x12d0), .counters = 0xf, .access = OMR_STORE },			\
	/* MEM_INST_RETIRED.SPLIT_STORES */					\
	{ CODE(0x42d0), .counters = 0xf, .access = OMR_STORE },			\
	/* MEM_INST_RETIRED.ALL_STORES */					\
	{ CODE(0x82d0), .counters = 0xf, .access = OMR_STORE },			\
	/* MEM_LOAD_RETIRED.*, MEM_LOAD_L3_*, MEM_LOAD_MISC_RETIRED.* */	\
	{ NUMBERS(0xd1, 0xd4), .counters = 0xf, .access = OMR_LOAD }

static const struct pebs_constraint sunnycove_precise_constraints[] = {
	/* MEM_TRANS_RETIRED.LOAD_LATENCY_GT_* */
	{ CODE(0x01cd), .counters = ALL, .access = OMR_LOAD_LATENCY },
	RETIRED_ACCESS_CONSTRAINTS,
	{}
};

static const struct pebs_constraint goldencove_precise_constraints[] = {
	/* INST_RETIRED.* */
	{ NUMBER(0xc0), .counters = 0xfe },
	/* MEM_TRANS_RETIRED.LOAD_LATENCY_GT_* */
	{ CODE(0x01cd), .counters = 0xfe, .access = OMR_LOAD_LATENCY },
	/* MEM_TRANS_RETIRED.STORE_SAMPLE */
	{ CODE(0x02cd), .counters = 0x1, .access = OMR_STORE_LATENCY },
	RETIRED_ACCESS_CONSTRAINTS,
	{}
};

static const struct pebs_constraint lioncove_precise_constraints[] = {
	/* OCR.* */
	{ CODES(0x012a, 0x012b), .counters = 0x1 },
	/* MEM_TRANS_RETIRED.LOAD_LATENCY_GT_* */
	{ CODE(0x01cd), .counters = 0x3fc, .access = OMR_LOAD_LATENCY },
	/* MEM_TRANS_RETIRED.STORE_SAMPLE */
	{ CODE(0x02cd), .counters = 0x3, .access = OMR_STORE_LATENCY },
	{}
};

static const struct pebs_constraint panthercove_precise_constraints[] = {
	/* MEM_TRANS_RETIRED.LOAD_LATENCY_GT_* */
	{ CODE(0x01cd), .counters = 0xfc, .access = OMR_LOAD_LATENCY },
	/* MEM_TRANS_RETIRED.STORE_SAMPLE */
	{ CODE(0x02cd), .counters = 0x3, .access = OMR_STORE_LATENCY },
	{}
};

static const struct pebs_constraint gracemont_precise_constraints[] = {
	/* MEM_UOPS_RETIRED.LOAD_LATENCY* */
	{ CODE(0x05d0), .counters = 0x3, .access = OMR_LOAD_LATENCY },
	/* MEM_UOPS_RETIRED.STORE_LATENCY */
	{ CODE(0x06d0), .counters = ALL, .access = OMR_STORE_LATENCY },
	{}
};

static const struct pebs_constraint darkmont_precise_constraints[] = {
	/* MEM_UOPS_RETIRED.LOAD_LATENCY* */
	{ CODE(0x05d0), .counters = ALL, .access = OMR_LOAD_LATENCY },
	/* MEM_UOPS_RETIRED.STORE_LATENCY */
	{ CODE(0x06d0), .counters = ALL, .access = OMR_STORE_LATENCY },
	{}
};

static const struct pebs_fixed_event architectural_fixed[] = {
	{ .code = PEBS_CODE_INSTRUCTIONS, .number = 0 }, /* INST_RETIRED.ANY_P */
	{ .code = 0x003c, .number = 1 },		/* CPU_CLK_UNHALTED.THREAD_P */
	{}
};

static const struct pebs_fixed_event sunnycove_fixed[] = {
	{ .code = PEBS_CODE_INSTRUCTIONS, .number = 0 }, /* INST_RETIRED.ANY_P */
	{ .code = 0x01c0, .number = 0 },		/* Linux: the old INST_RETIRED.PREC_DIST */
	{ .code = 0x003c, .number = 1 },		/* CPU_CLK_UNHALTED.THREAD_P */
	{}
};

/* Counters 4 to 6 are used only where CPUID lists them: on small cores from Skymont on. */
static const struct pebs_fixed_event later_fixed[] = {
	{ .code = PEBS_CODE_INSTRUCTIONS, .number = 0 }, /* INST_RETIRED.ANY_P */
	{ .code = 0x003c, .number = 1 },		/* CPU_CLK_UNHALTED.THREAD_P */
	{ .code = 0x013c, .number = 2 },		/* CPU_CLK_UNHALTED.REF_TSC_P */
	{ .code = 0x0073, .number = 4 },		/* TOPDOWN_BAD_SPECULATION.ALL_P */
	{ .code = 0x019c, .number = 5 },		/* TOPDOWN_FE_BOUND.ALL_P */
	{ .code = 0x02c2, .number = 6 },		/* TOPDOWN_RETIRING.ALL_P */
	{}
};

const struct pebs_events pebs_unknown_events = {
	.constraints = no_constraints,
	.precise_constraints = no_constraints,
	.fixed = architectural_fixed,
	.pdist_period = 128,
};

/* Like Linux, we accept :ppp for any event here. Only fixed counter 0 really has pdist. */
const struct pebs_events pebs_sunnycove_events = {
	.loads = 0x01cd,			/* MEM_TRANS_RETIRED.LOAD_LATENCY_GT_* */
	.stores = 0x82d0,			/* MEM_INST_RETIRED.ALL_STORES */
	.constraints = sunnycove_constraints,
	.precise_constraints = sunnycove_precise_constraints,
	.fixed = sunnycove_fixed,
	.pdist = ALL | PEBS_FIXED_COUNTERS,
	.pdist_period = 1,
	.offcore_msr = OFFCORE_MSR,
	.nr_offcore = 2,
};

const struct pebs_events pebs_goldencove_events = {
	.loads = 0x01cd,			/* MEM_TRANS_RETIRED.LOAD_LATENCY_GT_* */
	.stores = 0x02cd,			/* MEM_TRANS_RETIRED.STORE_SAMPLE */
	.constraints = goldencove_constraints,
	.precise_constraints = goldencove_precise_constraints,
	.fixed = later_fixed,
	.pdist = 0x1 | PEBS_FIXED(0),
	.pdist_period = 128,
	.offcore_msr = OFFCORE_MSR,
	.nr_offcore = 2,
};

const struct pebs_events pebs_lioncove_events = {
	.loads = 0x01cd,			/* MEM_TRANS_RETIRED.LOAD_LATENCY_GT_* */
	.stores = 0x02cd,			/* MEM_TRANS_RETIRED.STORE_SAMPLE */
	.constraints = lioncove_constraints,
	.precise_constraints = lioncove_precise_constraints,
	.fixed = later_fixed,
	.pdist = 0x3 | PEBS_FIXED(0),		/* As Intel's list; Linux leaves counter 1 out. */
	.pdist_period = 128,
	.offcore_msr = OFFCORE_MSR,
	.nr_offcore = 2,
};

const struct pebs_events pebs_panthercove_events = {
	.loads = 0x01cd,			/* MEM_TRANS_RETIRED.LOAD_LATENCY_GT_* */
	.stores = 0x02cd,			/* MEM_TRANS_RETIRED.STORE_SAMPLE */
	.constraints = panthercove_constraints,
	.precise_constraints = panthercove_precise_constraints,
	.fixed = later_fixed,
	.pdist = 0x3 | PEBS_FIXED(0),		/* As Intel's list; Linux leaves counter 1 out. */
	.pdist_period = 128,
	.offcore_msr = OMR_MSR,
	.nr_offcore = 4,
};

const struct pebs_events pebs_gracemont_events = {
	.loads = 0x05d0,			/* MEM_UOPS_RETIRED.LOAD_LATENCY* */
	.stores = 0x06d0,			/* MEM_UOPS_RETIRED.STORE_LATENCY */
	.constraints = no_constraints,
	.precise_constraints = gracemont_precise_constraints,
	.fixed = later_fixed,
	.pdist = 0x1 | PEBS_FIXED(0),
	.pdist_period = 128,
	.offcore_msr = OFFCORE_MSR,
	.nr_offcore = 2,
};

const struct pebs_events pebs_crestmont_events = {
	.loads = 0x05d0,			/* MEM_UOPS_RETIRED.LOAD_LATENCY* */
	.stores = 0x06d0,			/* MEM_UOPS_RETIRED.STORE_LATENCY */
	.constraints = no_constraints,
	.precise_constraints = gracemont_precise_constraints,
	.fixed = later_fixed,
	.pdist = 0x3 | PEBS_FIXED(0),		/* As Linux; Intel's lists leave counter 1 out. */
	.pdist_period = 128,
	.offcore_msr = OFFCORE_MSR,
	.nr_offcore = 2,
};

const struct pebs_events pebs_darkmont_events = {
	.loads = 0x05d0,			/* MEM_UOPS_RETIRED.LOAD_LATENCY* */
	.stores = 0x06d0,			/* MEM_UOPS_RETIRED.STORE_LATENCY */
	.constraints = no_constraints,
	.precise_constraints = darkmont_precise_constraints,
	.fixed = later_fixed,
	.pdist = 0x3 | PEBS_FIXED(0),
	.pdist_period = 128,
	.offcore_msr = OFFCORE_MSR,
	.nr_offcore = 2,
};

const struct pebs_events pebs_arcticwolf_events = {
	.loads = 0x05d0,			/* Unlisted; Linux calls it mem-loads */
	.stores = 0x06d0,			/* Unlisted; Linux calls it mem-stores */
	.constraints = arcticwolf_constraints,
	.precise_constraints = darkmont_precise_constraints,
	.fixed = later_fixed,
	.pdist = 0x3 | PEBS_FIXED(0),
	.pdist_period = 128,
	.offcore_msr = OMR_MSR,
	.nr_offcore = 4,
};

#define LATENCY_BITS		0xffff
#define PANTHERCOVE_OMR_BITS	0x40ffffff0000ffff
#define ARCTICWOLF_OMR_BITS	0xc0ffffffffffffff

const struct pebs_extra_event pebs_no_extras[] = { {} };

/* An off-core or snoop event has a code for each register. One comment names them all. */
const struct pebs_extra_event pebs_sunnycove_extras[] = {
	/* OCR.* */
	{ .code = 0x01b7, .extra = PEBS_OFFCORE_0, .valid = 0x3fffffbfff },
	{ .code = 0x01bb, .extra = PEBS_OFFCORE_1, .valid = 0x3fffffbfff },
	/* MEM_TRANS_RETIRED.LOAD_LATENCY_GT_* */
	{ .code = 0x01cd, .extra = PEBS_LATENCY, .valid = LATENCY_BITS },
	/* FRONTEND_RETIRED.* */
	{ .code = 0x01c6, .extra = PEBS_FRONTEND, .valid = 0x7fff17 },
	{}
};

const struct pebs_extra_event pebs_goldencove_extras[] = {
	/* OCR.* */
	{ .code = 0x012a, .extra = PEBS_OFFCORE_0, .valid = 0x3fffffffff },
	{ .code = 0x012b, .extra = PEBS_OFFCORE_1, .valid = 0x3fffffffff },
	/* MEM_TRANS_RETIRED.LOAD_LATENCY_GT_* */
	{ .code = 0x01cd, .extra = PEBS_LATENCY, .valid = LATENCY_BITS },
	/* FRONTEND_RETIRED.* */
	{ .code = 0x01c6, .extra = PEBS_FRONTEND, .valid = 0x7fff1f },
	/* INT_MISC.UNKNOWN_BRANCH_CYCLES */
	{ .code = 0x40ad, .extra = PEBS_FRONTEND, .valid = 0x7 },
	/* UOPS_RETIRED.MS* */
	{ .code = 0x04c2, .extra = PEBS_FRONTEND, .valid = 0x8 },
	{}
};

#define REDWOODCOVE_EXTRAS(bits_40ad)						\
	/* MEM_TRANS_RETIRED.LOAD_LATENCY_GT_* */				\
	{ .code = 0x01cd, .extra = PEBS_LATENCY, .valid = LATENCY_BITS },	\
	/* FRONTEND_RETIRED.MISP_ANT */						\
	{ .code = 0x02c6, .extra = PEBS_FRONTEND, .valid = 0x9 },		\
	/* The rest of FRONTEND_RETIRED.* */					\
	{ .code = 0x03c6, .extra = PEBS_FRONTEND, .valid = 0x7fff1f },		\
	/* INT_MISC.UNKNOWN_BRANCH_CYCLES and others */				\
	{ .code = 0x40ad, .extra = PEBS_FRONTEND, .valid = bits_40ad },		\
	/* UOPS_RETIRED.MS* */							\
	{ .code = 0x04c2, .extra = PEBS_FRONTEND, .valid = 0x8 }

const struct pebs_extra_event pebs_redwoodcove_extras[] = {
	/* OCR.* */
	{ .code = 0x012a, .extra = PEBS_OFFCORE_0, .valid = 0x3fffffffff },
	{ .code = 0x012b, .extra = PEBS_OFFCORE_1, .valid = 0x3fffffffff },
	REDWOODCOVE_EXTRAS(0x7),
	{}
};

const struct pebs_extra_event pebs_lioncove_extras[] = {
	/* OCR.* */
	{ .code = 0x012a, .extra = PEBS_OFFCORE_0, .valid = 0xfffffffffff },
	{ .code = 0x012b, .extra = PEBS_OFFCORE_1, .valid = 0xfffffffffff },
	REDWOODCOVE_EXTRAS(0xf),
	{}
};

const struct pebs_extra_event pebs_panthercove_extras[] = {
	/* OMR.* */
	{ .code = 0x012a, .extra = PEBS_OFFCORE_0, .valid = PANTHERCOVE_OMR_BITS },
	{ .code = 0x022a, .extra = PEBS_OFFCORE_1, .valid = PANTHERCOVE_OMR_BITS },
	{ .code = 0x042a, .extra = PEBS_OFFCORE_2, .valid = PANTHERCOVE_OMR_BITS },
	{ .code = 0x082a, .extra = PEBS_OFFCORE_3, .valid = PANTHERCOVE_OMR_BITS },
	/* Unlisted; Linux gives it the OMR registers too */
	{ .code = 0x014f, .extra = PEBS_OFFCORE_0, .valid = PANTHERCOVE_OMR_BITS },
	{ .code = 0x024f, .extra = PEBS_OFFCORE_1, .valid = PANTHERCOVE_OMR_BITS },
	{ .code = 0x044f, .extra = PEBS_OFFCORE_2, .valid = PANTHERCOVE_OMR_BITS },
	{ .code = 0x084f, .extra = PEBS_OFFCORE_3, .valid = PANTHERCOVE_OMR_BITS },
	/* MEM_LOAD_L2_MISS_RETIRED.* */
	{ .code = 0x01d6, .extra = PEBS_OFFCORE_0, .valid = PANTHERCOVE_OMR_BITS },
	{ .code = 0x02d6, .extra = PEBS_OFFCORE_1, .valid = PANTHERCOVE_OMR_BITS },
	{ .code = 0x04d6, .extra = PEBS_OFFCORE_2, .valid = PANTHERCOVE_OMR_BITS },
	{ .code = 0x08d6, .extra = PEBS_OFFCORE_3, .valid = PANTHERCOVE_OMR_BITS },
	REDWOODCOVE_EXTRAS(0xf),
	{}
};

const struct pebs_extra_event pebs_gracemont_extras[] = {
	/* OCR.* */
	{ .code = 0x01b7, .extra = PEBS_OFFCORE_0, .valid = 0x8003f03fffffffff },
	{ .code = 0x02b7, .extra = PEBS_OFFCORE_1, .valid = 0x0003f03fffffffff },
	/* MEM_UOPS_RETIRED.LOAD_LATENCY* */
	{ .code = 0x05d0, .extra = PEBS_LATENCY, .valid = LATENCY_BITS },
	{}
};

const struct pebs_extra_event pebs_crestmont_extras[] = {
	/* OCR.* */
	{ .code = 0x01b7, .extra = PEBS_OFFCORE_0, .valid = 0x800ff3ffffffffff },
	{ .code = 0x02b7, .extra = PEBS_OFFCORE_1, .valid = 0x000ff3ffffffffff },
	/* MEM_UOPS_RETIRED.LOAD_LATENCY* */
	{ .code = 0x05d0, .extra = PEBS_LATENCY, .valid = LATENCY_BITS },
	/* Unlisted; Linux calls the register's value snoop_rsp */
	{ .code = 0x0127, .extra = PEBS_SNOOP_0, .valid = U64_MAX },
	{ .code = 0x0227, .extra = PEBS_SNOOP_1, .valid = U64_MAX },
	{}
};

const struct pebs_extra_event pebs_arcticwolf_extras[] = {
	/* Unlisted; Linux calls it OMR.* */
	{ .code = 0x01b7, .extra = PEBS_OFFCORE_0, .valid = ARCTICWOLF_OMR_BITS },
	{ .code = 0x02b7, .extra = PEBS_OFFCORE_1, .valid = ARCTICWOLF_OMR_BITS },
	{ .code = 0x04b7, .extra = PEBS_OFFCORE_2, .valid = ARCTICWOLF_OMR_BITS },
	{ .code = 0x08b7, .extra = PEBS_OFFCORE_3, .valid = ARCTICWOLF_OMR_BITS },
	/* Unlisted; Linux calls it mem-loads */
	{ .code = 0x05d0, .extra = PEBS_LATENCY, .valid = LATENCY_BITS },
	/* Unlisted; Linux calls the register's value snoop_rsp */
	{ .code = 0x0127, .extra = PEBS_SNOOP_0, .valid = U64_MAX },
	{ .code = 0x0227, .extra = PEBS_SNOOP_1, .valid = U64_MAX },
	{}
};
