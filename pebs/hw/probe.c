// SPDX-License-Identifier: GPL-2.0
/* Asks a CPU what it offers, for lib/caps.c to judge. */
#include <asm/processor.h>
#include <asm/tsc.h>

#include "msr.h"
#include "probe.h"
#include "tsc.h"

u32 pebs_tsc_multiplier __read_mostly;

void __init pebs_tsc_init(void)
{
	pebs_tsc_multiplier = div_u64((u64)NSEC_PER_MSEC << PEBS_TSC_SHIFT, tsc_khz ?: 1);
}

static struct pebs_leaf read_leaf(unsigned int number, unsigned int subleaf)
{
	struct pebs_leaf leaf = {};

	if (number <= cpuid_eax(0))
		cpuid_count(number, subleaf, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
	return leaf;
}

/* Leaves @value alone if the register does not exist. */
static bool try_rdmsr(u32 msr, u64 *value)
{
	u32 low, high;

	if (rdmsr_safe(msr, &low, &high))
		return false;
	*value = (u64)high << 32 | low;
	return true;
}

/* Finds out what this CPU offers. Returns NULL, or in one line what it lacks. */
const char *pebs_read_caps(struct pebs_caps *caps)
{
	struct pebs_cpuid cpuid = {
		.intel = boot_cpu_data.x86_vendor == X86_VENDOR_INTEL,
		.family = boot_cpu_data.x86,
		.model = boot_cpu_data.x86_model,
		.features = read_leaf(0x1, 0),
		.extended = { read_leaf(0x7, 0), read_leaf(0x7, 1) },
		.perfmon = read_leaf(0xa, 0),
		.core_type = read_leaf(0x1a, 0),
		.lbr = read_leaf(0x1c, 0),
	};
	const char *lack;
	u64 extras, unused;
	unsigned int i;

	for (i = 0; i < PEBS_NR_SUBLEAVES; i++)
		cpuid.perfmon_ext[i] = read_leaf(0x23, i);
	if (boot_cpu_has(X86_FEATURE_PDCM))
		try_rdmsr(MSR_IA32_PERF_CAPABILITIES, &cpuid.capabilities);
	try_rdmsr(MSR_IA32_MISC_ENABLE, &cpuid.misc_enable);
	cpuid.legacy_lbr = try_rdmsr(MSR_LBR_TOS, &unused);

	lack = pebs_identify(&cpuid, caps);
	/* CPUID does not list the extra registers, and hypervisors leave them out. */
	for (extras = caps->extras; extras && !lack;) {
		i = pebs_pop_bit(&extras);
		if (!try_rdmsr(pebs_extra_address(caps, i), &unused))
			caps->extras &= ~BIT_ULL(i);
	}
	return lack;
}
