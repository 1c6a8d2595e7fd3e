// SPDX-License-Identifier: GPL-2.0
/*
 * The CPU and event tables, against Linux 7.3 and Intel's lists. The READMEs in
 * tools/vectors/constraints and tools/vectors/models say how the vectors were made.
 */
#include <linux/swab.h>

#include "cpus.h"
#include "pebs/lib/encode.h"

struct vector {
	u16 last;
	u64 plain;
	u64 pp;
	u64 ppp;
	enum omr_access access;
	u32 msr;
	u64 valid;
};

struct model {
	const char *name;
	u8 family;
	u8 model;
	u32 core_type;
	const char *role;
	const char *design;
	u16 loads;
	u16 stores;
	u16 pdist;
};

#include "constraints.h"
#include "models.h"

#define FIXED_COUNTERS	GENMASK_ULL(63, 32)
#define FIXED_0		BIT_ULL(32)

static const struct core_case {
	const char *name;
	const struct test_cpu *cpu;
	const struct vector *vectors;
	u16 loads;
	u16 stores;
} core_cases[] = {
#define CORE(cpu, core, loads, stores) { #cpu, &(cpu), core##_vectors, loads, stores }
	CORE(icelake_server, sunnycove, 0x01cd, 0x82d0),
	CORE(sapphirerapids, goldencove, 0x01cd, 0x02cd),
	CORE(alderlake_core, goldencove, 0x01cd, 0x02cd),
	CORE(graniterapids, redwoodcove, 0x01cd, 0x02cd),
	CORE(meteorlake_core, redwoodcove, 0x01cd, 0x02cd),
	CORE(lunarlake_core, lioncove, 0x01cd, 0x02cd),
	CORE(pantherlake_core, lioncove, 0x01cd, 0x02cd),
	CORE(diamondrapids, panthercove, 0x01cd, 0x02cd),
	CORE(novalake_core, panthercove, 0x01cd, 0x02cd),
	CORE(alderlake_atom, gracemont, 0x05d0, 0x06d0),
	CORE(sierraforest, crestmont, 0x05d0, 0x06d0),
	CORE(lunarlake_atom, skymont, 0x05d0, 0x06d0),
	CORE(clearwaterforest, darkmont, 0x05d0, 0x06d0),
	CORE(novalake_atom, arcticwolf, 0x05d0, 0x06d0),
};

KUNIT_ARRAY_PARAM_DESC(core, core_cases, name);

/* What Linux allows, but for the places where we differ on purpose. */
static u64 expected_counters(const struct core_case *c, const struct vector *row, u16 code,
			     unsigned int precision)
{
	u64 counters = !precision ? row->plain : precision == 2 ? row->pp : row->ppp;
	bool wide = c->vectors == lioncove_vectors || c->vectors == panthercove_vectors;

	/* Event 0 names a fixed counter. Linux also lets it sit idle on a general one. */
	if (code && !(code & 0xff)) {
		counters = row->plain & FIXED_COUNTERS;
		return precision == 3 && c->vectors != sunnycove_vectors ? counters & FIXED_0 :
									   counters;
	}
	/* On Golden Cove, Linux gives this event fixed counter 0 only under its other code. */
	if (code == 0x00c0 && precision == 2)
		return counters | FIXED_0;
	/* An off-core event follows its value to another register, and so to that one's counter. */
	if (c->vectors == arcticwolf_vectors && (row->msr & ~3) == 0x3e0)
		return precision == 3 ? 0x3 : 0xf;
	/* Intel's event lists give these cores a second counter with precise distribution. */
	if (wide && precision == 3 && code != 0x00c0)
		return row->pp & 0x3;
	return counters;
}

static bool check_code(struct kunit *test, const struct pebs_caps *caps, const struct vector *row,
		       struct perf_event_attr *attr)
{
	u64 expected = expected_counters(test->param_value, row, attr->config, attr->precise_ip);
	enum omr_access access = attr->precise_ip ? row->access : OMR_NONE;
	struct pebs_config config;
	bool refused = pebs_encode(caps, attr, &config).error;
	u64 counters = refused ? 0 : config.needs.counters;

	if (refused && !expected)
		return true;
	if (expected && counters == expected && config.access == access &&
	    !config.extra == !row->msr)
		return true;
	KUNIT_FAIL(test, "code %#06llx, precision %u: counters %#llx, access %d; wanted %#llx, %d",
		   attr->config, attr->precise_ip, counters, config.access, expected, access);
	return false;
}

/* A sanitized, emulated kernel is too slow for all codes: it takes a sample of each row. */
static unsigned int next_key(unsigned int key, const struct vector *row)
{
	return IS_ENABLED(CONFIG_KASAN) && key < row->last ? min(key + 61, row->last) : key + 1;
}

static void every_code_has_the_counters_of_linux(struct kunit *test)
{
	static const unsigned int precisions[] = { 0, 2, 3 };
	const struct core_case *c = test->param_value;
	struct pebs_caps caps = caps_of(test, c->cpu);
	struct perf_event_attr attr = { .sample_period = 1000 };
	const struct vector *row = c->vectors;

	for (unsigned int key = 0; key <= U16_MAX; key = next_key(key, row)) {
		row += key > row->last;
		attr.config = swab16(key);
		for (unsigned int i = 0; i < ARRAY_SIZE(precisions); i++) {
			attr.precise_ip = precisions[i];
			if (!check_code(test, &caps, row, &attr))
				return;
		}
	}
}

static u32 msr_of(const struct pebs_caps *caps, enum pebs_extra extra)
{
	static const u32 others[] = {
		[PEBS_LATENCY] = 0x3f6, [PEBS_FRONTEND] = 0x3f7,
		[PEBS_SNOOP_0] = 0x1328, [PEBS_SNOOP_1] = 0x1329,
	};

	return extra <= PEBS_OFFCORE_3 ? caps->core->events->offcore_msr + extra : others[extra];
}

/* Whether the event, with this config1, may use the register that Linux has for its code. */
static bool may_use_register(const struct pebs_caps *caps, const struct vector *row, u64 value)
{
	struct perf_event_attr attr = { .config = swab16(row->last), .config1 = value };
	struct pebs_config config;
	u64 extras;

	if (pebs_encode(caps, &attr, &config).error)
		return false;
	extras = config.needs.extras ?: config.needs.counters;
	for (unsigned int extra = 0; extra < PEBS_MAX_EXTRAS; extra++)
		if ((extras & BIT(extra)) && msr_of(caps, extra) == row->msr)
			return true;
	return false;
}

static void extra_registers_take_the_bits_of_linux(struct kunit *test)
{
	const struct core_case *c = test->param_value;
	struct pebs_caps caps = caps_of(test, c->cpu);

	for (const struct vector *row = c->vectors; row->last != U16_MAX; row++) {
		u64 taken = 0;

		for (unsigned int bit = 0; row->msr && bit < 64; bit++)
			taken |= (u64)may_use_register(&caps, row, BIT_ULL(bit)) << bit;
		KUNIT_EXPECT_EQ_MSG(test, taken, row->valid, "code %#06x", swab16(row->last));
	}
}

/* An off-core event that moves takes the code of the row that it finds by its register. */
static void offcore_rows_follow_their_registers(struct kunit *test)
{
	const struct core_case *c = test->param_value;
	const struct pebs_core *core = caps_of(test, c->cpu).core;

	for (const struct pebs_extra_event *row = core->extras; row->code; row++) {
		const struct vector *theirs = c->vectors;

		if (row->extra > PEBS_OFFCORE_3)
			continue;
		while (theirs->last < swab16(row->code))
			theirs++;
		KUNIT_EXPECT_EQ(test, core->events->offcore_msr + row->extra, theirs->msr);
		if (row->extra + 1 < core->events->nr_offcore)
			KUNIT_EXPECT_EQ(test, row[1].extra, row->extra + 1);
	}
}

static void loads_and_stores_are_those_of_linux(struct kunit *test)
{
	const struct core_case *c = test->param_value;
	const struct pebs_events *events = caps_of(test, c->cpu).core->events;

	KUNIT_EXPECT_EQ(test, events->loads, c->loads);
	KUNIT_EXPECT_EQ(test, events->stores, c->stores);
}

/*
 * For each design, a CPU whose events the tests above have compared with Linux's,
 * and the decoder that Linux's intel_pmu_init() gives it.
 */
static const struct design {
	const char *name;
	const struct test_cpu *compared;
	const char *decoder;
} designs[] = {
	{ "sunnycove", &icelake_server, "sunnycove" },
	{ "goldencove", &sapphirerapids, "goldencove" },
	{ "redwoodcove", &graniterapids, "goldencove" },
	{ "lioncove", &lunarlake_core, "lioncove" },
	{ "cougarcove", &pantherlake_core, "lioncove" },
	{ "panthercove", &diamondrapids, "panthercove" },
	{ "coyotecove", &novalake_core, "panthercove" },
	{ "gracemont", &alderlake_atom, "gracemont" },
	{ "crestmont", &sierraforest, "crestmont" },
	{ "skymont", &lunarlake_atom, "crestmont" },
	{ "darkmont", &clearwaterforest, "crestmont" },
	{ "arcticwolf", &novalake_atom, "arcticwolf" },
};

static void describe_model(const struct model *row, char *text)
{
	snprintf(text, KUNIT_PARAM_DESC_SIZE, "%s %s", row->name, row->role);
}

KUNIT_ARRAY_PARAM(model, models_vectors, describe_model);

static bool same(const char *a, const char *b)
{
	return !strcmp(a, b);
}

static const struct design *design_of(struct kunit *test, const struct model *row)
{
	const struct design *found = NULL;

	for (unsigned int i = 0; i < ARRAY_SIZE(designs); i++)
		if (same(designs[i].name, row->design))
			found = &designs[i];
	KUNIT_ASSERT_NOT_NULL_MSG(test, found, "designs[] lacks %s", row->design);
	return found;
}

/* What the module makes of a CPU that describes itself as the row does. */
static struct pebs_caps identify(struct kunit *test, const struct model *row)
{
	struct test_cpu cpu = *design_of(test, row)->compared;

	cpu.family = row->family;
	cpu.model = row->model;
	cpu.core_type = row->core_type;
	return caps_of(test, &cpu);
}

static bool is_server(const struct model *row)
{
	const char *suffix = strrchr(row->name, '_') ?: "";

	return same(suffix, "_X") || same(suffix, "_D");
}

/* Linux takes sources 8 and 9 for persistent memory on the servers of two encodings. */
static const char *server_suffix(const struct model *row, const struct design *design)
{
	bool differs = same(design->decoder, "sunnycove") || same(design->decoder, "goldencove");

	return differs && is_server(row) ? "-server" : "";
}

static void model_has_its_role_design_and_decoder(struct kunit *test)
{
	static const char *const roles[] = {
		[PEBS_ROLE_ONLY] = "Only", [PEBS_ROLE_CORE] = "Core",
		[PEBS_ROLE_ATOM] = "Atom", [PEBS_ROLE_LOWPOWER] = "LowPower_Atom",
	};
	const struct model *row = test->param_value;
	const struct design *design = design_of(test, row);
	struct pebs_caps caps = identify(test, row);
	char name[32];

	KUNIT_ASSERT_NOT_NULL(test, caps.core->source);
	KUNIT_EXPECT_STREQ(test, roles[caps.role], row->role);
	snprintf(name, sizeof(name), "%s%s", row->design, server_suffix(row, design));
	KUNIT_EXPECT_STREQ(test, caps.core->name, name);
	snprintf(name, sizeof(name), "%s%s", design->decoder, server_suffix(row, design));
	KUNIT_EXPECT_STREQ(test, caps.core->source->name, name);
}

static void model_has_the_events_of_its_list(struct kunit *test)
{
	const struct model *row = test->param_value;
	const struct pebs_core *compared = caps_of(test, design_of(test, row)->compared).core;
	const struct pebs_core *core = identify(test, row).core;

	KUNIT_EXPECT_PTR_EQ(test, core->events, compared->events);
	KUNIT_EXPECT_PTR_EQ(test, core->extras, compared->extras);
	KUNIT_EXPECT_EQ(test, core->events->pdist & row->pdist, row->pdist);
	if (row->loads) {
		KUNIT_EXPECT_EQ(test, core->events->loads, row->loads);
		KUNIT_EXPECT_EQ(test, core->events->stores, row->stores);
	}
}

/* Intel's lists do not give these, so each rule names its source in Linux's intel/core.c. */
static unsigned int quirks_of_linux(const struct model *row)
{
	bool goldencove = same(row->design, "goldencove");
	unsigned int flags = 0;

	/* The Ice Lake case sets up Skylake's LBR, and leaves PMU_FL_INSTR_LATENCY clear. */
	if (same(row->design, "sunnycove"))
		flags |= PEBS_CORE_LEGACY_LBR | PEBS_CORE_ONE_LATENCY;
	/* These models get PMU_FL_MEM_LOADS_AUX, and the Alder Lake case adds the counters. */
	if (goldencove)
		flags |= PEBS_CORE_MEM_LOADS_AUX | (is_server(row) ? 0 : PEBS_CORE_HIDDEN_COUNTERS);
	/* Only the big cores of later hybrids go through rwc_get_event_constraints(). */
	if (same(row->role, "Core") && !goldencove)
		flags |= PEBS_CORE_FIXED_UNTIMED;
	/* Unlike the big cores' functions, the small cores' allow instructions:ppp on counter 0. */
	if (strstr(row->role, "Atom") || strstarts(row->name, "ATOM_"))
		flags |= PEBS_CORE_ATOM;
	/* intel_arw_event_constraints[] ties each off-core code to one counter. */
	if (same(row->design, "arcticwolf"))
		flags |= PEBS_CORE_OFFCORE_BY_COUNTER;
	return flags;
}

static void model_has_the_quirks_of_linux(struct kunit *test)
{
	const struct model *row = test->param_value;

	KUNIT_EXPECT_EQ(test, identify(test, row).core->flags, quirks_of_linux(row));
}

static unsigned int count_rows(unsigned int family, unsigned int model)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(models_vectors); i++)
		count += models_vectors[i].family == family && models_vectors[i].model == model;
	return count;
}

static unsigned int count_cores(const struct pebs_model *model)
{
	unsigned int count = 0;

	for (unsigned int role = 0; model && role < PEBS_NR_ROLES; role++)
		count += !!model->cores[role];
	return count;
}

static void table_has_no_other_model_or_core(struct kunit *test)
{
	for (unsigned int family = 0; family < 32; family++) {
		for (unsigned int model = 0; model <= U8_MAX; model++)
			KUNIT_EXPECT_EQ_MSG(test, count_cores(pebs_find_model(family, model)),
					    count_rows(family, model), "%u:%02x", family, model);
	}
	/* CPUID's family can exceed a byte, and must not be cut down to one. */
	KUNIT_EXPECT_NULL(test, pebs_find_model(256 + 6, 0x8f));
}

static struct kunit_case cpu_table_cases[] = {
	KUNIT_CASE_PARAM(every_code_has_the_counters_of_linux, core_gen_params),
	KUNIT_CASE_PARAM(extra_registers_take_the_bits_of_linux, core_gen_params),
	KUNIT_CASE_PARAM(offcore_rows_follow_their_registers, core_gen_params),
	KUNIT_CASE_PARAM(loads_and_stores_are_those_of_linux, core_gen_params),
	KUNIT_CASE_PARAM(model_has_its_role_design_and_decoder, model_gen_params),
	KUNIT_CASE_PARAM(model_has_the_events_of_its_list, model_gen_params),
	KUNIT_CASE_PARAM(model_has_the_quirks_of_linux, model_gen_params),
	KUNIT_CASE(table_has_no_other_model_or_core),
	{}
};

PEBS_SUITE(cpu_table);
