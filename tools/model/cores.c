// SPDX-License-Identifier: GPL-2.0
/* What each kind of core can count, and where. The facts are those of Linux 7.3's driver. */
#include "qemu/osdep.h"
#include "products.h"

#define CODE(code, mask)	{ .first = (code), .counters = (mask) }
#define CODES(low, high, mask)	{ .first = (low), .last = (high), .counters = (mask) }
#define EVENT(event, mask)	{ .first = (event), .counters = (mask), .with_umask = true }
#define PRECISE(event, mask)	\
	{ .first = (event), .counters = (mask), .with_umask = true, .precise_only = true }

static const struct constraint sunny_cove_constraints[] = {
	EVENT(0x04a3, 0xff), EVENT(0x10a3, 0xff), EVENT(0x14a3, 0xff), CODE(0xa3, 0xf),
	CODES(0x03, 0x0a, 0xf), CODES(0x1f, 0x28, 0xf), CODE(0x32, 0xf), CODES(0x48, 0x56, 0xf),
	CODES(0x60, 0x8b, 0xf), CODES(0xa8, 0xb0, 0xf), CODES(0xb7, 0xbd, 0xf),
	CODES(0xd0, 0xe6, 0xf), CODES(0xef, 0xf4, 0xf),
	{}
};

static const struct constraint golden_cove_constraints[] = {
	{ .first = 0xc0, .counters = 0xfe, .precise_only = true },
	CODE(0x2e, 0xff), CODE(0x3c, 0xff), CODES(0x01, 0x8f, 0xf),
	EVENT(0x01a3, 0xf), EVENT(0x02a3, 0xf), EVENT(0x05a3, 0xf), EVENT(0x06a3, 0xf),
	EVENT(0x08a3, 0xf), EVENT(0x0ca3, 0xf), EVENT(0x04a4, 0x1), EVENT(0x08a4, 0x1),
	EVENT(0x01cd, 0xfe), EVENT(0x02cd, 0x1), CODE(0xce, 0x1), CODES(0xd0, 0xdf, 0xf),
	{}
};

static const struct constraint lion_cove_constraints[] = {
	PRECISE(0x012a, 0x1), PRECISE(0x012b, 0x1),
	CODE(0x20, 0xf), EVENT(0x0148, 0x4), EVENT(0x0175, 0x4), EVENT(0x08a3, 0x4),
	EVENT(0x0ca3, 0x4), EVENT(0x04a4, 0x1), EVENT(0x08a4, 0x1), EVENT(0x10a4, 0x8),
	EVENT(0x01b1, 0x8), EVENT(0x01cd, 0x3fc), EVENT(0x02cd, 0x3), EVENT(0x87d0, 0x3ff),
	CODES(0xd0, 0xdf, 0xf),
	{}
};

static const struct constraint panther_cove_constraints[] = {
	CODE(0x20, 0xf), EVENT(0x0446, 0xf), EVENT(0x0846, 0xf), EVENT(0x0847, 0xf),
	EVENT(0x0148, 0xf), EVENT(0x0275, 0xf), EVENT(0x0176, 0xf), CODE(0x79, 0xf),
	EVENT(0x04a4, 0x1), EVENT(0x08a4, 0x1), EVENT(0x01b1, 0x8), EVENT(0x01b2, 0xf),
	EVENT(0x02b2, 0xf), EVENT(0x01cd, 0xfc), EVENT(0x02cd, 0x3), CODE(0xce, 0x1),
	CODES(0xd0, 0xd1, 0xf), CODE(0xd4, 0xf), CODE(0xd6, 0xf), CODE(0xdf, 0xf),
	{}
};

static const struct constraint gracemont_constraints[] = { PRECISE(0x05d0, 0x3), {} };
static const struct constraint darkmont_constraints[] = { {} };

static const struct constraint arctic_wolf_constraints[] = {
	EVENT(0x01b7, 0x1), EVENT(0x02b7, 0x2), EVENT(0x04b7, 0x4), EVENT(0x08b7, 0x8),
	EVENT(0x0175, 0x1), EVENT(0x0275, 0x2), EVENT(0x21d3, 0x1), EVENT(0x22d3, 0x1),
	{}
};

static const struct extra_use sunny_cove_extras[] = {
	{ 0x01cd, EXTRA_LOAD_LATENCY }, { 0x01b7, EXTRA_OFFCORE_0 }, { 0x01bb, EXTRA_OFFCORE_1 },
	{ 0x01c6, EXTRA_FRONT_END },
	{}
};

static const struct extra_use golden_cove_extras[] = {
	{ 0x01cd, EXTRA_LOAD_LATENCY }, { 0x012a, EXTRA_OFFCORE_0 }, { 0x012b, EXTRA_OFFCORE_1 },
	{ 0x01c6, EXTRA_FRONT_END }, { 0x40ad, EXTRA_FRONT_END }, { 0x04c2, EXTRA_FRONT_END },
	{}
};

static const struct extra_use redwood_cove_extras[] = {
	{ 0x01cd, EXTRA_LOAD_LATENCY }, { 0x012a, EXTRA_OFFCORE_0 }, { 0x012b, EXTRA_OFFCORE_1 },
	{ 0x02c6, EXTRA_FRONT_END }, { 0x03c6, EXTRA_FRONT_END }, { 0x40ad, EXTRA_FRONT_END },
	{ 0x04c2, EXTRA_FRONT_END },
	{}
};

static const struct extra_use panther_cove_extras[] = {
	{ 0x012a, EXTRA_OMR_0 }, { 0x014f, EXTRA_OMR_0 }, { 0x01d6, EXTRA_OMR_0 },
	{ 0x022a, EXTRA_OMR_1 }, { 0x024f, EXTRA_OMR_1 }, { 0x02d6, EXTRA_OMR_1 },
	{ 0x042a, EXTRA_OMR_2 }, { 0x044f, EXTRA_OMR_2 }, { 0x04d6, EXTRA_OMR_2 },
	{ 0x082a, EXTRA_OMR_3 }, { 0x084f, EXTRA_OMR_3 }, { 0x08d6, EXTRA_OMR_3 },
	{ 0x02c6, EXTRA_FRONT_END }, { 0x03c6, EXTRA_FRONT_END }, { 0x40ad, EXTRA_FRONT_END },
	{ 0x04c2, EXTRA_FRONT_END }, { 0x01cd, EXTRA_LOAD_LATENCY },
	{}
};

static const struct extra_use gracemont_extras[] = {
	{ 0x05d0, EXTRA_LOAD_LATENCY }, { 0x01b7, EXTRA_OFFCORE_0 }, { 0x02b7, EXTRA_OFFCORE_1 },
	{}
};

static const struct extra_use crestmont_extras[] = {
	{ 0x05d0, EXTRA_LOAD_LATENCY }, { 0x01b7, EXTRA_OFFCORE_0 }, { 0x02b7, EXTRA_OFFCORE_1 },
	{ 0x0127, EXTRA_SNOOP_0 }, { 0x0227, EXTRA_SNOOP_1 },
	{}
};

static const struct extra_use arctic_wolf_extras[] = {
	{ 0x01b7, EXTRA_OMR_0 }, { 0x02b7, EXTRA_OMR_1 }, { 0x04b7, EXTRA_OMR_2 },
	{ 0x08b7, EXTRA_OMR_3 }, { 0x0127, EXTRA_SNOOP_0 }, { 0x0227, EXTRA_SNOOP_1 },
	{ 0x05d0, EXTRA_LOAD_LATENCY },
	{}
};

/* Codes for L0, L1, L2, L3, HITM, local and remote memory; the STLB miss bit; the lock bit. */
static const struct source_format sunny_cove_source = {
	{ 0x1, 0x1, 0x3, 0x4, 0x7, 0xa, 0xb }, 4, 5, .one_latency = true
};

static const struct source_format golden_cove_source = {
	{ 0x1, 0x1, 0x3, 0x4, 0x7, 0xa, 0xb }, 4, 5
};

static const struct source_format lion_cove_source = {
	{ 0x1, 0x2, 0x5, 0x8, 0xd, 0x11, 0x11 }, 10, 11
};

static const struct source_format panther_cove_source = {
	{ 0x1, 0x2, 0x4, 0x1c2, 0x122, 0x108, 0x118 }, 11, 12, .has_regions = true
};

static const struct source_format gracemont_source = {
	{ 0x1, 0x1, 0x3, 0x4, 0x6, 0xa, 0xb }, 5, 4
};

static const struct source_format crestmont_source = {
	{ 0x1, 0x1, 0x3, 0x4, 0x8, 0xa, 0xb }, 6, 5
};

static const struct source_format arctic_wolf_source = {
	{ 0x1, 0x1, 0x3, 0x1c2, 0x122, 0x108, 0x118 }, 11, 12, .has_regions = true
};

#define P_CORE		.fixed_counters = 0xf, .load_event = 0x01cd
#define E_CORE		.atom = true, .load_event = 0x05d0, .store_event = 0x06d0
#define VALID(regs, bits) .extra_valid[regs] = (bits)
#define LOAD_LATENCY	VALID(EXTRA_LOAD_LATENCY, 0xffff)
#define FRONT_END	VALID(EXTRA_FRONT_END, 0x7fff1f)
#define SNOOP		VALID(EXTRA_SNOOP_0 ... EXTRA_SNOOP_1, ~0ULL)
#define OFFCORE(bits)	VALID(EXTRA_OFFCORE_0 ... EXTRA_OFFCORE_1, bits)
#define OMR(bits)	VALID(EXTRA_OMR_0 ... EXTRA_OMR_3, bits)
#define CRESTMONT_OFFCORE .extra_valid[EXTRA_OFFCORE_0] = 0x800ff3ffffffffff, \
			  .extra_valid[EXTRA_OFFCORE_1] = 0xff3ffffffffff

const struct core sunny_cove = {
	P_CORE, .gp_counters = 0xff, .slots = 5,
	.constraints = sunny_cove_constraints,
	.extra_uses = sunny_cove_extras,
	LOAD_LATENCY, OFFCORE(0x3fffffbfff), VALID(EXTRA_FRONT_END, 0x7fff17),
	.source = &sunny_cove_source,
};

const struct core golden_cove = {
	P_CORE, .gp_counters = 0xff, .precise_gp_counters = 0x1, .slots = 6,
	.store_event = 0x02cd, .needs_load_helper = true,
	.constraints = golden_cove_constraints,
	.extra_uses = golden_cove_extras,
	LOAD_LATENCY, FRONT_END, OFFCORE(0x3fffffffff),
	.source = &golden_cove_source,
};

const struct core redwood_cove = {
	P_CORE, .gp_counters = 0xff, .precise_gp_counters = 0x1, .slots = 6,
	.store_event = 0x02cd,
	.constraints = golden_cove_constraints,
	.extra_uses = redwood_cove_extras,
	LOAD_LATENCY, FRONT_END, OFFCORE(0x3fffffffff),
	.source = &golden_cove_source,
};

/* And Cougar Cove. */
const struct core lion_cove = {
	P_CORE, .gp_counters = 0x3ff, .precise_gp_counters = 0x3, .slots = 8,
	.store_event = 0x02cd,
	.constraints = lion_cove_constraints,
	.extra_uses = redwood_cove_extras,
	LOAD_LATENCY, FRONT_END, OFFCORE(0xfffffffffff),
	.source = &lion_cove_source,
};

/* And Coyote Cove. */
const struct core panther_cove = {
	P_CORE, .gp_counters = 0xff, .precise_gp_counters = 0x3, .slots = 8,
	.store_event = 0x02cd,
	.constraints = panther_cove_constraints,
	.extra_uses = panther_cove_extras,
	LOAD_LATENCY, FRONT_END, OMR(0x40ffffff0000ffff),
	.source = &panther_cove_source,
};

const struct core gracemont = {
	E_CORE, .gp_counters = 0x3f, .fixed_counters = 0x7, .precise_gp_counters = 0x1,
	.constraints = gracemont_constraints,
	.extra_uses = gracemont_extras,
	LOAD_LATENCY, VALID(EXTRA_OFFCORE_0, 0x8003f03fffffffff),
	VALID(EXTRA_OFFCORE_1, 0x3f03fffffffff),
	.source = &gracemont_source,
};

const struct core crestmont = {
	E_CORE, .gp_counters = 0xff, .fixed_counters = 0x7, .precise_gp_counters = 0x3,
	.constraints = gracemont_constraints,
	.extra_uses = crestmont_extras,
	LOAD_LATENCY, SNOOP, CRESTMONT_OFFCORE,
	.source = &crestmont_source,
};

const struct core skymont = {
	E_CORE, .gp_counters = 0xff, .fixed_counters = 0x77, .precise_gp_counters = 0x3,
	.constraints = gracemont_constraints,
	.extra_uses = crestmont_extras,
	LOAD_LATENCY, SNOOP, CRESTMONT_OFFCORE,
	.source = &crestmont_source,
};

const struct core darkmont = {
	E_CORE, .gp_counters = 0xff, .fixed_counters = 0x77, .precise_gp_counters = 0x3,
	.constraints = darkmont_constraints,
	.extra_uses = crestmont_extras,
	LOAD_LATENCY, SNOOP, CRESTMONT_OFFCORE,
	.source = &crestmont_source,
};

const struct core arctic_wolf = {
	E_CORE, .gp_counters = 0xff, .fixed_counters = 0x77, .precise_gp_counters = 0x3,
	.constraints = arctic_wolf_constraints,
	.extra_uses = arctic_wolf_extras,
	LOAD_LATENCY, SNOOP, OMR(0xc0ffffffffffffff),
	.source = &arctic_wolf_source,
};
