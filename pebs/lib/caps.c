// SPDX-License-Identifier: GPL-2.0
/*
 * From a CPU's own description to what we may use of it. Pure.
 *
 * Every limit comes from CPUID or IA32_PERF_CAPABILITIES, which a hypervisor
 * may have trimmed. The core's row adds only what those cannot say.
 */
#include <linux/bitfield.h>
#include <linux/bitops.h>

#include "caps.h"

#define FEATURES_EDX_DS			BIT(21)
#define FEATURES_ECX_DS64		BIT(2)
#define EXTENDED_EBX_RTM		BIT(11)
#define EXTENDED_EDX_HYBRID		BIT(15)
#define EXTENDED_EDX_ARCH_LBR		BIT(19)
#define EXTENDED1_EAX_PERFMON_EXT	BIT(8)

#define PERFMON_EAX_VERSION		GENMASK(7, 0)
#define PERFMON_EAX_GENERAL		GENMASK(15, 8)
#define PERFMON_EAX_WIDTH		GENMASK(23, 16)
#define PERFMON_EDX_FIXED		GENMASK(4, 0)

#define CORE_TYPE			GENMASK(31, 24)
#define CORE_TYPE_ATOM			0x20
#define CORE_NATIVE_MODEL		GENMASK(23, 0)
#define NATIVE_MODEL_CRESTMONT		2

#define LBR_EAX_DEPTHS			GENMASK(3, 0)	/* 8, 16, 24 and 32 entries */
#define LBR_EBX_FILTERS			GENMASK(1, 0)
#define LBR_EBX_CALL_STACK		BIT(2)
#define LBR_ECX_MISPREDICT		BIT(0)
#define LBR_ECX_CYCLES			BIT(1)
#define LBR_ECX_TYPE			BIT(2)

enum { EXT_FEATURES, EXT_COUNTERS, EXT_RELOAD, EXT_EVENTS, EXT_PARTS, EXT_PRECISE };

#define EXT_FEATURES_EBX_UMASK2		BIT(0)
#define EXT_FEATURES_EBX_EQUAL		BIT(1)
#define EXT_PARTS_EBX_LBR		GENMASK(9, 8)
#define EXT_PARTS_EBX_XMM		BIT(17)
#define EXT_PARTS_EBX_GPRS		BIT(29)
#define EXT_PARTS_EBX_MEMORY		BIT(30)

#define CAPABILITY_FORMAT		GENMASK_ULL(11, 8)
#define CAPABILITY_FULL_WRITES		BIT_ULL(13)
#define CAPABILITY_ADAPTIVE		BIT_ULL(14)
#define CAPABILITY_RETIRE_LATENCY	BIT_ULL(17)

#define MISC_ENABLE_NO_DS_PEBS		BIT_ULL(12)

static u64 counter_mask(u64 general, u64 fixed)
{
	return (general & PEBS_GENERAL_COUNTERS) |
	       (fixed << PEBS_FIRST_FIXED & PEBS_FIXED_COUNTERS);
}

static u64 low_bits(unsigned int count)
{
	return count < 32 ? BIT_ULL(count) - 1 : GENMASK_ULL(31, 0);
}

static const struct pebs_leaf *subleaf(const struct pebs_cpuid *cpuid, unsigned int number)
{
	if (!(cpuid->extended[1].eax & EXTENDED1_EAX_PERFMON_EXT))
		return NULL;
	if (number != EXT_FEATURES && !(cpuid->perfmon_ext[EXT_FEATURES].eax & BIT(number)))
		return NULL;
	return &cpuid->perfmon_ext[number];
}

static enum pebs_role find_role(const struct pebs_cpuid *cpuid, const struct pebs_model *model)
{
	bool hybrid = model ? !model->cores[PEBS_ROLE_ONLY] :
			      cpuid->extended[0].edx & EXTENDED_EDX_HYBRID;
	u32 type = cpuid->core_type.eax;

	if (!hybrid)
		return PEBS_ROLE_ONLY;
	/* With its small cores off in firmware, an Alder Lake reports type 0. */
	if (FIELD_GET(CORE_TYPE, type) != CORE_TYPE_ATOM)
		return PEBS_ROLE_CORE;
	if (model && model->cores[PEBS_ROLE_LOWPOWER] &&
	    FIELD_GET(CORE_NATIVE_MODEL, type) == NATIVE_MODEL_CRESTMONT)
		return PEBS_ROLE_LOWPOWER;
	return PEBS_ROLE_ATOM;
}

static u64 find_counters(const struct pebs_cpuid *cpuid, const struct pebs_core *core)
{
	const struct pebs_leaf *listed = subleaf(cpuid, EXT_COUNTERS);
	unsigned int general = FIELD_GET(PERFMON_EAX_GENERAL, cpuid->perfmon.eax);
	u64 fixed = low_bits(FIELD_GET(PERFMON_EDX_FIXED, cpuid->perfmon.edx)) | cpuid->perfmon.ecx;

	if (listed)
		return counter_mask(listed->eax, listed->ebx);
	if ((core->flags & PEBS_CORE_HIDDEN_COUNTERS) &&
	    (cpuid->extended[0].edx & EXTENDED_EDX_HYBRID) && general == 6 && fixed == 0x7)
		return counter_mask(0xff, 0xf);
	return counter_mask(low_bits(general), fixed);
}

static u64 find_select_bits(const struct pebs_cpuid *cpuid)
{
	const struct pebs_leaf *features = subleaf(cpuid, EXT_FEATURES);
	u64 bits = PEBS_SELECT_CODE | PEBS_SELECT_EDGE | PEBS_SELECT_INVERT | PEBS_SELECT_CMASK;

	if (cpuid->extended[0].ebx & EXTENDED_EBX_RTM)
		bits |= PEBS_SELECT_IN_TX | PEBS_SELECT_CHECKPOINT;
	if (features && (features->ebx & EXT_FEATURES_EBX_UMASK2))
		bits |= PEBS_SELECT_UMASK2;
	if (features && (features->ebx & EXT_FEATURES_EBX_EQUAL))
		bits |= PEBS_SELECT_EQUAL;
	return bits;
}

static struct pebs_lbr_caps find_lbr(const struct pebs_cpuid *cpuid, const struct pebs_core *core)
{
	const struct pebs_leaf *leaf = &cpuid->lbr;

	if ((cpuid->extended[0].edx & EXTENDED_EDX_ARCH_LBR) &&
	    (leaf->ebx & LBR_EBX_FILTERS) == LBR_EBX_FILTERS) {
		return (struct pebs_lbr_caps) {
			.depth = 8 * fls(leaf->eax & LBR_EAX_DEPTHS),
			.architectural = true,
			.call_stack = leaf->ebx & LBR_EBX_CALL_STACK,
			.mispredicts = leaf->ecx & LBR_ECX_MISPREDICT,
			.cycles = leaf->ecx & LBR_ECX_CYCLES,
			.types = leaf->ecx & LBR_ECX_TYPE,
		};
	}
	if ((core->flags & PEBS_CORE_LEGACY_LBR) && cpuid->legacy_lbr) {
		return (struct pebs_lbr_caps) {
			.depth = PEBS_MAX_BRANCHES,
			.call_stack = true,
			.mispredicts = true,
			.cycles = true,
		};
	}
	return (struct pebs_lbr_caps) {};
}

static const char *find_architectural_pebs(const struct pebs_cpuid *cpuid, struct pebs_caps *caps)
{
	const struct pebs_leaf *parts = subleaf(cpuid, EXT_PARTS);
	const struct pebs_leaf *precise = subleaf(cpuid, EXT_PRECISE);

	if (!parts || !precise)
		return "no PEBS: CPUID leaf 0x23 lacks sub-leaf 4 or 5 (a hypervisor may hide it)";

	caps->precise = counter_mask(precise->eax, precise->ecx) & caps->counters;
	caps->pdist = counter_mask(precise->ebx, precise->edx) & caps->precise;
	caps->latency = PEBS_LATENCY_SPLIT;
	if (parts->ebx & EXT_PARTS_EBX_MEMORY)
		caps->parts |= PEBS_PART_MEMORY;
	if (parts->ebx & EXT_PARTS_EBX_GPRS)
		caps->parts |= PEBS_PART_GPRS;
	if (parts->ebx & EXT_PARTS_EBX_XMM)
		caps->parts |= PEBS_PART_XMM;
	if ((parts->ebx & EXT_PARTS_EBX_LBR) == EXT_PARTS_EBX_LBR)
		caps->parts |= PEBS_PART_BRANCHES;
	return caps->precise ? NULL : "no PEBS: CPUID leaf 0x23 lists no counter for it";
}

static const char *find_ds_pebs(const struct pebs_cpuid *cpuid, struct pebs_caps *caps)
{
	const struct pebs_core *core = caps->core;

	if (!caps->format || !(cpuid->features.edx & FEATURES_EDX_DS) ||
	    !(cpuid->features.ecx & FEATURES_ECX_DS64) ||
	    (cpuid->misc_enable & MISC_ENABLE_NO_DS_PEBS))
		return "no PEBS on this CPU (a hypervisor may hide it)";
	if (caps->format < 4 || caps->format > 6 || !(cpuid->capabilities & CAPABILITY_ADAPTIVE))
		return "no adaptive PEBS of format 4 to 6, which Ice Lake and later CPUs have";

	/* Format 4 has reload values for eight general counters and four fixed ones. */
	caps->precise = caps->counters & (caps->format == 4 ? counter_mask(0xff, 0xf) : ~0ULL);
	caps->pdist = caps->precise & core->events->pdist;
	caps->parts = PEBS_PART_MEMORY | PEBS_PART_GPRS | PEBS_PART_XMM | PEBS_PART_BRANCHES;
	caps->retire_latency = cpuid->capabilities & CAPABILITY_RETIRE_LATENCY;
	if (core->flags & PEBS_CORE_ONE_LATENCY)
		caps->latency = PEBS_LATENCY_LOAD;
	else if (core != &pebs_unknown_core)
		caps->latency = PEBS_LATENCY_SPLIT;
	return NULL;
}

/* Works out what a CPU offers. Returns NULL, or in one line what it lacks. */
const char *pebs_identify(const struct pebs_cpuid *cpuid, struct pebs_caps *caps)
{
	const struct pebs_model *model = pebs_find_model(cpuid->family, cpuid->model);
	const struct pebs_leaf *reload = subleaf(cpuid, EXT_RELOAD);
	const struct pebs_extra_event *row;

	*caps = (struct pebs_caps) {
		.role = find_role(cpuid, model),
		.version = FIELD_GET(PERFMON_EAX_VERSION, cpuid->perfmon.eax),
		.width = FIELD_GET(PERFMON_EAX_WIDTH, cpuid->perfmon.eax),
		.format = FIELD_GET(CAPABILITY_FORMAT, cpuid->capabilities),
		.select_bits = find_select_bits(cpuid),
	};
	caps->core = model ? model->cores[caps->role] : &pebs_unknown_core;
	caps->counters = find_counters(cpuid, caps->core);
	caps->lbr = find_lbr(cpuid, caps->core);
	if (reload)
		caps->reloadable = counter_mask(reload->eax, reload->ebx) & caps->counters;
	for (row = caps->core->extras; row->code; row++)
		caps->extras |= BIT_ULL(row->extra);

	if (!cpuid->intel)
		return "no PEBS: this is not an Intel CPU";
	if (caps->version < 2 || !caps->counters || caps->width < 34 || caps->width > 63)
		return "no PEBS: CPUID lists no performance counters (a hypervisor may hide them)";
	if (caps->format && !(cpuid->capabilities & CAPABILITY_FULL_WRITES))
		return "the counters take no full-width writes (a hypervisor may hide that)";
	return pebs_is_architectural(caps) ? find_architectural_pebs(cpuid, caps) :
					     find_ds_pebs(cpuid, caps);
}
