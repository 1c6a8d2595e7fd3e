// SPDX-License-Identifier: GPL-2.0
/* From CPUID to capabilities, with whole CPUs and with what a hypervisor may leave of them. */
#include <linux/string.h>

#include "cpus.h"

static const struct whole_case {
	const struct test_cpu *cpu;
	const char *name;
	enum pebs_role role;
	u64 counters;
	u64 pdist;
	enum pebs_latency latency;
} whole_cases[] = {
	{ &icelake_server, "sunnycove-server", PEBS_ROLE_ONLY,
	  0xf000000ff, 0xf000000ff, PEBS_LATENCY_LOAD },
	{ &sapphirerapids, "goldencove-server", PEBS_ROLE_ONLY,
	  0xf000000ff, 0x100000001, PEBS_LATENCY_SPLIT },
	{ &diamondrapids, "panthercove", PEBS_ROLE_ONLY,
	  0xf000000ff, 0x100000003, PEBS_LATENCY_SPLIT },
	{ &alderlake_core, "goldencove", PEBS_ROLE_CORE,
	  0xf000000ff, 0x100000001, PEBS_LATENCY_SPLIT },
	{ &alderlake_atom, "gracemont", PEBS_ROLE_ATOM,
	  0x70000003f, 0x100000001, PEBS_LATENCY_SPLIT },
	{ &lunarlake_core, "lioncove", PEBS_ROLE_CORE,
	  0xf000003ff, 0x100000003, PEBS_LATENCY_SPLIT },
	{ &lunarlake_atom, "skymont", PEBS_ROLE_ATOM,
	  0x77000000ff, 0x100000003, PEBS_LATENCY_SPLIT },
	{ &novalake_atom, "arcticwolf", PEBS_ROLE_ATOM,
	  0x77000000ff, 0x100000003, PEBS_LATENCY_SPLIT },
	{ &unknown_ds, "unknown", PEBS_ROLE_ONLY, 0xf000000ff, 0, PEBS_LATENCY_UNKNOWN },
};

KUNIT_ARRAY_PARAM_DESC(whole, whole_cases, name);

static void whole_cpu(struct kunit *test)
{
	const struct whole_case *c = test->param_value;
	struct pebs_caps caps = caps_of(test, c->cpu);

	KUNIT_EXPECT_STREQ(test, caps.core->name, c->name);
	KUNIT_EXPECT_EQ(test, caps.role, c->role);
	KUNIT_EXPECT_EQ(test, caps.format, c->cpu->format);
	KUNIT_EXPECT_EQ(test, caps.width, 48);
	KUNIT_EXPECT_EQ(test, caps.parts, 0xf);
	KUNIT_EXPECT_EQ(test, caps.counters, c->counters);
	KUNIT_EXPECT_EQ(test, caps.precise, c->counters);
	KUNIT_EXPECT_EQ(test, caps.pdist, c->pdist);
	KUNIT_EXPECT_EQ(test, caps.latency, c->latency);
}

static void unknown_cpu_gets_nothing_guessed(struct kunit *test)
{
	struct pebs_cpuid cpuid = cpuid_of(&unknown_architectural);
	struct pebs_caps caps = caps_from(test, &cpuid);

	KUNIT_EXPECT_NULL(test, caps.core->source);
	KUNIT_EXPECT_EQ(test, caps.core->events->loads, 0);
	KUNIT_EXPECT_EQ(test, caps.extras, 0);
	KUNIT_EXPECT_EQ(test, caps.precise, 0xf000000ff);
	KUNIT_EXPECT_EQ(test, caps.pdist, 0x100000003);

	cpuid.extended[0].edx |= BIT(15);
	cpuid.core_type.eax = TYPE_ATOM | 2;
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).role, PEBS_ROLE_ATOM);
	cpuid.core_type.eax = TYPE_CORE | 9;
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).role, PEBS_ROLE_CORE);
}

static void crestmont_is_low_power_on_arrow_lake_h_alone(struct kunit *test)
{
	struct pebs_cpuid cpuid = cpuid_of(&lunarlake_atom);

	cpuid.model = 0xc5;
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).role, PEBS_ROLE_ATOM);
	cpuid.core_type.eax = TYPE_ATOM | 2;
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).role, PEBS_ROLE_LOWPOWER);
	cpuid.model = 0xaa;
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).role, PEBS_ROLE_ATOM);
}

/* Leaf 0xA then lists every counter, with or without the hybrid bit, and the core type is 0. */
static void alder_lake_without_small_cores(struct kunit *test)
{
	struct pebs_cpuid cpuid = cpuid_of(&sapphirerapids);

	cpuid.model = 0x97;
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).counters, 0xf000000ff);
	cpuid.extended[0].edx |= BIT(15);
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).counters, 0xf000000ff);
	KUNIT_EXPECT_STREQ(test, caps_from(test, &cpuid).core->name, "goldencove");
}

static void no_counter_is_added_without_the_hybrid_bit(struct kunit *test)
{
	struct pebs_cpuid cpuid = cpuid_of(&alderlake_core);

	cpuid.extended[0].edx &= ~BIT(15);
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).counters, 0x70000003f);
}

static void counter_masks_may_have_holes(struct kunit *test)
{
	struct pebs_cpuid cpuid = cpuid_of(&diamondrapids);
	struct pebs_caps caps;

	cpuid.perfmon_ext[1] = (struct pebs_leaf) { 0xb6, 0x5 };
	cpuid.perfmon_ext[5].eax = 0x3f;
	caps = caps_from(test, &cpuid);
	KUNIT_EXPECT_EQ(test, caps.counters, 0x5000000b6);
	KUNIT_EXPECT_EQ(test, caps.precise, 0x500000036);
	KUNIT_EXPECT_EQ(test, caps.pdist, 0x100000002);
}

static void counters_beyond_our_arrays_are_left_alone(struct kunit *test)
{
	struct pebs_cpuid cpuid = cpuid_of(&unknown_ds);
	const u64 ours = PEBS_GENERAL_COUNTERS | PEBS_FIXED_COUNTERS;

	cpuid.perfmon_ext[1] = (struct pebs_leaf) { U32_MAX, U32_MAX };
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).counters, ours);
	cpuid.extended[1].eax = 0;
	cpuid.perfmon.eax |= 0xff00;
	cpuid.perfmon.edx |= 0x1f;
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).counters, ours);

	/* The DS area of format 4 has no reload values for them. */
	cpuid.capabilities ^= (5 ^ 4) << 8;
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).precise, 0xf000000ff);
}

/* Each sub-leaf of 0x23 has its own valid bit. What an invalid one holds must not be used. */
static void invalid_subleaves_are_not_read(struct kunit *test)
{
	struct pebs_cpuid cpuid = cpuid_of(&lunarlake_core);

	cpuid.perfmon_ext[2] = (struct pebs_leaf) { 0xfffc, 0x3 };
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).reloadable, 0);
	cpuid.perfmon_ext[0].eax = 0x7;
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).reloadable, 0x3000003fc);
	cpuid.perfmon_ext[0].eax = 0xd;
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).counters, 0x7000000ff);
	cpuid.perfmon_ext[0].eax = 0xf;
	cpuid.extended[1].eax = 0;
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).counters, 0x7000000ff);
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).select_bits, 0xff84ffff);
}

static void each_part_has_its_bit(struct kunit *test)
{
	static const u32 bits[] = { BIT(30), BIT(29), BIT(17), GENMASK(9, 8) };
	struct pebs_cpuid cpuid = cpuid_of(&diamondrapids);

	for (unsigned int part = 0; part < ARRAY_SIZE(bits); part++) {
		cpuid.perfmon_ext[4].ebx = ~bits[part];
		KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).parts, 0xf & ~BIT(part));
	}
}

static void select_bits_follow_cpuid(struct kunit *test)
{
	struct pebs_cpuid cpuid = cpuid_of(&diamondrapids);

	cpuid.perfmon_ext[0].ebx = BIT(0);
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).select_bits, 0xff00ff84ffff);
	cpuid.perfmon_ext[0].ebx = BIT(1);
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).select_bits, 0x0010ff84ffff);
	cpuid.perfmon_ext[0].ebx = 0;
	cpuid.extended[0].ebx = BIT(11);
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).select_bits, 0x0003ff84ffff);
}

static void retire_latency_follows_its_capability(struct kunit *test)
{
	struct pebs_cpuid cpuid = cpuid_of(&graniterapids);

	KUNIT_EXPECT_FALSE(test, caps_from(test, &cpuid).retire_latency);
	cpuid.capabilities |= BIT(17);
	KUNIT_EXPECT_TRUE(test, caps_from(test, &cpuid).retire_latency);
}

static void architectural_branch_records(struct kunit *test)
{
	struct pebs_cpuid cpuid = cpuid_of(&sapphirerapids);
	struct pebs_lbr_caps lbr = caps_from(test, &cpuid).lbr;

	KUNIT_EXPECT_EQ(test, lbr.depth, 32);
	KUNIT_EXPECT_TRUE(test, lbr.architectural && lbr.call_stack);
	KUNIT_EXPECT_TRUE(test, lbr.mispredicts && lbr.cycles && lbr.types);

	/* 16 or 64 entries, no call stack, and only cycles in an entry. */
	cpuid.lbr = (struct pebs_leaf) { 0x82, 0x3, 0x2 };
	lbr = caps_from(test, &cpuid).lbr;
	KUNIT_EXPECT_EQ(test, lbr.depth, 16);
	KUNIT_EXPECT_TRUE(test, lbr.cycles && !lbr.call_stack && !lbr.mispredicts && !lbr.types);

	cpuid.extended[0].edx = 0;
	cpuid.legacy_lbr = true;
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).lbr.depth, 0);
}

static void legacy_branch_records(struct kunit *test)
{
	struct pebs_cpuid cpuid = cpuid_of(&icelake_server);
	struct pebs_lbr_caps lbr;

	cpuid.extended[0].edx = 0;
	KUNIT_EXPECT_EQ(test, caps_from(test, &cpuid).lbr.depth, 0);
	cpuid.legacy_lbr = true;
	lbr = caps_from(test, &cpuid).lbr;
	KUNIT_EXPECT_EQ(test, lbr.depth, 32);
	KUNIT_EXPECT_TRUE(test, !lbr.architectural && lbr.call_stack);
	KUNIT_EXPECT_TRUE(test, lbr.mispredicts && lbr.cycles && !lbr.types);
}

/* Each flips bits in the first 32 of one member. */
static const struct lack_case {
	const char *name;
	const struct test_cpu *cpu;
	size_t offset;
	u32 bits;
	const char *named;
} lack_cases[] = {
#define AT(member) offsetof(struct pebs_cpuid, member)
	{ "another make", &sapphirerapids, AT(intel), 1, "Intel" },
	{ "version 0", &sapphirerapids, AT(perfmon.eax), 5, "counters" },
	{ "width 0", &sapphirerapids, AT(perfmon.eax), 48 << 16, "counters" },
	{ "width 64", &sapphirerapids, AT(perfmon.eax), (48 ^ 64) << 16, "counters" },
	{ "no DS", &sapphirerapids, AT(features.edx), BIT(21), "no PEBS" },
	{ "no 64-bit DS", &sapphirerapids, AT(features.ecx), BIT(2), "no PEBS" },
	{ "PEBS unavailable", &sapphirerapids, AT(misc_enable), BIT(12), "no PEBS" },
	{ "format 0", &sapphirerapids, AT(capabilities), 4 << 8, "no PEBS" },
	{ "format 3", &sapphirerapids, AT(capabilities), (4 ^ 3) << 8, "format" },
	{ "format 7", &sapphirerapids, AT(capabilities), (4 ^ 7) << 8, "format" },
	{ "not adaptive", &sapphirerapids, AT(capabilities), BIT(14), "adaptive" },
	{ "narrow writes", &sapphirerapids, AT(capabilities), BIT(13), "full-width" },
	{ "no leaf 0x23", &diamondrapids, AT(extended[1].eax), BIT(8), "0x23" },
	{ "no sub-leaf 4", &diamondrapids, AT(perfmon_ext[0].eax), BIT(4), "sub-leaf" },
	{ "no sub-leaf 5", &diamondrapids, AT(perfmon_ext[0].eax), BIT(5), "sub-leaf" },
};

KUNIT_ARRAY_PARAM_DESC(lack, lack_cases, name);

static void refusal_names_what_is_missing(struct kunit *test)
{
	const struct lack_case *c = test->param_value;
	struct pebs_cpuid cpuid = cpuid_of(c->cpu);
	struct pebs_caps caps;
	const char *reason;

	*(u32 *)((void *)&cpuid + c->offset) ^= c->bits;
	reason = pebs_identify(&cpuid, &caps);
	KUNIT_ASSERT_NOT_NULL(test, reason);
	KUNIT_EXPECT_NOT_NULL_MSG(test, strstr(reason, c->named), "%s", reason);
}

static struct kunit_case caps_cases[] = {
	KUNIT_CASE_PARAM(whole_cpu, whole_gen_params),
	KUNIT_CASE(unknown_cpu_gets_nothing_guessed),
	KUNIT_CASE(crestmont_is_low_power_on_arrow_lake_h_alone),
	KUNIT_CASE(alder_lake_without_small_cores),
	KUNIT_CASE(no_counter_is_added_without_the_hybrid_bit),
	KUNIT_CASE(counter_masks_may_have_holes),
	KUNIT_CASE(counters_beyond_our_arrays_are_left_alone),
	KUNIT_CASE(invalid_subleaves_are_not_read),
	KUNIT_CASE(each_part_has_its_bit),
	KUNIT_CASE(select_bits_follow_cpuid),
	KUNIT_CASE(retire_latency_follows_its_capability),
	KUNIT_CASE(architectural_branch_records),
	KUNIT_CASE(legacy_branch_records),
	KUNIT_CASE_PARAM(refusal_names_what_is_missing, lack_gen_params),
	{}
};

PEBS_SUITE(caps);
