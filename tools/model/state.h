/* SPDX-License-Identifier: GPL-2.0 */
/* What the model adds to QEMU's CPU structures. All of QEMU is rebuilt if this changes. */
#ifndef PMU_MODEL_STATE_H
#define PMU_MODEL_STATE_H

#include <linux/types.h>

/* A flag of translated blocks: call the model before every instruction. */
#define PMU_TB_STEP		0x20000000
#define PMU_MAX_ACCESSES	8

struct pmu_options {
	char *name;
	__u32 hidden_subleaves;
	__u32 gp_mask;
	__u32 fixed_mask;
	__u32 pebs_mask;
};

/* Translated code notes here the memory accesses of the instruction in flight. */
struct pmu_probe {
	struct pmu *model;
	__u32 tb_flags[2];	/* in ring 0, and in the others */
	union {
		__u8 kind[PMU_MAX_ACCESSES];
		__u64 any_access;
	};
	__u64 address[PMU_MAX_ACCESSES];
};

#endif
