// SPDX-License-Identifier: GPL-2.0
/* The OMR byte, and the fields around the source code that all cores share. */
#include "omr.h"

#define MEM(field, value)	PERF_MEM_S(field, value)

#define OMR_SOURCE_MASK		0x0f
#define OMR_REMOTE		0x10
#define OMR_HITM		0x20
#define OMR_SNOOP		0x40
#define OMR_PROMOTED		0x80

/* These three snoop bits index a table. */
#define SNOOP_INDEX(byte)	((byte) / OMR_HITM)
#define NR_SNOOP_INDEXES	8

/* A store event without a latency sets only this bit of its word. */
#define STORE_HIT_L1		0x01

/* What the snoop bits mean depends on who answered. */
enum snoop_rule {
	NOT_SNOOPED,
	SHARED_CACHE,
	PEER_CACHE,
};

static const u64 snoop_results[][NR_SNOOP_INDEXES] = {
	[NOT_SNOOPED] = { [0 ... NR_SNOOP_INDEXES - 1] = MEM(SNOOP, NONE) },
	/* "Snoop" and "promoted" form one two-bit answer, which HITM overrides. */
	[SHARED_CACHE] = {
		[SNOOP_INDEX(0)]				   = MEM(SNOOP, NA),
		[SNOOP_INDEX(OMR_SNOOP)]			   = MEM(SNOOP, MISS),
		[SNOOP_INDEX(OMR_PROMOTED)]			   = MEM(SNOOP, HIT),
		[SNOOP_INDEX(OMR_PROMOTED | OMR_SNOOP)]		   = MEM(SNOOP, NONE),
		[SNOOP_INDEX(OMR_HITM)]				   = MEM(SNOOP, HITM),
		[SNOOP_INDEX(OMR_HITM | OMR_SNOOP)]		   = MEM(SNOOP, HITM),
		[SNOOP_INDEX(OMR_HITM | OMR_PROMOTED)]		   = MEM(SNOOP, HITM),
		[SNOOP_INDEX(OMR_HITM | OMR_PROMOTED | OMR_SNOOP)] = MEM(SNOOP, HITM),
	},
	/* "Snoop" says that the line was forwarded; "promoted" changes nothing. */
	[PEER_CACHE] = {
		[SNOOP_INDEX(0)]			= MEM(SNOOP, HIT),
		[SNOOP_INDEX(OMR_PROMOTED)]		= MEM(SNOOP, HIT),
		[SNOOP_INDEX(OMR_SNOOP)]		= MEM(SNOOP, HIT) | MEM(SNOOPX, FWD),
		[SNOOP_INDEX(OMR_PROMOTED | OMR_SNOOP)]	= MEM(SNOOP, HIT) | MEM(SNOOPX, FWD),
		[SNOOP_INDEX(OMR_HITM)]			= MEM(SNOOP, HITM),
		[SNOOP_INDEX(OMR_HITM | OMR_PROMOTED)]	= MEM(SNOOP, HITM),
		[SNOOP_INDEX(OMR_HITM | OMR_SNOOP)]	= MEM(SNOOP, HITM) | MEM(SNOOPX, FWD),
		[SNOOP_INDEX(OMR_HITM | OMR_PROMOTED | OMR_SNOOP)] =
			MEM(SNOOP, HITM) | MEM(SNOOPX, FWD),
	},
};

struct omr_source {
	u64 place;
	u64 distance[2];	/* added by the remote bit's value */
	enum snoop_rule snoop;
};

#define LOAD_HIT	(MEM(OP, LOAD) | MEM(LVL, HIT))
#define FAR		MEM(REMOTE, REMOTE)

#define OTHER(bits)	{ .place = (bits), .distance = { 0, FAR }, .snoop = NOT_SNOOPED }

#define CACHE(region, rule) {								\
	.place = LOAD_HIT | MEM(LVL, L3) | MEM(LVLNUM, L3) | MEM(REGION, region),	\
	.distance = { 0, FAR | MEM(LVL, REM_CCE1) },					\
	.snoop = (rule),								\
}

#define MEMORY(region) {							\
	.place = LOAD_HIT | MEM(LVLNUM, RAM) | MEM(REGION, region),		\
	.distance = { MEM(LVL, LOC_RAM), FAR | MEM(LVL, REM_RAM1) },		\
	.snoop = NOT_SNOOPED,							\
}

static const struct omr_source omr_sources[OMR_SOURCE_MASK + 1] = {
	[0x0] = OTHER(MEM(OP, LOAD) | MEM(LVL, NA) | MEM(LVLNUM, NA) | MEM(SNOOP, NA)),
	[0x1] = OTHER(0),	/* reserved */
	[0x2] = CACHE(L_SHARE, SHARED_CACHE),
	[0x3] = CACHE(L_NON_SHARE, PEER_CACHE),
	[0x4] = CACHE(O_IO, PEER_CACHE),
	[0x5] = CACHE(O_SHARE, PEER_CACHE),
	[0x6] = CACHE(O_NON_SHARE, PEER_CACHE),
	[0x7] = OTHER(LOAD_HIT | MEM(LVLNUM, RAM) | MEM(REGION, MMIO)),
	[0x8] = MEMORY(MEM0),
	[0x9] = MEMORY(MEM1),
	[0xa] = MEMORY(MEM2),
	[0xb] = MEMORY(MEM3),
	[0xc] = MEMORY(MEM4),
	[0xd] = MEMORY(MEM5),
	[0xe] = MEMORY(MEM6),
	[0xf] = MEMORY(MEM7),
};

u64 parse_omr_data_source(u8 byte)
{
	const struct omr_source *source = &omr_sources[byte & OMR_SOURCE_MASK];

	return source->place | source->distance[!!(byte & OMR_REMOTE)] |
	       snoop_results[source->snoop][SNOOP_INDEX(byte)];
}

static u64 decode_source(const struct omr_core *core, const struct omr_layout *layout, u64 word)
{
	unsigned int code = word & layout->source;

	if (word & layout->l2_miss)
		return parse_omr_data_source(word);
	if (code < core->nr_sources && core->sources[code])
		return core->sources[code];
	return MEM(LVLNUM, NA) | MEM(SNOOP, NA);
}

/* Decodes all but the operation, which follows from the event and not from the word. */
static u64 decode_latency_word(const struct omr_core *core, const struct omr_layout *layout,
			       u64 word)
{
	u64 value = decode_source(core, layout, word) & ~MEM(OP, LOAD);
	u64 blocks = (word & layout->data_block ? MEM(BLK, DATA) : 0) |
		     (word & layout->address_block ? MEM(BLK, ADDR) : 0);

	value |= MEM(TLB, L2);
	value |= word & layout->stlb_miss ? MEM(TLB, MISS) : MEM(TLB, HIT) | MEM(TLB, L1);
	value |= word & layout->locked ? MEM(LOCK, LOCKED) : 0;
	return value | (blocks ?: MEM(BLK, NA));
}

u64 omr_decode(const struct omr_core *core, enum omr_access access, u64 word)
{
	/* The kernel's PERF_MEM_NA would not do, since in 6.1 it lacks the level number. */
	const u64 unknown = MEM(LVLNUM, NA) | MEM(SNOOP, NA) | MEM(LOCK, NA) | MEM(TLB, NA);

	switch (access) {
	case OMR_LOAD_LATENCY:
		return MEM(OP, LOAD) | decode_latency_word(core, &core->load, word);
	case OMR_LOAD:
		return MEM(OP, LOAD) | MEM(LVL, NA) | unknown;
	case OMR_STORE_LATENCY:
	case OMR_STORE:
		if (access == OMR_STORE_LATENCY && core->store.source)
			return MEM(OP, STORE) | decode_latency_word(core, &core->store, word);
		return MEM(OP, STORE) | MEM(LVL, L1) | unknown |
		       (word & STORE_HIT_L1 ? MEM(LVL, HIT) : MEM(LVL, MISS));
	default:
		return MEM(OP, NA) | MEM(LVL, NA) | unknown;
	}
}
