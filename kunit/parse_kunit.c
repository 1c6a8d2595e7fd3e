// SPDX-License-Identifier: GPL-2.0
/* The record parser, on built, fragmented and damaged records. */
#include <linux/slab.h>

#include "builder.h"
#include "record_rules.h"
#include "suite.h"

#define NR_RANDOM_CASES	5000

static const struct format_case {
	const char *name;
	unsigned int format;
} format_cases[] = {
	{ "format 4", 4 }, { "format 5", 5 }, { "format 6", 6 }, { "architectural", ARCHITECTURAL },
};

KUNIT_ARRAY_PARAM_DESC(format, format_cases, name);

static unsigned int format_of(struct kunit *test)
{
	const struct format_case *c = test->param_value;

	return c ? c->format : ARCHITECTURAL;
}

static struct buffer *new_buffer(struct kunit *test)
{
	struct buffer *buffer = kunit_kzalloc(test, sizeof(*buffer), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, buffer);
	return buffer;
}

static u64 *put_record(struct buffer *buffer, unsigned int format, unsigned int parts,
		       unsigned int nr_branches)
{
	return format == ARCHITECTURAL ? put_fragment(buffer, BASIC | parts, nr_branches) :
					 put_ds_record(buffer, parts, nr_branches);
}

static void expect_fields(struct kunit *test, const u64 *words, unsigned int part,
			  unsigned int first, unsigned int count)
{
	for (unsigned int n = 0; n < count; n++)
		KUNIT_ASSERT_EQ_MSG(test, words[n], FIELD(part, first + n), "part %#x", part);
}

/* The buffer holds one good record from @start on. */
static struct pebs_layout expect_record(struct kunit *test, const struct buffer *buffer,
					size_t start, unsigned int parts, unsigned int nr_branches)
{
	const void *record = (const void *)buffer->words + start;
	size_t size = buffer->size - start;
	unsigned int format = format_of(test);
	struct pebs_layout layout;

	KUNIT_ASSERT_EQ_MSG(test, pebs_parse(format, parts, record, size, &layout),
			    PEBS_PARSED_RECORD, "parts %#x", parts);
	KUNIT_ASSERT_EQ(test, layout.size, size);
	KUNIT_ASSERT_EQ(test, layout.parts, parts);
	KUNIT_ASSERT_EQ(test, layout.nr_branches, parts & BRANCHES ? nr_branches : 0);
	KUNIT_ASSERT_TRUE(test, parts_are_sound(&layout));
	KUNIT_EXPECT_EQ(test, pebs_retire_latency(format, record, &layout), RETIRE_LATENCY);

	expect_fields(test, record + layout.basic, BASIC, 0, 3);
	expect_fields(test, record + layout.address, MEMORY, 0, parts & MEMORY ? 1 : 0);
	expect_fields(test, record + layout.access, MEMORY, 1, parts & MEMORY ? 3 : 0);
	expect_fields(test, record + layout.gprs, GPRS, 0, parts & GPRS ? 18 : 0);
	expect_fields(test, record + layout.xmm, XMM, 0, parts & XMM ? 32 : 0);
	expect_fields(test, record + layout.branches, BRANCHES, 0, 3 * layout.nr_branches);
	return layout;
}

static void expect_skip(struct kunit *test, const struct buffer *buffer, enum pebs_parsed parsed,
			size_t size)
{
	struct pebs_layout layout;

	KUNIT_ASSERT_EQ_MSG(test, pebs_parse(format_of(test), 0, buffer, buffer->size, &layout),
			    parsed, "header %#llx, %zu bytes", buffer->words[0], buffer->size);
	KUNIT_ASSERT_EQ_MSG(test, layout.size, size, "header %#llx", buffer->words[0]);
}

/* All that the buffer holds is damage, and a good record after it is not lost. */
static void expect_damage(struct kunit *test, struct buffer *buffer)
{
	size_t size = buffer->size;

	expect_skip(test, buffer, PEBS_PARSED_DAMAGE, size);
	put_record(buffer, format_of(test), MEMORY, 0);
	expect_skip(test, buffer, PEBS_PARSED_DAMAGE, size);
	expect_record(test, buffer, size, MEMORY, 0);
	buffer->size = 0;
}

static void every_set_of_parts(struct kunit *test)
{
	struct buffer *buffer = new_buffer(test);
	unsigned int format = format_of(test);

	for (unsigned int parts = 0; parts <= ALL_PARTS; parts++) {
		for (unsigned int nr_branches = 8; nr_branches <= 32; nr_branches += 8) {
			buffer->size = 0;
			put_record(buffer, format, parts, nr_branches);
			expect_record(test, buffer, 0, parts, nr_branches);
			KUNIT_EXPECT_EQ(test, pebs_record_size(format, parts, nr_branches),
					buffer->size);
		}
	}
}

static void structures_follow_the_hardware(struct kunit *test)
{
	const struct pebs_record_gprs gprs = {
		.flags = 0, .ip = 1, .ax = 2, .cx = 3, .dx = 4, .bx = 5, .sp = 6, .bp = 7,
		.si = 8, .di = 9, .r8 = 10, .r9 = 11, .r10 = 12, .r11 = 13, .r12 = 14, .r13 = 15,
		.r14 = 16, .r15 = 17,
	};
	const struct pebs_record_basic basic = { .ip = 0, .counters = 1, .tsc = 2 };
	const struct pebs_record_access access = { .source = 0, .latency = 1, .tsx = 2 };
	const struct pebs_record_branch branch = { .from = 0, .to = 1, .info = 2 };
	u64 counting[18];

	for (unsigned int n = 0; n < ARRAY_SIZE(counting); n++)
		counting[n] = n;
	KUNIT_EXPECT_MEMEQ(test, &gprs, counting, 144);
	KUNIT_EXPECT_MEMEQ(test, &basic, counting, 24);
	KUNIT_EXPECT_MEMEQ(test, &access, counting, 24);
	KUNIT_EXPECT_MEMEQ(test, &branch, counting, 24);
}

static void layout_is_reused_for_like_records_only(struct kunit *test)
{
	struct buffer *buffer = new_buffer(test);
	unsigned int format = format_of(test);
	struct pebs_layout layout;
	u64 *next;

	put_record(buffer, format, MEMORY | BRANCHES, 8);
	layout = expect_record(test, buffer, 0, MEMORY | BRANCHES, 8);

	next = put_record(buffer, format, MEMORY | BRANCHES, 8);
	if (format != ARCHITECTURAL)
		*next ^= GENMASK_ULL(47, 32);	/* another retire latency */
	KUNIT_EXPECT_TRUE(test, pebs_has_layout(next, layout.size, &layout));
	KUNIT_EXPECT_FALSE(test, pebs_has_layout(next, layout.size - 8, &layout));
	KUNIT_EXPECT_FALSE(test, pebs_has_layout(next, 4096, &PEBS_NO_LAYOUT));

	next = put_record(buffer, format, MEMORY | BRANCHES, 16);
	KUNIT_EXPECT_FALSE(test, pebs_has_layout(next, 4096, &layout));
	next = put_record(buffer, format, GPRS | BRANCHES, 8);
	KUNIT_EXPECT_FALSE(test, pebs_has_layout(next, 4096, &layout));
}

static void retire_latency_needs_its_valid_bit(struct kunit *test)
{
	struct buffer *buffer = new_buffer(test);
	u64 *record = put_fragment(buffer, BASIC, 0);
	struct pebs_layout layout = expect_record(test, buffer, 0, 0, 0);

	record[5] = ~BIT_ULL(16);
	KUNIT_EXPECT_EQ(test, pebs_retire_latency(ARCHITECTURAL, record, &layout), 0);
}

/* A set bit in @cuts begins a new fragment before that part. */
static void put_fragments(struct buffer *buffer, unsigned int cuts, size_t padding)
{
	unsigned int parts = BASIC;

	for (unsigned int part = MEMORY; part <= BRANCHES; part <<= 1) {
		if (cuts & part) {
			put_fragment(buffer, parts | CONTINUED, 0);
			if (padding)
				put_padding(buffer, padding);
			parts = 0;
		}
		parts |= part;
	}
	put_fragment(buffer, parts, 32);
}

static void every_way_to_fragment(struct kunit *test)
{
	struct buffer *buffer = new_buffer(test);
	struct pebs_layout layout;

	for (unsigned int cuts = 1; cuts <= ALL_PARTS; cuts++) {
		for (size_t padding = 0; padding <= 96; padding += 16) {
			buffer->size = 0;
			put_fragments(buffer, cuts, padding);
			layout = expect_record(test, buffer, 0, ALL_PARTS, 32);
			/* The first header does not tell where the later fragments lie. */
			KUNIT_EXPECT_FALSE(test, pebs_has_layout(buffer, buffer->size, &layout));
		}
	}
}

static void padding_between_records_is_not_damage(struct kunit *test)
{
	struct buffer *buffer = new_buffer(test);

	put_padding(buffer, 48);
	expect_skip(test, buffer, PEBS_PARSED_PADDING, 48);
	put_fragment(buffer, BASIC, 0);
	expect_skip(test, buffer, PEBS_PARSED_PADDING, 48);
}

static void wrong_sizes_are_damage(struct kunit *test)
{
	struct buffer *buffer = new_buffer(test);
	unsigned int format = format_of(test), shift = format == ARCHITECTURAL ? 0 : 48;
	const u64 size = format == ARCHITECTURAL ? 128 : 64;
	const u64 sizes[] = { 0, 8, 16, size - 16, size + 1, size + 8, 2 * size, 4096, 0xffff };

	for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++) {
		*put_record(buffer, format, MEMORY, 0) ^= (size ^ sizes[i]) << shift;
		expect_damage(test, buffer);
	}
}

/* We never ask for counter values or wide vectors, and could not find our way past them. */
static void unknown_parts_are_damage(struct kunit *test)
{
	struct buffer *buffer = new_buffer(test);
	unsigned int format = format_of(test);
	u64 bits = format == ARCHITECTURAL ? GENMASK_ULL(39, 35) | GENMASK_ULL(55, 50) :
					     GENMASK_ULL(23, 4);

	for (; bits; bits &= bits - 1) {
		*put_record(buffer, format, MEMORY, 0) |= bits & -bits;
		expect_damage(test, buffer);
	}
}

static void missing_parts_are_damage(struct kunit *test)
{
	struct buffer *buffer = new_buffer(test);
	unsigned int format = format_of(test);
	struct pebs_layout layout;

	put_record(buffer, format, MEMORY | XMM, 0);
	for (unsigned int asked = 0; asked <= ALL_PARTS; asked++)
		KUNIT_EXPECT_EQ(test, pebs_parse(format, asked, buffer, buffer->size, &layout),
				asked & ~(MEMORY | XMM) ? PEBS_PARSED_DAMAGE : PEBS_PARSED_RECORD);
}

static void misplaced_fragments_are_damage(struct kunit *test)
{
	struct buffer *buffer = new_buffer(test);

	put_fragment(buffer, MEMORY, 0);
	expect_damage(test, buffer);

	put_fragment(buffer, BASIC | CONTINUED, 0);
	expect_damage(test, buffer);

	put_fragment(buffer, BASIC | CONTINUED, 0);
	put_padding(buffer, 32);
	expect_damage(test, buffer);

	put_fragment(buffer, BASIC | GPRS | CONTINUED, 0);
	put_fragment(buffer, GPRS, 0);
	expect_damage(test, buffer);
}

static void wrong_branch_depths_are_damage(struct kunit *test)
{
	/* The last one times 24 wraps round to the right size. */
	static const u64 depths[] = { 0, 24, 33, U32_MAX, BIT_ULL(32) + 32, BIT_ULL(61) + 32 };
	struct buffer *buffer = new_buffer(test);

	for (unsigned int i = 0; i < ARRAY_SIZE(depths); i++) {
		put_fragment(buffer, BASIC | BRANCHES, 32)[10] = depths[i];
		expect_damage(test, buffer);
	}
}

/* Their sizes add up, but no CPU has that many entries and a sample has no room for them. */
static void more_than_32_branches_are_damage(struct kunit *test)
{
	struct buffer *buffer = new_buffer(test);

	put_record(buffer, format_of(test), BRANCHES, 34);
	expect_damage(test, buffer);
}

/* In memory of the exact size, so that KASAN sees a read past the end. */
static unsigned int count_records(struct kunit *test, const struct buffer *buffer, size_t length)
{
	void *bytes = kmemdup(buffer->words, length, GFP_KERNEL);
	unsigned int records;
	const char *fault;

	KUNIT_ASSERT_NOT_NULL(test, bytes);
	fault = walk_records(format_of(test), 0, bytes, length, &records);
	kfree(bytes);
	KUNIT_ASSERT_NULL_MSG(test, fault, "%s", fault);
	return records;
}

/* As when the buffer fills. */
static void unfinished_record_is_dropped(struct kunit *test)
{
	struct buffer *buffer = new_buffer(test);
	size_t first;

	put_record(buffer, format_of(test), MEMORY, 0);
	first = buffer->size;
	if (format_of(test) == ARCHITECTURAL)
		put_fragments(buffer, GPRS | BRANCHES, 16);
	else
		put_ds_record(buffer, ALL_PARTS, 32);
	for (size_t length = 1; length <= buffer->size; length += length < first ? 1 : 4)
		KUNIT_ASSERT_EQ_MSG(test, count_records(test, buffer, length),
				    (length >= first) + (length == buffer->size),
				    "%zu bytes", length);
}

/* One record among three is hit, mostly in its header. The one before it is never lost. */
static void random_damage_is_survived(struct kunit *test)
{
	struct buffer *buffer = new_buffer(test);
	struct rnd_state random = seeded(format_of(test));
	unsigned int lost = 0, records;

	for (unsigned int i = 0; i < NR_RANDOM_CASES; i++) {
		u64 *victim;

		buffer->size = 0;
		put_record(buffer, format_of(test), 0, 0);
		victim = put_record(buffer, format_of(test), random_below(&random, 16), 24);
		put_record(buffer, format_of(test), MEMORY, 0);
		for (unsigned int hits = 1 + random_below(&random, 3); hits; hits--)
			victim[random_below(&random, 2) * random_below(&random, 11)] ^=
				BIT_ULL(random_below(&random, 64));
		records = count_records(test, buffer, buffer->size);
		KUNIT_ASSERT_TRUE_MSG(test, records >= 1 && records <= 3, "case %u", i);
		lost += records < 3;
	}
	KUNIT_EXPECT_GT(test, lost, NR_RANDOM_CASES / 10);
}

static struct kunit_case parse_cases[] = {
	KUNIT_CASE_PARAM(every_set_of_parts, format_gen_params),
	KUNIT_CASE(structures_follow_the_hardware),
	KUNIT_CASE_PARAM(layout_is_reused_for_like_records_only, format_gen_params),
	KUNIT_CASE(retire_latency_needs_its_valid_bit),
	KUNIT_CASE(every_way_to_fragment),
	KUNIT_CASE(padding_between_records_is_not_damage),
	KUNIT_CASE_PARAM(wrong_sizes_are_damage, format_gen_params),
	KUNIT_CASE_PARAM(unknown_parts_are_damage, format_gen_params),
	KUNIT_CASE_PARAM(missing_parts_are_damage, format_gen_params),
	KUNIT_CASE(misplaced_fragments_are_damage),
	KUNIT_CASE(wrong_branch_depths_are_damage),
	KUNIT_CASE_PARAM(more_than_32_branches_are_damage, format_gen_params),
	KUNIT_CASE_PARAM(unfinished_record_is_dropped, format_gen_params),
	KUNIT_CASE_PARAM(random_damage_is_survived, format_gen_params),
	{}
};

PEBS_SUITE(parse);
