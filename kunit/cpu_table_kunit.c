// SPDX-License-Identifier: GPL-2.0
/* The CPU tables, against Linux 7.3: see tools/vectors/constraints/README.rst. */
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

#include "constraints.h"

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

#define ATOM		PEBS_CORE_ATOM
#define AUX		PEBS_CORE_MEM_LOADS_AUX
#define UNTIMED		PEBS_CORE_FIXED_UNTIMED
#define SUNNY		(PEBS_CORE_ONE_LATENCY | PEBS_CORE_LEGACY_LBR)

/* From intel_pmu_init() and asm/intel-family.h. */
static const struct model_case {
	const char *name;
	u8 family;
	u8 models[6];
	enum pebs_role role;
	const struct test_cpu *events_as;
	const struct omr_core *source;
	unsigned int flags;
} model_cases[] = {
	{ "Ice Lake", 6, { 0x7d, 0x7e, 0x8c, 0x8d, 0xa7 }, PEBS_ROLE_ONLY,
	  &icelake_server, &omr_sunnycove, SUNNY },
	{ "Ice Lake Xeon", 6, { 0x6a, 0x6c }, PEBS_ROLE_ONLY,
	  &icelake_server, &omr_sunnycove_server, SUNNY },
	{ "Sapphire Rapids", 6, { 0x8f, 0xcf }, PEBS_ROLE_ONLY,
	  &sapphirerapids, &omr_goldencove_server, AUX },
	{ "Granite Rapids", 6, { 0xad, 0xae }, PEBS_ROLE_ONLY,
	  &graniterapids, &omr_goldencove_server, 0 },
	{ "Diamond Rapids", 19, { 0x01 }, PEBS_ROLE_ONLY, &diamondrapids, &omr_panthercove, 0 },
	{ "Sierra Forest", 6, { 0xaf, 0xb6 }, PEBS_ROLE_ONLY, &sierraforest, &omr_crestmont, ATOM },
	{ "Clearwater Forest", 6, { 0xdd }, PEBS_ROLE_ONLY,
	  &clearwaterforest, &omr_crestmont, ATOM },
	{ "Alder Lake P", 6, { 0x97, 0x9a, 0xb7, 0xba, 0xbf }, PEBS_ROLE_CORE,
	  &alderlake_core, &omr_goldencove, AUX | PEBS_CORE_HIDDEN_COUNTERS },
	{ "Alder Lake E", 6, { 0x97, 0x9a, 0xb7, 0xba, 0xbf }, PEBS_ROLE_ATOM,
	  &alderlake_atom, &omr_gracemont, ATOM },
	{ "Alder Lake-N", 6, { 0xbe }, PEBS_ROLE_ONLY, &alderlake_atom, &omr_gracemont, ATOM },
	{ "Meteor Lake P", 6, { 0xaa, 0xac, 0xb5 }, PEBS_ROLE_CORE,
	  &meteorlake_core, &omr_goldencove, UNTIMED },
	{ "Meteor Lake E", 6, { 0xaa, 0xac, 0xb5 }, PEBS_ROLE_ATOM,
	  &sierraforest, &omr_crestmont, ATOM },
	{ "Lunar Lake P", 6, { 0xbd, 0xc5, 0xc6 }, PEBS_ROLE_CORE,
	  &lunarlake_core, &omr_lioncove, UNTIMED },
	{ "Lunar Lake E", 6, { 0xbd, 0xc5, 0xc6 }, PEBS_ROLE_ATOM,
	  &lunarlake_atom, &omr_crestmont, ATOM },
	{ "Arrow Lake-H low power", 6, { 0xc5 }, PEBS_ROLE_LOWPOWER,
	  &sierraforest, &omr_crestmont, ATOM },
	{ "Panther Lake P", 6, { 0xcc, 0xd5, 0xe5 }, PEBS_ROLE_CORE,
	  &pantherlake_core, &omr_lioncove, UNTIMED },
	{ "Panther Lake E", 6, { 0xcc, 0xd5, 0xe5 }, PEBS_ROLE_ATOM,
	  &clearwaterforest, &omr_crestmont, ATOM },
	{ "Nova Lake P", 18, { 0x01, 0x03 }, PEBS_ROLE_CORE,
	  &novalake_core, &omr_panthercove, UNTIMED },
	{ "Nova Lake E", 18, { 0x01, 0x03 }, PEBS_ROLE_ATOM,
	  &novalake_atom, &omr_arcticwolf, ATOM | PEBS_CORE_OFFCORE_BY_COUNTER },
};

KUNIT_ARRAY_PARAM_DESC(model, model_cases, name);

static void every_model_has_its_core(struct kunit *test)
{
	const struct model_case *c = test->param_value;
	const struct pebs_core *checked = caps_of(test, c->events_as).core;

	for (const u8 *number = c->models; *number; number++) {
		const struct pebs_model *model = pebs_find_model(c->family, *number);
		const struct pebs_core *core = model ? model->cores[c->role] : NULL;

		KUNIT_ASSERT_NOT_NULL_MSG(test, core, "model %#x", *number);
		KUNIT_EXPECT_TRUE_MSG(test, core->events == checked->events &&
				      core->extras == checked->extras, "model %#x", *number);
		KUNIT_EXPECT_PTR_EQ_MSG(test, core->source, c->source, "model %#x", *number);
		KUNIT_EXPECT_EQ_MSG(test, core->flags, c->flags, "model %#x", *number);
	}
}

static void other_models_are_not_found(struct kunit *test)
{
	KUNIT_EXPECT_NULL(test, pebs_find_model(6, 0x55));
	KUNIT_EXPECT_NULL(test, pebs_find_model(6, 0x01));
	KUNIT_EXPECT_NULL(test, pebs_find_model(19, 0x8f));
	KUNIT_EXPECT_NULL(test, pebs_find_model(256 + 6, 0x8f));
}

static struct kunit_case cpu_table_cases[] = {
	KUNIT_CASE_PARAM(every_code_has_the_counters_of_linux, core_gen_params),
	KUNIT_CASE_PARAM(extra_registers_take_the_bits_of_linux, core_gen_params),
	KUNIT_CASE_PARAM(offcore_rows_follow_their_registers, core_gen_params),
	KUNIT_CASE_PARAM(loads_and_stores_are_those_of_linux, core_gen_params),
	KUNIT_CASE_PARAM(every_model_has_its_core, model_gen_params),
	KUNIT_CASE(other_models_are_not_found),
	{}
};

PEBS_SUITE(cpu_table);
