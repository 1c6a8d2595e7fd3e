// SPDX-License-Identifier: GPL-2.0
/* What CPUs say of themselves, with the bit positions of Linux's asm/perf_event.h. */
#include "cpus.h"

const struct test_cpu icelake_server		= { 6, 0x6a, 0, 4, 0xff, 0xf };
const struct test_cpu sapphirerapids		= { 6, 0x8f, 0, 4, 0xff, 0xf };
const struct test_cpu graniterapids		= { 6, 0xad, 0, 5, 0xff, 0xf };
const struct test_cpu diamondrapids		= { 19, 0x01, 0, 0xf, 0xff, 0xf };
const struct test_cpu sierraforest		= { 6, 0xaf, 0, 5, 0xff, 0x7 };
const struct test_cpu clearwaterforest		= { 6, 0xdd, 0, 0xf, 0xff, 0x77 };
const struct test_cpu alderlake_core		= { 6, 0x97, TYPE_CORE | 1, 4, 0xff, 0xf };
const struct test_cpu alderlake_atom		= { 6, 0x97, TYPE_ATOM | 1, 4, 0x3f, 0x7 };
const struct test_cpu meteorlake_core		= { 6, 0xaa, TYPE_CORE | 2, 5, 0xff, 0xf };
const struct test_cpu lunarlake_core		= { 6, 0xbd, TYPE_CORE | 3, 6, 0x3ff, 0xf };
const struct test_cpu lunarlake_atom		= { 6, 0xbd, TYPE_ATOM | 3, 6, 0xff, 0x77 };
const struct test_cpu pantherlake_core		= { 6, 0xcc, TYPE_CORE | 4, 0xf, 0x3ff, 0xf };
const struct test_cpu novalake_core		= { 18, 0x01, TYPE_CORE | 5, 0xf, 0xff, 0xf };
const struct test_cpu novalake_atom		= { 18, 0x01, TYPE_ATOM | 5, 0xf, 0xff, 0x77 };
const struct test_cpu unknown_ds		= { 6, 0xfe, 0, 5, 0xff, 0xf };
const struct test_cpu unknown_architectural	= { 20, 0x01, 0, 0xf, 0xff, 0xf };

/* On a hybrid, this leaf lists only what all cores share. */
static struct pebs_leaf leaf_0a(const struct test_cpu *cpu)
{
	u32 general = cpu->general, fixed = cpu->fixed;

	if (cpu->core_type) {
		general = cpu->format == 4 ? 0x3f : 0xff;
		fixed = 0x7;
	}
	return (struct pebs_leaf) {
		.eax = (cpu->format < 6 ? 5 : 6) | hweight32(general) << 8 | 48 << 16 | 8 << 24,
		.ecx = fixed,
		.edx = ffz(fixed) | 48 << 5,
	};
}

static void add_leaf_23(const struct test_cpu *cpu, struct pebs_cpuid *cpuid)
{
	struct pebs_leaf *leaves = cpuid->perfmon_ext;

	cpuid->extended[1].eax = BIT(8);
	leaves[0] = (struct pebs_leaf) { 0xb, cpu->format >= 6 ? 0x3 : 0 };
	leaves[1] = (struct pebs_leaf) { cpu->general, cpu->fixed };
	if (cpu->format != 0xf)
		return;
	leaves[0].eax |= 0x30;
	leaves[4].ebx = BIT(30) | BIT(29) | BIT(17) | GENMASK(9, 8) | GENMASK(6, 3);
	leaves[5] = (struct pebs_leaf) { cpu->general, 0x3, cpu->fixed, 0x1 };
}

struct pebs_cpuid cpuid_of(const struct test_cpu *cpu)
{
	struct pebs_cpuid cpuid = {
		.intel = true,
		.family = cpu->family,
		.model = cpu->model,
		.features = { .ecx = BIT(2) | BIT(15), .edx = BIT(21) },
		.extended[0].edx = BIT(19) | (cpu->core_type ? BIT(15) : 0),
		.perfmon = leaf_0a(cpu),
		.core_type.eax = cpu->core_type,
		.lbr = { 0xf, 0x7, 0x7 },
		.capabilities = cpu->format << 8 | BIT(13) | BIT(14),
		/* The second is as Panther Lake reads, with "no DS PEBS" set. */
		.misc_enable = cpu->format != 0xf ? 0x850089 : 0x851089,
	};

	if (cpu->format > 4)
		add_leaf_23(cpu, &cpuid);
	return cpuid;
}

struct pebs_caps caps_from(struct kunit *test, const struct pebs_cpuid *cpuid)
{
	struct pebs_caps caps;
	const char *lacks = pebs_identify(cpuid, &caps);

	KUNIT_ASSERT_NULL_MSG(test, lacks, "%s", lacks);
	return caps;
}

struct pebs_caps caps_of(struct kunit *test, const struct test_cpu *cpu)
{
	struct pebs_cpuid cpuid = cpuid_of(cpu);

	return caps_from(test, &cpuid);
}
