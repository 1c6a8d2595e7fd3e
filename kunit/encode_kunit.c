// SPDX-License-Identifier: GPL-2.0
/* From an event's attributes to the hardware's terms. cpu_table_kunit.c sweeps the event codes. */
#include <linux/string.h>

#include "cpus.h"
#include "pebs/lib/encode.h"

#define NR_RANDOM_CASES	20000

#define SAMPLE(field)	PERF_SAMPLE_##field
#define PRECISE(code)	.config = (code), .precise_ip = 2, .sample_period = 1000
#define LOADS		PRECISE(0x01cd)
#define XMM0		GENMASK_ULL(33, 32)
#define CALL_STACK	(PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK)

#define USER_AND_KERNEL	0x30000
#define EDGE		BIT_ULL(18)
#define INVERT		BIT_ULL(23)
#define CMASK_1		BIT_ULL(24)
#define IN_TX		BIT_ULL(32)
#define IN_TX_CP	BIT_ULL(33)
#define EQUAL		BIT_ULL(36)
#define UMASK2_1	BIT_ULL(40)
#define FIXED(n)	BIT_ULL(32 + (n))

#define ATTR(...)	(&(const struct perf_event_attr) { __VA_ARGS__ })

/* The CPU, with transactional memory. */
static struct pebs_caps caps_with_tsx(struct kunit *test, const struct test_cpu *cpu)
{
	struct pebs_cpuid cpuid = cpuid_of(cpu);

	cpuid.extended[0].ebx |= BIT(11);
	return caps_from(test, &cpuid);
}

static struct pebs_config accept(struct kunit *test, const struct test_cpu *cpu,
				 const struct perf_event_attr *attr)
{
	struct pebs_caps caps = caps_with_tsx(test, cpu);
	struct pebs_config config;
	struct pebs_refusal refusal = pebs_encode(&caps, attr, &config);

	KUNIT_ASSERT_EQ_MSG(test, refusal.error, 0, "%s", refusal.reason);
	return config;
}

static const struct needs_case {
	const char *name;
	const struct test_cpu *cpu;
	struct perf_event_attr attr;
	struct pebs_needs needs;
} needs_cases[] = {
	{ "loads default to 30 cycles", &diamondrapids, { LOADS },
	  { 0xfc, BIT(PEBS_LATENCY), 30 } },
	{ "loads with a threshold", &sierraforest, { PRECISE(0x05d0), .config1 = 3 },
	  { 0x3, BIT(PEBS_LATENCY), 3 } },
	{ "0x01cd is no load on a small core", &sierraforest, { LOADS }, { 0xff } },
	{ "config1 is ignored without a register", &diamondrapids, { .config = 0xc4, .config1 = 9 },
	  { 0xff } },
	{ "cycles", &diamondrapids, { .config = 0x3c }, { 0xff | FIXED(1) } },
	{ "no cmask on a fixed counter", &diamondrapids, { .config = 0x3c | CMASK_1 }, { 0xff } },
	{ "no edge on a fixed counter", &diamondrapids, { .config = 0x3c | EDGE }, { 0xff } },
	{ "no umask2 on a fixed counter", &diamondrapids, { .config = 0xc0 | UMASK2_1 }, { 0xff } },
	{ "no in_tx on a fixed counter", &sapphirerapids, { .config = 0x3c | IN_TX }, { 0xff } },
	{ "a checkpoint needs counter 2", &sapphirerapids, { .config = 0x3c | IN_TX_CP }, { 0x4 } },
	{ "modifiers skip the precise rules", &sapphirerapids, { PRECISE(0xc0 | INVERT | CMASK_1) },
	  { 0xff } },
	{ "fixed 0 has no retire latency on a hybrid", &meteorlake_core,
	  { PRECISE(0xc0), .sample_type = SAMPLE(WEIGHT_STRUCT) }, { 0xfe } },
	{ "fixed 0 has it on a server", &diamondrapids,
	  { PRECISE(0xc0), .sample_type = SAMPLE(WEIGHT_STRUCT) }, { 0xff | FIXED(0) } },
	{ "either off-core register", &sapphirerapids, { .config = 0x012b, .config1 = 0x10001 },
	  { 0xf, 0x3, 0x10001 } },
	{ "any of four OMR registers", &diamondrapids, { .config = 0x044f, .config1 = 0x11 },
	  { 0xff, 0xf, 0x11 } },
	{ "bit 63 fits the first register only", &alderlake_atom,
	  { .config = 0x01b7, .config1 = BIT_ULL(63) }, { 0x3f, 0x1, BIT_ULL(63) } },
	{ "a register for each counter", &novalake_atom, { .config = 0x02b7, .config1 = 5 },
	  { 0xf, 0, 5 } },
	{ "a branch filter", &diamondrapids,
	  { LOADS, .sample_type = SAMPLE(BRANCH_STACK), .branch_sample_type = CALL_STACK },
	  { 0xfc, BIT(PEBS_LATENCY), 30, 0x38000d } },
	{ "a count needs no branches", &diamondrapids,
	  { .config = 0xc4, .sample_type = SAMPLE(BRANCH_STACK), .branch_sample_type = CALL_STACK },
	  { 0xff } },
	{ "precise sampling on an unknown CPU", &unknown_ds, { PRECISE(0xc4) }, { 0xff } },
};

KUNIT_ARRAY_PARAM_DESC(needs, needs_cases, name);

static void needs_of_event(struct kunit *test)
{
	const struct needs_case *c = test->param_value;
	struct pebs_needs needs = accept(test, c->cpu, &c->attr).needs;

	KUNIT_EXPECT_EQ(test, needs.counters, c->needs.counters);
	KUNIT_EXPECT_EQ(test, needs.extras, c->needs.extras);
	KUNIT_EXPECT_EQ(test, needs.value, c->needs.value);
	KUNIT_EXPECT_EQ(test, needs.branch_control, c->needs.branch_control);
}

static const struct refusal_case {
	const char *name;
	const struct test_cpu *cpu;
	struct perf_event_attr attr;
	int error;
	const char *named;
} refusal_cases[] = {
	{ "any thread", &icelake_server, { .config = 0x3c | BIT(21) }, -EINVAL, "config" },
	{ "eq too early", &sapphirerapids, { .config = 0x3c | EQUAL }, -EINVAL, "config" },
	{ "config2", &diamondrapids, { .config = 0x3c, .config2 = 1 }, -EOPNOTSUPP, "config2" },
	{ "sigtrap", &diamondrapids, { LOADS, .sigtrap = 1 }, -EOPNOTSUPP, "sigtrap" },
	{ "output to PT", &sierraforest, { LOADS, .aux_output = 1 }, -EOPNOTSUPP, "AUX" },
	{ "precise count", &diamondrapids, { .config = 0xc0, .precise_ip = 1 }, -EINVAL, "period" },
	{ "precise in guests", &diamondrapids, { LOADS, .exclude_host = 1 }, -EOPNOTSUPP, "guest" },
	{ "neither host nor guest", &diamondrapids, { .exclude_host = 1, .exclude_guest = 1 },
	  -EINVAL, "guest" },
	{ "user XMM", &diamondrapids,
	  { LOADS, .sample_type = SAMPLE(REGS_USER), .sample_regs_user = XMM0 }, -EINVAL, "XMM" },
	{ "imprecise XMM", &diamondrapids,
	  { .sample_period = 9, .sample_type = SAMPLE(REGS_INTR), .sample_regs_intr = XMM0 },
	  -EINVAL, "XMM" },
	{ "precise in_tx", &sapphirerapids, { PRECISE(0xc4 | IN_TX) }, -EOPNOTSUPP, "in_tx" },
	{ "sampled checkpoint", &sapphirerapids, { .config = 0x3c | IN_TX_CP, .sample_period = 9 },
	  -EOPNOTSUPP, "in_tx_cp" },
	{ "absent fixed counter", &sierraforest, { .config = 0x0400 }, -EINVAL, "no counter" },
	{ "loads:ppp", &diamondrapids, { .config = 0x01cd, .precise_ip = 3, .sample_period = 999 },
	  -EOPNOTSUPP, ":pp" },
	{ "timed instructions:ppp", &meteorlake_core,
	  { .config = 0xc0, .precise_ip = 3, .sample_period = 999, .sample_type = SAMPLE(WEIGHT) },
	  -EOPNOTSUPP, ":pp" },
	{ "threshold too high", &diamondrapids, { LOADS, .config1 = 0x10000 }, -EINVAL, "config1" },
	{ "config1 on an unknown CPU", &unknown_ds, { LOADS, .config1 = 30 }, -EOPNOTSUPP,
	  "config1" },
	{ "no kind of branch", &diamondrapids, { LOADS, .sample_type = SAMPLE(BRANCH_STACK) },
	  -EOPNOTSUPP, "branch" },
};

KUNIT_ARRAY_PARAM_DESC(refusal, refusal_cases, name);

static void refusal_names_its_cause(struct kunit *test)
{
	const struct refusal_case *c = test->param_value;
	struct pebs_caps caps = caps_with_tsx(test, c->cpu);
	struct pebs_config config;
	struct pebs_refusal refusal = pebs_encode(&caps, &c->attr, &config);

	KUNIT_ASSERT_EQ(test, refusal.error, c->error);
	KUNIT_EXPECT_NOT_NULL_MSG(test, strstr(refusal.reason, c->named), "%s", refusal.reason);
}

static void hidden_features_are_refused(struct kunit *test)
{
	struct pebs_caps caps = caps_of(test, &diamondrapids);
	struct pebs_config config;

	caps.parts &= ~PEBS_PART_MEMORY;
	KUNIT_EXPECT_EQ(test, pebs_encode(&caps, ATTR(LOADS), &config).error, 0);
	KUNIT_EXPECT_EQ(test, pebs_encode(&caps, ATTR(LOADS, .sample_type = SAMPLE(ADDR)),
					  &config).error, -EOPNOTSUPP);
	caps.extras &= ~BIT(PEBS_LATENCY);
	KUNIT_EXPECT_EQ(test, pebs_encode(&caps, ATTR(LOADS), &config).error, -EOPNOTSUPP);
}

static void privilege_comes_from_the_exclude_bits_alone(struct kunit *test)
{
	const u64 raw = 0x5b00c4;	/* with user, kernel, pin, interrupt and enable set */
	const struct test_cpu *cpu = &diamondrapids;

	KUNIT_EXPECT_EQ(test, accept(test, cpu, ATTR(.config = 0xc4)).select, 0x300c4);
	KUNIT_EXPECT_EQ(test, accept(test, cpu, ATTR(.config = raw, .exclude_kernel = 1)).select,
			0x100c4);
	KUNIT_EXPECT_EQ(test, accept(test, cpu, ATTR(.config = raw, .exclude_user = 1)).select,
			0x200c4);
}

static void precise_events_stay_out_of_guests(struct kunit *test)
{
	struct pebs_config config = accept(test, &diamondrapids, ATTR(.config = 0xc4));

	KUNIT_EXPECT_TRUE(test, !config.host_only && !config.guest_only);
	config = accept(test, &diamondrapids, ATTR(.config = 0xc4, .exclude_host = 1));
	KUNIT_EXPECT_TRUE(test, !config.host_only && config.guest_only);
	config = accept(test, &diamondrapids, ATTR(.config = 0xc4, .exclude_guest = 1));
	KUNIT_EXPECT_TRUE(test, config.host_only && !config.guest_only);
	config = accept(test, &diamondrapids, ATTR(LOADS));
	KUNIT_EXPECT_TRUE(test, config.host_only && !config.guest_only);
}

static void minimum_period_is_for_precise_distribution(struct kunit *test)
{
	struct perf_event_attr attr = { .config = 0xc4, .precise_ip = 3, .sample_period = 128 };

	KUNIT_EXPECT_EQ(test, accept(test, &sapphirerapids, &attr).min_period, 128);
	attr.freq = 1;
	attr.sample_freq = 1;
	KUNIT_EXPECT_EQ(test, accept(test, &alderlake_atom, &attr).min_period, 128);
	KUNIT_EXPECT_EQ(test, accept(test, &icelake_server, &attr).min_period, 1);
	attr.precise_ip = 2;
	KUNIT_EXPECT_EQ(test, accept(test, &sapphirerapids, &attr).min_period, 1);
}

static void mem_loads_aux_is_for_data_sources_on_golden_cove(struct kunit *test)
{
	const u64 fields = SAMPLE(DATA_SRC);
	const struct perf_event_attr *sourced = ATTR(LOADS, .sample_type = fields);
	const struct perf_event_attr *stores = ATTR(PRECISE(0x02cd), .sample_type = fields);

	KUNIT_EXPECT_TRUE(test, accept(test, &sapphirerapids, sourced).needs_aux);
	KUNIT_EXPECT_TRUE(test, accept(test, &alderlake_core, sourced).needs_aux);
	KUNIT_EXPECT_FALSE(test, accept(test, &sapphirerapids, ATTR(LOADS)).needs_aux);
	KUNIT_EXPECT_FALSE(test, accept(test, &sapphirerapids, stores).needs_aux);
	KUNIT_EXPECT_FALSE(test, accept(test, &graniterapids, sourced).needs_aux);
	KUNIT_EXPECT_FALSE(test, accept(test, &meteorlake_core, sourced).needs_aux);
}

/* A field can wait in a batch only if it is in the record or cannot change before the drain. */
static const struct field_case {
	const char *name;
	struct perf_event_attr attr;
	unsigned int parts;
	bool batchable;
} field_cases[] = {
#define FIELD(field, parts, batchable) \
	{ #field, { LOADS, .sample_type = PERF_SAMPLE_##field }, parts, batchable }
	FIELD(IP, 0, true),
	FIELD(TID, 0, true),
	FIELD(TIME, 0, true),
	FIELD(PERIOD, 0, true),
	FIELD(ADDR, PEBS_PART_MEMORY, true),
	FIELD(DATA_SRC, PEBS_PART_MEMORY, true),
	FIELD(WEIGHT, PEBS_PART_MEMORY, true),
	FIELD(WEIGHT_STRUCT, PEBS_PART_MEMORY, true),
	FIELD(TRANSACTION, PEBS_PART_MEMORY, true),
	FIELD(REGS_INTR, PEBS_PART_GPRS, true),
	FIELD(REGS_USER, PEBS_PART_GPRS, false),
	FIELD(READ, 0, false),
	FIELD(PHYS_ADDR, PEBS_PART_MEMORY, false),
	FIELD(DATA_PAGE_SIZE, PEBS_PART_MEMORY, false),
	FIELD(CODE_PAGE_SIZE, 0, false),
	FIELD(CALLCHAIN, PEBS_PART_GPRS, false),
	FIELD(STACK_USER, PEBS_PART_GPRS, false),
	{ "frequency mode", { LOADS, .freq = 1, .use_clockid = 1 }, 0, true },
	{ "a wake-up per sample", { LOADS, .wakeup_events = 1 }, 0, false },
	{ "a wake-up by bytes", { LOADS, .watermark = 1, .wakeup_watermark = 1 }, 0, true },
	{ "user-mode registers", { LOADS, .sample_type = SAMPLE(REGS_USER), .exclude_kernel = 1 },
	  PEBS_PART_GPRS, true },
	{ "XMM", { LOADS, .sample_type = SAMPLE(REGS_INTR), .sample_regs_intr = XMM0 },
	  PEBS_PART_GPRS | PEBS_PART_XMM, true },
	{ "everything in the record",
	  { LOADS, .sample_type = SAMPLE(ADDR) | SAMPLE(REGS_INTR) | SAMPLE(BRANCH_STACK),
	    .sample_regs_intr = XMM0, .branch_sample_type = CALL_STACK }, 0xf, true },
	{ "an abort's code", { PRECISE(0x04c9), .sample_type = SAMPLE(TRANSACTION) },
	  PEBS_PART_MEMORY | PEBS_PART_GPRS, true },
	{ "a call stack in the record",
	  { LOADS, .sample_type = SAMPLE(CALLCHAIN) | SAMPLE(BRANCH_STACK),
	    .branch_sample_type = CALL_STACK, .exclude_kernel = 1 }, PEBS_PART_BRANCHES, true },
	{ "a kernel stack beside it",
	  { LOADS, .sample_type = SAMPLE(CALLCHAIN) | SAMPLE(BRANCH_STACK),
	    .branch_sample_type = CALL_STACK }, PEBS_PART_GPRS | PEBS_PART_BRANCHES, false },
};

KUNIT_ARRAY_PARAM_DESC(field, field_cases, name);

static void parts_and_batching(struct kunit *test)
{
	const struct field_case *c = test->param_value;
	struct pebs_config config = accept(test, &diamondrapids, &c->attr);

	KUNIT_EXPECT_EQ(test, config.parts, c->parts);
	KUNIT_EXPECT_EQ(test, config.batchable, c->batchable);
}

static struct perf_event_attr random_attr(struct rnd_state *random)
{
	static const u16 codes[] = {
		0x01cd, 0x02cd, 0x05d0, 0x012a, 0x012b, 0x02b7, 0x08b7, 0x01bb, 0x08d6, 0x03c6,
		0x0227, 0x00c0, 0x0100, 0x0300, 0x0f00, 0x003c,
	};
	struct perf_event_attr attr = { .sample_period = 1000 };

	attr.config = codes[random_below(random, ARRAY_SIZE(codes))];
	attr.config |= BIT_ULL(random_below(random, 64)) * random_below(random, 2);
	attr.config1 = BIT_ULL(random_below(random, 64)) * random_below(random, 2);
	attr.precise_ip = random_below(random, 4);
	attr.sample_period *= random_below(random, 4);
	return attr;
}

static bool is_legal(const struct pebs_caps *caps, const struct pebs_config *config)
{
	u64 writable = 0x3ff87ffff | (caps->version >= 6 ? 0xff1000000000 : 0);
	u64 counters = config->needs.counters;

	if ((counters >> 32) && (config->select & ~(USER_AND_KERNEL | 0xffffULL)))
		return false;
	return counters && !(counters & ~caps->counters) && !(config->select & ~writable) &&
	       !(config->needs.extras & ~caps->extras);
}

/* Extra config bits once slipped past the built-in driver's checks, into a reserved bit. */
static void accepted_events_reach_no_reserved_bit(struct kunit *test)
{
	static const struct test_cpu *const cpus[] = {
		&icelake_server, &sapphirerapids, &diamondrapids, &alderlake_atom, &novalake_atom,
	};
	unsigned int accepted = 0;

	for (unsigned int seed = 0; seed < NR_RANDOM_CASES; seed++) {
		struct rnd_state random = seeded(seed);
		struct pebs_caps caps = caps_with_tsx(test, cpus[seed % ARRAY_SIZE(cpus)]);
		struct perf_event_attr attr = random_attr(&random);
		struct pebs_config config;

		/* A hypervisor may hide any counter or register. */
		if (seed % 3 == 0) {
			caps.counters &= random_word(&random);
			caps.extras &= random_word(&random);
		}
		if (pebs_encode(&caps, &attr, &config).error)
			continue;
		accepted++;
		KUNIT_ASSERT_TRUE_MSG(test, is_legal(&caps, &config),
				      "seed %u: config %#llx on %s needs counters %#llx", seed,
				      attr.config, caps.core->name, config.needs.counters);
	}
	KUNIT_EXPECT_GT(test, accepted, NR_RANDOM_CASES / 4);
}

static struct kunit_case encode_cases[] = {
	KUNIT_CASE_PARAM(needs_of_event, needs_gen_params),
	KUNIT_CASE_PARAM(refusal_names_its_cause, refusal_gen_params),
	KUNIT_CASE(hidden_features_are_refused),
	KUNIT_CASE(privilege_comes_from_the_exclude_bits_alone),
	KUNIT_CASE(precise_events_stay_out_of_guests),
	KUNIT_CASE(minimum_period_is_for_precise_distribution),
	KUNIT_CASE(mem_loads_aux_is_for_data_sources_on_golden_cove),
	KUNIT_CASE_PARAM(parts_and_batching, field_gen_params),
	KUNIT_CASE(accepted_events_reach_no_reserved_bit),
	{}
};

PEBS_SUITE(encode);
