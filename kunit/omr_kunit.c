// SPDX-License-Identifier: GPL-2.0
/*
 * Data-source decoding. The vectors are what Linux 7.3 reports: see
 * tools/vectors/data-source/README.rst.
 */
#include <linux/bitfield.h>

#include "omr/omr.h"
#include "suite.h"

struct vector {
	u16 word;
	u64 load;
	u64 store;
};

#include "sources.h"

/* Fields of union perf_mem_data_src. */
#define SNOOP_FIELD	GENMASK_ULL(23, 19)
#define FORWARDED	BIT_ULL(38)
#define REGION_FIELD	GENMASK_ULL(50, 46)

/* Fields of the OMR byte. */
#define SOURCE		GENMASK(3, 0)
#define HITM		BIT(5)
#define SNOOP		BIT(6)

static u64 snoop_of(u8 byte)
{
	return FIELD_GET(SNOOP_FIELD, parse_omr_data_source(byte));
}

static void every_omr_byte(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, ARRAY_SIZE(omr_vectors), 256);
	for (unsigned int byte = 0; byte < 256; byte++) {
		KUNIT_ASSERT_EQ(test, omr_vectors[byte].word, byte);
		KUNIT_EXPECT_EQ_MSG(test, parse_omr_data_source(byte), omr_vectors[byte].load,
				    "byte %#x", byte);
	}
}

/* The next three are the mistakes of the first version in Linux. */
static void promoted_is_the_high_bit_of_the_snoop_result(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, snoop_of(0x82), PERF_MEM_SNOOP_HIT);
	KUNIT_EXPECT_EQ(test, snoop_of(0xc2), PERF_MEM_SNOOP_NONE);
}

static void shared_cache_has_one_snoop_result(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, snoop_of(0x02), PERF_MEM_SNOOP_NA);
	KUNIT_EXPECT_EQ(test, snoop_of(0x42), PERF_MEM_SNOOP_MISS);
	for (unsigned int byte = HITM | 2; byte < 256; byte += SNOOP)
		KUNIT_EXPECT_EQ_MSG(test, snoop_of(byte), PERF_MEM_SNOOP_HITM, "byte %#x", byte);
}

static void memory_and_mmio_are_not_snoop_hits(struct kunit *test)
{
	for (unsigned int byte = 0; byte < 256; byte++)
		if (FIELD_GET(SOURCE, byte) >= 7)
			KUNIT_EXPECT_EQ_MSG(test, snoop_of(byte), PERF_MEM_SNOOP_NONE,
					    "byte %#x", byte);
}

static void other_caches_hit_and_may_forward(struct kunit *test)
{
	for (unsigned int byte = 0; byte < 256; byte++) {
		u64 snoop = byte & HITM ? PERF_MEM_SNOOP_HITM : PERF_MEM_SNOOP_HIT;

		if (FIELD_GET(SOURCE, byte) < 3 || FIELD_GET(SOURCE, byte) > 6)
			continue;
		KUNIT_EXPECT_EQ_MSG(test, snoop_of(byte), snoop, "byte %#x", byte);
		KUNIT_EXPECT_EQ_MSG(test, !!(parse_omr_data_source(byte) & FORWARDED),
				    !!(byte & SNOOP), "byte %#x", byte);
	}
}

/* The headers of this kernel have no mem_region. */
static void source_becomes_the_region(struct kunit *test)
{
	for (unsigned int source = 2; source < 16; source++)
		KUNIT_EXPECT_EQ(test, FIELD_GET(REGION_FIELD, parse_omr_data_source(source)),
				source);
}

static const struct core_case {
	const char *name;
	const struct omr_core *core;
	const struct vector *vectors;
	size_t count;
	u64 used;	/* the bits of the word that Linux looks at */
} core_cases[] = {
#define CORE(id, bits) { #id, &omr_##id, id##_vectors, ARRAY_SIZE(id##_vectors), bits }
	CORE(sunnycove, 0x3f),
	CORE(sunnycove_server, 0x3f),
	CORE(goldencove, 0xff),
	CORE(goldencove_server, 0xff),
	CORE(gracemont, 0x7f),
	CORE(crestmont, 0xef),
	CORE(lioncove, 0x3cff),
	CORE(panthercove, 0x79ff),
	CORE(arcticwolf, 0x79ff),
};

KUNIT_ARRAY_PARAM_DESC(core, core_cases, name);

static void expect_vectors(struct kunit *test, const struct core_case *c, u64 extra_bits)
{
	KUNIT_ASSERT_GE(test, c->count, 256);
	for (const struct vector *v = c->vectors; v < c->vectors + c->count; v++) {
		u64 word = v->word | extra_bits;

		KUNIT_ASSERT_EQ_MSG(test, omr_decode(c->core, OMR_LOAD_LATENCY, word), v->load,
				    "word %#llx", word);
		KUNIT_ASSERT_EQ_MSG(test, omr_decode(c->core, OMR_STORE_LATENCY, word), v->store,
				    "word %#llx", word);
	}
}

static void loads_and_stores_match_linux(struct kunit *test)
{
	expect_vectors(test, test->param_value, 0);
}

static void other_bits_change_nothing(struct kunit *test)
{
	const struct core_case *c = test->param_value;

	expect_vectors(test, c, ~c->used);
}

static void every_core_has_vectors(struct kunit *test)
{
	size_t count = 0;

	while (omr_cores[count])
		count++;
	KUNIT_EXPECT_EQ(test, count, ARRAY_SIZE(core_cases));
}

/* As precise_datala_hsw() and get_data_src() in Linux 7.3. They need no core. */
static void other_events_give_the_operation_at_most(struct kunit *test)
{
	for (u64 word = 0; word < 0x10000; word++) {
		KUNIT_ASSERT_EQ(test, omr_decode(NULL, OMR_NONE, word), 0x1e05080021);
		KUNIT_ASSERT_EQ(test, omr_decode(NULL, OMR_LOAD, word), 0x1e05080022);
		KUNIT_ASSERT_EQ(test, omr_decode(NULL, OMR_STORE, word),
				word & 1 ? 0x1e05080144 : 0x1e05080184);
	}
}

static struct kunit_case omr_cases[] = {
	KUNIT_CASE(every_omr_byte),
	KUNIT_CASE(promoted_is_the_high_bit_of_the_snoop_result),
	KUNIT_CASE(shared_cache_has_one_snoop_result),
	KUNIT_CASE(memory_and_mmio_are_not_snoop_hits),
	KUNIT_CASE(other_caches_hit_and_may_forward),
	KUNIT_CASE(source_becomes_the_region),
	KUNIT_CASE_PARAM(loads_and_stores_match_linux, core_gen_params),
	KUNIT_CASE_PARAM(other_bits_change_nothing, core_gen_params),
	KUNIT_CASE(every_core_has_vectors),
	KUNIT_CASE(other_events_give_the_operation_at_most),
	{}
};

PEBS_SUITE(omr);
