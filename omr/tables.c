// SPDX-License-Identifier: GPL-2.0
/*
 * Each core's source codes and word layout.
 *
 * perf has two encodings of the level, the old mem_lvl bits and mem_lvl_num.
 * "perf c2c" reads only the first, and some levels exist only in the second,
 * so a row names both.
 */
#include "omr.h"

#define MEM(field, value)	PERF_MEM_S(field, value)

#define HIT_AT(level)	(MEM(LVL, HIT) | MEM(LVLNUM, level))
#define CACHE(level)	(HIT_AT(level) | (u64)PERF_MEM_LVL_##level << PERF_MEM_LVL_SHIFT)
#define LOCAL_RAM	(HIT_AT(RAM) | MEM(LVL, LOC_RAM))
#define FAR(level)	(HIT_AT(level) | MEM(REMOTE, REMOTE))
#define BEYOND_L3	(MEM(LVL, MISS) | MEM(LVLNUM, L3))
#define UNCACHED(kind)	(HIT_AT(NA) | MEM(LVL, kind) | NO_SNOOP)
#define NOT_A_CACHE	(MEM(LVL, NA) | MEM(LVLNUM, NA) | MEM(SNOOP, NA))

#define NO_SNOOP	MEM(SNOOP, NONE)
#define SNOOP_MISS	MEM(SNOOP, MISS)
#define SNOOP_HIT	MEM(SNOOP, HIT)
#define SNOOP_HITM	MEM(SNOOP, HITM)
#define SNOOP_FWD	MEM(SNOOPX, FWD)

/* These codes mean the same on every core with a four-bit source. */
#define COMMON_SOURCES					\
	[0x0] = BEYOND_L3 | MEM(SNOOP, NA),		\
	[0x1] = CACHE(L1) | NO_SNOOP,			\
	[0x2] = CACHE(LFB) | NO_SNOOP,			\
	[0x3] = CACHE(L2) | NO_SNOOP,			\
	[0x4] = CACHE(L3) | NO_SNOOP,			\
	[0xe] = UNCACHED(IO),				\
	[0xf] = UNCACHED(UNC)

/* Sunny Cove to Redwood Cove. Clients and servers differ in what codes 8 and 9 are. */
#define COVE_SOURCES					\
	[0x5] = CACHE(L3) | SNOOP_MISS,			\
	[0x6] = CACHE(L3) | SNOOP_HIT,			\
	[0x7] = CACHE(L3) | SNOOP_HITM,			\
	[0xa] = LOCAL_RAM | SNOOP_HIT,			\
	[0xb] = FAR(RAM) | NO_SNOOP,			\
	[0xc] = FAR(ANY_CACHE) | SNOOP_FWD,		\
	[0xd] = FAR(ANY_CACHE) | SNOOP_HITM

static const u64 client_sources[] = {
	COMMON_SOURCES,
	COVE_SOURCES,
	[0x8] = HIT_AT(L4) | SNOOP_HIT,
	[0x9] = FAR(L4) | SNOOP_HIT,
};

static const u64 server_sources[] = {
	COMMON_SOURCES,
	COVE_SOURCES,
	[0x8] = HIT_AT(PMEM) | SNOOP_HIT,
	[0x9] = FAR(PMEM) | SNOOP_HIT,
};

static const u64 gracemont_sources[] = {
	COMMON_SOURCES,
	[0x5] = CACHE(L3) | SNOOP_HIT,
	[0x6] = CACHE(L3) | SNOOP_HITM,
	[0x7] = CACHE(L3) | SNOOP_HITM,
	[0x8] = CACHE(L3) | SNOOP_FWD,
	[0x9] = FAR(L3) | MEM(LVL, REM_CCE1) | SNOOP_HITM,
	[0xa] = LOCAL_RAM | SNOOP_HIT,
	[0xb] = FAR(L3) | MEM(LVL, REM_RAM1) | SNOOP_HIT,
	[0xc] = LOCAL_RAM | NO_SNOOP | SNOOP_MISS,
	[0xd] = FAR(RAM) | MEM(LVL, REM_RAM1) | NO_SNOOP | SNOOP_MISS,
};

static const u64 crestmont_sources[] = {
	COMMON_SOURCES,
	[0x5] = CACHE(L3) | SNOOP_MISS,
	[0x6] = CACHE(L3) | SNOOP_HIT,
	[0x7] = CACHE(L3) | SNOOP_FWD,
	[0x8] = CACHE(L3) | SNOOP_HITM,
	[0x9] = FAR(L3) | MEM(LVL, REM_CCE1) | SNOOP_HITM,
	[0xa] = LOCAL_RAM | NO_SNOOP,
	[0xb] = FAR(RAM) | NO_SNOOP,
	[0xc] = FAR(RAM) | SNOOP_FWD,
	[0xd] = FAR(RAM) | SNOOP_HITM,
};

static const u64 lioncove_sources[] = {
	[0x00] = BEYOND_L3 | MEM(SNOOP, NA),
	[0x01] = CACHE(L1) | NO_SNOOP,
	[0x02] = CACHE(L1) | NO_SNOOP,
	[0x03] = CACHE(LFB) | NO_SNOOP,
	[0x05] = CACHE(L2) | NO_SNOOP,
	[0x06] = HIT_AT(L2_MHB) | NO_SNOOP,
	[0x08] = CACHE(L3) | NO_SNOOP,
	[0x0c] = CACHE(L3) | SNOOP_FWD,
	[0x0d] = CACHE(L3) | SNOOP_HITM,
	[0x0f] = BEYOND_L3 | MEM(LVL, L3) | SNOOP_HITM,
	[0x10] = HIT_AT(MSC) | NO_SNOOP,
	[0x11] = LOCAL_RAM | NO_SNOOP,
};

/* The cores with OMR use their own table only for accesses that did not miss L2. */
static const u64 panthercove_sources[] = {
	[0x0] = NOT_A_CACHE,
	[0x1] = HIT_AT(L0) | NO_SNOOP,
	[0x2] = CACHE(L1) | NO_SNOOP,
	[0x3] = CACHE(LFB) | NO_SNOOP,
	[0x4] = CACHE(L2) | NO_SNOOP,
	[0x7] = CACHE(L2) | SNOOP_HIT,
	[0x8] = CACHE(L2) | SNOOP_HITM,
	[0x9] = CACHE(L2) | NO_SNOOP,	/* a promoted prefetch */
	[0xa] = CACHE(L2) | NO_SNOOP,	/* another core's promoted prefetch */
	[0xf] = UNCACHED(UNC),
};

static const u64 arcticwolf_sources[] = {
	[0x0] = NOT_A_CACHE,
	[0x1] = CACHE(L1) | NO_SNOOP,
	[0x2] = CACHE(LFB) | NO_SNOOP,	/* the write-combining buffer */
	[0x3] = CACHE(L2) | NO_SNOOP,
	[0x4] = CACHE(L2) | SNOOP_HIT,
	[0x5] = CACHE(L2) | SNOOP_HITM,
	[0x6] = UNCACHED(UNC),
};

#define COVE_WORD	.source = 0x0f, .stlb_miss = 0x10, .locked = 0x20
#define COVE_BLOCKS	.data_block = 0x40, .address_block = 0x80

#define GRACEMONT_WORD	.source = 0x0f, .locked = 0x10, .stlb_miss = 0x20, .data_block = 0x40

/* Crestmont's source has a fifth bit, which Linux ignores. */
#define CRESTMONT_WORD	.source = 0x0f, .locked = 0x20, .stlb_miss = 0x40, .data_block = 0x80

#define LIONCOVE_WORD	.source = 0xff, .stlb_miss = 0x400, .locked = 0x800,	\
			.data_block = 0x1000, .address_block = 0x2000

#define OMR_WORD	.source = 0x0f, .l2_miss = 0x100, .stlb_miss = 0x800,	\
			.locked = 0x1000, .data_block = 0x2000, .address_block = 0x4000

#define SOURCES(table)	.sources = (table), .nr_sources = sizeof(table) / sizeof(u64)

const struct omr_core omr_sunnycove = {
	.name = "sunnycove",
	SOURCES(client_sources),
	.load = { COVE_WORD },
};

const struct omr_core omr_sunnycove_server = {
	.name = "sunnycove-server",
	SOURCES(server_sources),
	.load = { COVE_WORD },
};

const struct omr_core omr_goldencove = {
	.name = "goldencove",
	SOURCES(client_sources),
	.load = { COVE_WORD, COVE_BLOCKS },
	.store = { COVE_WORD },
};

const struct omr_core omr_goldencove_server = {
	.name = "goldencove-server",
	SOURCES(server_sources),
	.load = { COVE_WORD, COVE_BLOCKS },
	.store = { COVE_WORD },
};

const struct omr_core omr_gracemont = {
	.name = "gracemont",
	SOURCES(gracemont_sources),
	.load = { GRACEMONT_WORD },
	.store = { GRACEMONT_WORD },
};

const struct omr_core omr_crestmont = {
	.name = "crestmont",
	SOURCES(crestmont_sources),
	.load = { CRESTMONT_WORD },
	.store = { CRESTMONT_WORD },
};

const struct omr_core omr_lioncove = {
	.name = "lioncove",
	SOURCES(lioncove_sources),
	.load = { LIONCOVE_WORD },
	.store = { LIONCOVE_WORD },
};

const struct omr_core omr_panthercove = {
	.name = "panthercove",
	SOURCES(panthercove_sources),
	.load = { OMR_WORD },
	.store = { OMR_WORD },
};

const struct omr_core omr_arcticwolf = {
	.name = "arcticwolf",
	SOURCES(arcticwolf_sources),
	.load = { OMR_WORD },
	.store = { OMR_WORD },
};

const struct omr_core *const omr_cores[] = {
	&omr_sunnycove,
	&omr_sunnycove_server,
	&omr_goldencove,
	&omr_goldencove_server,
	&omr_gracemont,
	&omr_crestmont,
	&omr_lioncove,
	&omr_panthercove,
	&omr_arcticwolf,
	NULL
};
