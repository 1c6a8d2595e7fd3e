// SPDX-License-Identifier: GPL-2.0
/* Names for perf's data_src, with the levels and regions that perf cannot name. */
#include <stdio.h>
#include <stdlib.h>

#include "lib/data_src.h"

#define MEM(field, value)	PERF_MEM_S(field, value)

#define LVLNUM_MASK		0x0f
#define LVLNUM_UNCACHED		0x08	/* no name in older headers */
#define REGION_MASK		0x1f

const char *const op_names[] = { [OP_LOAD] = "load", [OP_STORE] = "store", NULL };

enum level {
	L0, L1, FILL_BUFFER, L2, L2_MISS_BUFFER,
	/* From here on, a level can be local or remote. */
	L3, L4, ANY_CACHE, MEMORY_SIDE_CACHE, RAM, PMEM, CXL, MMIO,
	/* These are neither. */
	IO, UNCACHED, UNKNOWN,
};

static const struct {
	const char *name;
	u8 number;		/* in mem_lvl_num */
	u64 old_bits;		/* in mem_lvl */
} levels[] = {
	[L0]		    = { "L0", PERF_MEM_LVLNUM_L0, 0 },
	[L1]		    = { "L1", PERF_MEM_LVLNUM_L1, MEM(LVL, L1) },
	[FILL_BUFFER]	    = { "L1 fill buffer", PERF_MEM_LVLNUM_LFB, MEM(LVL, LFB) },
	[L2]		    = { "L2", PERF_MEM_LVLNUM_L2, MEM(LVL, L2) },
	[L2_MISS_BUFFER]    = { "L2 miss buffer", PERF_MEM_LVLNUM_L2_MHB, 0 },
	[L3]		    = { "L3", PERF_MEM_LVLNUM_L3, MEM(LVL, L3) },
	[L4]		    = { "L4", PERF_MEM_LVLNUM_L4, 0 },
	[ANY_CACHE]	    = { "cache", PERF_MEM_LVLNUM_ANY_CACHE,
				MEM(LVL, REM_CCE1) | MEM(LVL, REM_CCE2) },
	[MEMORY_SIDE_CACHE] = { "memory-side cache", PERF_MEM_LVLNUM_MSC, 0 },
	[RAM]		    = { "RAM", PERF_MEM_LVLNUM_RAM,
				MEM(LVL, LOC_RAM) | MEM(LVL, REM_RAM1) | MEM(LVL, REM_RAM2) },
	[PMEM]		    = { "persistent memory", PERF_MEM_LVLNUM_PMEM, 0 },
	[CXL]		    = { "CXL", PERF_MEM_LVLNUM_CXL, 0 },
	[MMIO]		    = { "MMIO", 0, 0 },
	[IO]		    = { "I/O", PERF_MEM_LVLNUM_IO, MEM(LVL, IO) },
	[UNCACHED]	    = { "uncached", LVLNUM_UNCACHED, MEM(LVL, UNC) },
	[UNKNOWN]	    = { "unknown", 0, 0 },
};

static const char *const regions[REGION_MASK + 1] = {
	[PERF_MEM_REGION_L_SHARE]	= "own agent, shared",
	[PERF_MEM_REGION_L_NON_SHARE]	= "own agent, non-shared",
	[PERF_MEM_REGION_O_IO]		= "other agent, I/O",
	[PERF_MEM_REGION_O_SHARE]	= "other agent, shared",
	[PERF_MEM_REGION_O_NON_SHARE]	= "other agent, non-shared",
	[PERF_MEM_REGION_MEM0]		= "region 0",
	[PERF_MEM_REGION_MEM1]		= "region 1",
	[PERF_MEM_REGION_MEM2]		= "region 2",
	[PERF_MEM_REGION_MEM3]		= "region 3",
	[PERF_MEM_REGION_MEM4]		= "region 4",
	[PERF_MEM_REGION_MEM5]		= "region 5",
	[PERF_MEM_REGION_MEM6]		= "region 6",
	[PERF_MEM_REGION_MEM7]		= "region 7",
};

static enum level level_of(u64 data_src, unsigned int region)
{
	unsigned int number = data_src >> PERF_MEM_LVLNUM_SHIFT & LVLNUM_MASK;

	/* Linux gives MMIO the number of RAM, and one kind of remote RAM that of L3. */
	if (region == PERF_MEM_REGION_MMIO)
		return MMIO;
	if (number == PERF_MEM_LVLNUM_L3 && data_src & levels[RAM].old_bits)
		return RAM;

	for (enum level level = L0; number && level < UNKNOWN; level++)
		if (number == levels[level].number)
			return level;
	for (enum level level = L0; level < UNKNOWN; level++)
		if (data_src & levels[level].old_bits)
			return level;
	return UNKNOWN;
}

struct source source_of(u64 data_src)
{
	const u64 remote = MEM(REMOTE, REMOTE) | MEM(LVL, REM_RAM1) | MEM(LVL, REM_RAM2) |
			   MEM(LVL, REM_CCE1) | MEM(LVL, REM_CCE2);
	unsigned int region = data_src >> PERF_MEM_REGION_SHIFT & REGION_MASK;

	return (struct source) {
		.level = level_of(data_src, region),
		.missed = data_src & MEM(LVL, MISS),
		.remote = data_src & remote,
		.region = regions[region] ? region : 0,
		.hitm = data_src & MEM(SNOOP, HITM),
	};
}

bool source_is_known(struct source source)
{
	return source.level != UNKNOWN;
}

const char *source_level(struct source source)
{
	return levels[source.level].name;
}

const char *source_region(struct source source)
{
	return regions[source.region];
}

char *source_name(struct source source)
{
	bool local = source.level >= L3 && source.level < IO && !source.missed;
	const char *region = source_region(source);

	return format("%s%s%s%s%s%s%s", source.remote ? "remote " : local ? "local " : "",
		      source_level(source), source.missed ? " miss" : "",
		      region ? " (" : "", region ?: "", region ? ")" : "",
		      source.hitm ? " HITM" : "");
}

char *describe_data_src(u64 data_src)
{
	static const struct {
		u64 bit;
		const char *text;
	} details[] = {
		{ MEM(SNOOP, NONE), "no snoop" },
		{ MEM(SNOOP, MISS), "snoop miss" },
		{ MEM(SNOOP, HIT), "snoop hit" },
		{ MEM(SNOOPX, FWD), "forwarded" },
		{ MEM(TLB, HIT), "TLB hit" },
		{ MEM(TLB, MISS), "TLB miss" },
		{ MEM(LOCK, LOCKED), "locked" },
		{ MEM(BLK, DATA), "blocked on data" },
		{ MEM(BLK, ADDR), "blocked on address" },
	};
	char *text = source_name(source_of(data_src));

	for (size_t i = 0; i < ARRAY_SIZE(details); i++) {
		char *shorter = text;

		if (!(data_src & details[i].bit))
			continue;
		text = format("%s, %s", shorter, details[i].text);
		free(shorter);
	}
	return text;
}
