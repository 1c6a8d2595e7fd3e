/* SPDX-License-Identifier: GPL-2.0 */
/* The calls that hooks.patch adds to QEMU. Each does nothing without a pmu-model property. */
#ifndef PMU_MODEL_HOOKS_H
#define PMU_MODEL_HOOKS_H

#include "cpu.h"

enum pmu_access_kind {
	PMU_LOAD = 1,
	PMU_STORE = 2,
	PMU_LOCKED = 4,
};

/* The first six are the branch types of architectural LBR. */
enum pmu_insn_kind {
	PMU_CONDITIONAL,
	PMU_INDIRECT_JUMP,
	PMU_JUMP,
	PMU_INDIRECT_CALL,
	PMU_CALL,
	PMU_RETURN,
	PMU_FAR,
	PMU_INTERRUPT,	/* not an instruction, but a branch to the LBRs */
	PMU_PLAIN,
	PMU_REP,
};

/* What the translator knows of an instruction, as one argument of the step helper. */
union pmu_insn_info {
	struct {
		__u32 kind : 4;
		__u32 length : 4;
		__u32 cc_op : 8;
		__u32 position : 16;	/* in its block, from 0 */
	};
	__u32 word;
};

bool pmu_realize(X86CPU *cpu, Error **errp);
void pmu_cpuid(CPUX86State *env, __u32 leaf, __u32 subleaf);
bool pmu_control(CPUX86State *env);

/* These return false if the register is not the model's, and may raise #GP. */
bool pmu_rdmsr(CPUX86State *env, uintptr_t return_address);
bool pmu_wrmsr(CPUX86State *env, __u64 value, uintptr_t return_address);
bool pmu_rdpmc(CPUX86State *env, uintptr_t return_address);

void pmu_lvtpc_written(X86CPU *cpu);
void pmu_halt(CPUX86State *env);
bool pmu_forget_stale_int3(CPUX86State *env, __u64 next_ip);
void pmu_interrupt(CPUX86State *env, bool software, bool external, __u64 next_ip);
void pmu_abandon_insn(CPUX86State *env);
__u64 pmu_tsc(void);

#endif
