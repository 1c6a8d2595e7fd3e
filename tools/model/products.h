/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUs that the model can be. An event is written 0xUUEE: umask, then event code. */
#ifndef PMU_MODEL_PRODUCTS_H
#define PMU_MODEL_PRODUCTS_H

#include <linux/types.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;

#define PEBS_FORMAT_ARCH	0xf
#define MAX_CORE_TYPES		3

enum extra_register {
	EXTRA_LOAD_LATENCY,
	EXTRA_FRONT_END,
	EXTRA_OFFCORE_0,
	EXTRA_OFFCORE_1,
	EXTRA_SNOOP_0,
	EXTRA_SNOOP_1,
	EXTRA_OMR_0,
	EXTRA_OMR_1,
	EXTRA_OMR_2,
	EXTRA_OMR_3,
	NR_EXTRAS
};

enum level {
	LEVEL_L0,
	LEVEL_L1,
	LEVEL_L2,
	LEVEL_L3,
	LEVEL_HITM,
	LEVEL_RAM,
	LEVEL_REMOTE_RAM,
	NR_LEVELS
};

/* The first rule that matches decides. A list ends with a rule that has no counters. */
struct constraint {
	u16 first;	/* an event code, or a whole event if with_umask */
	u16 last;	/* 0 unless this is a range */
	u16 counters;
	bool with_umask;
	bool precise_only;
};

/* A list ends with event 0. */
struct extra_use {
	u16 event;
	enum extra_register reg;
};

struct source_format {
	u16 code[NR_LEVELS];
	u8 stlb_miss_bit, lock_bit;
	bool has_regions;
	bool one_latency;
};

struct core {
	bool atom;
	u16 gp_counters, fixed_counters, precise_gp_counters;
	u8 slots;
	u16 load_event, store_event;
	bool needs_load_helper;
	const struct constraint *constraints;
	const struct extra_use *extra_uses;
	u64 extra_valid[NR_EXTRAS];	/* 0: the register is absent */
	const struct source_format *source;
};

struct product {
	const char *name;
	u8 family, model;
	u8 version;		/* of architectural performance monitoring; 0: none */
	u8 pebs_format;		/* 0: none */
	u8 lbr_format;		/* 0: none */
	bool has_leaf_23;
	bool has_rdpmc_disable;
	bool amd;
	struct {
		const struct core *core;
		u8 native_model;
	} types[MAX_CORE_TYPES];
};

#define LBR_FORMAT_LEGACY	5
#define LBR_FORMAT_ARCH		0x3f

extern const struct core sunny_cove, golden_cove, redwood_cove, lion_cove, panther_cove;
extern const struct core gracemont, crestmont, skymont, darkmont, arctic_wolf;

/* Ends with a row that has no name. */
extern const struct product products[];

#endif
