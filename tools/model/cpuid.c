// SPDX-License-Identifier: GPL-2.0
/* Lays the product's identity, clock and PMU over QEMU's Westmere, which lab-run extends. */
#include "qemu/osdep.h"
#include "model.h"

#define WESTMERE_LAST_LEAF	0xb
#define XSAVE_LEAF		0xd
#define LAST_LEAF		0x23
#define ARCH_EVENTS		8
#define ARCH_EVENT_SLOTS	BIT(7)

/* Linux takes the crystal for the APIC timer's clock, and QEMU runs that at 1 GHz. */
#define CRYSTAL_KHZ		1000000

struct answer {
	u32 eax, ebx, ecx, edx;
};

u64 pmu_cfg_c_features(const struct pmu *pmu)
{
	return CFG_C_IN_RECORDS | CFG_C_GP_VALUES | CFG_C_FIXED_VALUES | CFG_C_LBR | CFG_C_XMM |
	       CFG_C_GPR | CFG_C_AUX | (pmu->has.core->atom ? 0 : CFG_C_METRICS);
}

static u32 arch_events(const struct features *has)
{
	return (BIT(ARCH_EVENTS) - 1) & ~(has->core->atom ? ARCH_EVENT_SLOTS : 0);
}

static struct answer perfmon_leaf(const struct features *has)
{
	u32 fixed = has->common_counters >> FIXED;

	if (!has->product->version)
		return (struct answer){};
	return (struct answer){
		.eax = has->product->version | cto32(has->common_counters) << 8 |
		       COUNTER_WIDTH << 16 | ARCH_EVENTS << 24,
		.ebx = has->hybrid || has->core->atom ? ARCH_EVENT_SLOTS : 0,
		.ecx = fixed,
		.edx = cto32(fixed) | COUNTER_WIDTH << 5 | BIT(15),
	};
}

static struct answer extended_perfmon_leaf(const struct pmu *pmu, u32 subleaf)
{
	const struct features *has = &pmu->has;
	u64 pebs = has->pebs_counters;

	if (subleaf >= 32 || !(has->subleaves & BIT(subleaf)))
		return (struct answer){};
	switch (subleaf) {
	case 0:
		return (struct answer){
			.eax = has->subleaves,
			.ebx = (has->wide_select ? 3 : 0) | has->product->has_rdpmc_disable << 2,
			.ecx = has->core->slots,
		};
	case 1:
		return (struct answer){ .eax = has->counters, .ebx = has->counters >> FIXED };
	case 3:
		return (struct answer){ .eax = arch_events(has) };
	case 4:
		return (struct answer){ .ebx = pmu_cfg_c_features(pmu) >> 32 };
	default:
		return (struct answer){ pebs, pebs & has->core->precise_gp_counters,
					pebs >> FIXED, pebs >> FIXED & 1 };
	}
}

static void feature_leaf(const struct features *has, u32 subleaf, struct answer *answer)
{
	if (subleaf == 0) {
		answer->eax = 1;
		answer->edx |= has->hybrid << 15;
		answer->edx |= (has->product->lbr_format == LBR_FORMAT_ARCH) << 19;
	} else if (subleaf == 1) {
		answer->eax |= !!has->subleaves << 8;
	}
}

static void intel_leaf(const struct pmu *pmu, u32 leaf, u32 subleaf, struct answer *answer)
{
	const struct features *has = &pmu->has;

	if (leaf > WESTMERE_LAST_LEAF && leaf <= LAST_LEAF && leaf != XSAVE_LEAF)
		*answer = (struct answer){};
	switch (leaf) {
	case 0:
		answer->eax = LAST_LEAF;
		break;
	case 1:
		answer->ecx |= has->product->version ? CPUID_EXT_PDCM : 0;
		answer->ecx |= has->product->pebs_format ? CPUID_EXT_DTES64 : 0;
		answer->edx |= has->product->pebs_format ? CPUID_DTS : 0;
		break;
	case 7:
		feature_leaf(has, subleaf, answer);
		break;
	case 0xa:
		*answer = perfmon_leaf(has);
		break;
	case 0x15:
		*answer = (struct answer){ CRYSTAL_KHZ / 100000, MODEL_TSC_KHZ / 100000,
					   CRYSTAL_KHZ * 1000 };
		break;
	case 0x16:
		*answer = (struct answer){ MODEL_TSC_KHZ / 1000, MODEL_TSC_KHZ / 1000, 100 };
		break;
	case 0x1a:
		if (has->native_model)
			answer->eax = (has->core->atom ? 0x20 : 0x40) << 24 | has->native_model;
		break;
	case 0x1c:
		/* Depths 8, 16 and 32; every filter; mispredictions, cycles and types. */
		if (has->product->lbr_format == LBR_FORMAT_ARCH)
			*answer = (struct answer){ 0xb, 0x7, 0x7 };
		break;
	case 0x23:
		*answer = extended_perfmon_leaf(pmu, subleaf);
		break;
	}
}

void pmu_cpuid(CPUX86State *env, u32 leaf, u32 subleaf)
{
	target_ulong *regs = env->regs;
	struct answer answer = { regs[R_EAX], regs[R_EBX], regs[R_ECX], regs[R_EDX] };
	struct pmu *pmu = env->pmu.model;

	if (!pmu)
		return;
	pmu_notice_boot(pmu);
	if (leaf == 1)
		answer.eax = pmu->has.signature;
	else if (leaf == 0x80000007)
		answer.edx |= CPUID_APM_INVTSC;
	if (!pmu->has.product->amd)
		intel_leaf(pmu, leaf, subleaf, &answer);
	else if (leaf == 0)
		answer = (struct answer){ answer.eax, CPUID_VENDOR_AMD_1, CPUID_VENDOR_AMD_3,
					  CPUID_VENDOR_AMD_2 };
	regs[R_EAX] = answer.eax;
	regs[R_EBX] = answer.ebx;
	regs[R_ECX] = answer.ecx;
	regs[R_EDX] = answer.edx;
}
