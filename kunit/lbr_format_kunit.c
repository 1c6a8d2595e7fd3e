// SPDX-License-Identifier: GPL-2.0
/* Branch filters and entries. Register values are those of Linux's intel/lbr.c. */
#include "pebs/lib/lbr_format.h"
#include "suite.h"

#define WANT(what)	PERF_SAMPLE_BRANCH_##what
#define USER_ANY	(WANT(USER) | WANT(ANY))
#define BOTH		(WANT(USER) | WANT(KERNEL))

#define KERNEL		0xffffffff81000000
#define USER		0x401000

/* Fields of an entry's third word. */
#define TYPE(n)		((u64)(n) << 56)
#define FAR		TYPE(8)
#define TIMED		BIT_ULL(60)
#define ABORT		BIT_ULL(61)
#define IN_TX		BIT_ULL(62)
#define MISPREDICTED	BIT_ULL(63)

static const struct pebs_lbr_caps architectural = {
	.depth = 32, .architectural = true, .call_stack = true, .mispredicts = true, .cycles = true,
	.types = true,
};

static const struct pebs_lbr_caps legacy = {
	.depth = 32, .call_stack = true, .mispredicts = true, .cycles = true,
};

static struct pebs_branch_filter filter_for(struct kunit *test, const struct pebs_lbr_caps *lbr,
					    u64 wanted)
{
	struct pebs_branch_filter filter;

	KUNIT_ASSERT_NULL(test, pebs_branch_encode(lbr, wanted, &filter));
	return filter;
}

static const struct filter_case {
	const char *name;
	u64 wanted;
	u64 lbr_ctl;
	u64 lbr_select;
} filter_cases[] = {
	{ "any", BOTH | WANT(ANY), 0x7f0007, 0x000 },
	{ "any,u", USER_ANY, 0x7f0005, 0x001 },
	{ "any,k", WANT(KERNEL) | WANT(ANY), 0x7f0003, 0x002 },
	{ "cond", BOTH | WANT(COND), 0x010007, 0x1f8 },
	{ "call", BOTH | WANT(CALL), 0x080007, 0x1f4 },
	{ "ind_call", BOTH | WANT(IND_CALL), 0x100007, 0x1ec },
	{ "ind_jmp", BOTH | WANT(IND_JUMP), 0x040007, 0x1bc },
	{ "any_call", BOTH | WANT(ANY_CALL), 0x580007, 0x0e4 },
	{ "any_ret", BOTH | WANT(ANY_RETURN), 0x600007, 0x0dc },
	{ "cond,call", BOTH | WANT(COND) | WANT(CALL), 0x090007, 0x1f0 },
	{ "stack,u", WANT(USER) | WANT(CALL_STACK) | WANT(NO_FLAGS) | WANT(NO_CYCLES) |
		     WANT(HW_INDEX), 0x38000d, 0x3c5 },
};

KUNIT_ARRAY_PARAM_DESC(filter, filter_cases, name);

static void filter_registers(struct kunit *test)
{
	const struct filter_case *c = test->param_value;
	bool stack = c->wanted & WANT(CALL_STACK);
	u64 control = filter_for(test, &architectural, c->wanted).control;

	KUNIT_EXPECT_EQ(test, control, c->lbr_ctl);
	KUNIT_EXPECT_EQ(test, pebs_branch_is_call_stack(&architectural, control), stack);

	control = filter_for(test, &legacy, c->wanted).control;
	KUNIT_EXPECT_NE(test, control, 0);
	KUNIT_EXPECT_EQ(test, control >> PEBS_LEGACY_SHIFT, c->lbr_select);
	KUNIT_EXPECT_EQ(test, pebs_branch_is_call_stack(&legacy, control), stack);
}

static void impossible_filters_are_refused(struct kunit *test)
{
	const struct pebs_lbr_caps none = {}, flat = { .depth = 8, .architectural = true };
	const u64 stack = WANT(USER) | WANT(CALL_STACK);
	struct pebs_branch_filter filter;

	KUNIT_EXPECT_NOT_NULL(test, pebs_branch_encode(&none, USER_ANY, &filter));
	KUNIT_EXPECT_NOT_NULL(test, pebs_branch_encode(&flat, stack, &filter));
	KUNIT_EXPECT_NOT_NULL(test, pebs_branch_encode(&legacy, stack | WANT(COND), &filter));
	KUNIT_EXPECT_NOT_NULL(test, pebs_branch_encode(&legacy, WANT(USER), &filter));
	KUNIT_EXPECT_NOT_NULL(test, pebs_branch_encode(&flat, USER_ANY | WANT(COUNTERS), &filter));
}

/* The address of each, less USER or KERNEL, is its index. */
enum { NOP, JCC, CALL, RET, SYSCALL, SYSRET, IRET, UNREADABLE };

static const struct instruction {
	const char *name;
	u8 bytes[6];
	u8 size;
	unsigned int type;
} instructions[] = {
	[NOP] = { "nop", { 0x90 }, 1, PERF_BR_UNKNOWN },
	[JCC] = { "jne", { 0x75, 0x10 }, 2, PERF_BR_COND },
	[CALL] = { "call", { 0xe8, 1, 2, 3, 4 }, 5, PERF_BR_CALL },
	[RET] = { "ret", { 0xc3 }, 1, PERF_BR_RET },
	[SYSCALL] = { "syscall", { 0x0f, 0x05 }, 2, PERF_BR_SYSCALL },
	[SYSRET] = { "sysretq", { 0x48, 0x0f, 0x07 }, 3, PERF_BR_SYSRET },
	[IRET] = { "iretq", { 0x48, 0xcf }, 2, PERF_BR_ERET },
	[UNREADABLE] = { "nothing", { 0xc3 }, 0, PERF_BR_UNKNOWN },
	{ "jg near", { 0x0f, 0x8f, 1, 2, 3, 4 }, 6, PERF_BR_COND },
	{ "loop", { 0xe2, 0xfe }, 2, PERF_BR_COND },
	{ "jrcxz", { 0xe3, 0x02 }, 2, PERF_BR_COND },
	{ "jmp short", { 0xeb, 0x02 }, 2, PERF_BR_UNCOND },
	{ "bnd jmp", { 0xf2, 0xe9, 1, 2, 3, 4 }, 6, PERF_BR_UNCOND },
	{ "notrack jmp *%r8", { 0x3e, 0x41, 0xff, 0xe0 }, 4, PERF_BR_IND },
	{ "call *%fs:(%rax)", { 0x64, 0xff, 0x10 }, 3, PERF_BR_IND_CALL },
	{ "rep ret", { 0xf3, 0xc3 }, 2, PERF_BR_RET },
	{ "ret $8", { 0xc2, 8, 0 }, 3, PERF_BR_RET },
	{ "sysenter", { 0x0f, 0x34 }, 2, PERF_BR_SYSCALL },
	{ "push (%rax)", { 0xff, 0x30 }, 2, PERF_BR_UNKNOWN },
	{ "inc %eax", { 0xff, 0xc0 }, 2, PERF_BR_UNKNOWN },
	{ "setne", { 0x0f, 0x95, 0xc0 }, 3, PERF_BR_UNKNOWN },
	{ "cut after a prefix", { 0x48, 0xcf }, 1, PERF_BR_UNKNOWN },
	{ "cut after 0x0f", { 0x0f, 0x05 }, 1, PERF_BR_UNKNOWN },
	{ "cut after 0xff", { 0xff, 0xd0 }, 1, PERF_BR_UNKNOWN },
};

KUNIT_ARRAY_PARAM_DESC(instruction, instructions, name);

static void instruction_is_classified(struct kunit *test)
{
	const struct instruction *c = test->param_value;

	KUNIT_EXPECT_EQ(test, pebs_branch_classify(c->bytes, c->size), c->type);
}

static size_t read_code(u64 address, u8 *code, size_t size)
{
	const struct instruction *instruction = &instructions[address & 0xff];

	size = min(size, instruction->size);
	memcpy(code, instruction->bytes, size);
	return size;
}

/* Returns an entry whose source is 0 if the branch was dropped. */
static struct perf_branch_entry decode(struct kunit *test, const struct pebs_lbr_caps *lbr,
				       u64 wanted, u64 from, u64 to, u64 info)
{
	struct pebs_branch_filter filter = filter_for(test, lbr, wanted);
	const struct pebs_record_branch branch = { from, to, info };
	struct perf_branch_entry entry = {};
	unsigned int kept = pebs_branch_decode(lbr, &filter, &branch, 1, read_code, &entry);

	KUNIT_ASSERT_EQ(test, kept, !!entry.from);
	return entry;
}

static void entry_fields(struct kunit *test)
{
	const struct pebs_lbr_caps bare = { .depth = 8, .architectural = true };
	struct perf_branch_entry entry;

	entry = decode(test, &architectural, USER_ANY, USER, 7, MISPREDICTED | TIMED | 0x1abcd);
	KUNIT_EXPECT_TRUE(test, entry.from == USER && entry.to == 7 && entry.cycles == 0xabcd);
	KUNIT_EXPECT_TRUE(test, entry.mispred && !entry.predicted && !entry.in_tx && !entry.abort);

	entry = decode(test, &architectural, USER_ANY, USER, 7, IN_TX | 99);
	KUNIT_EXPECT_TRUE(test, entry.predicted && !entry.mispred && entry.in_tx && !entry.cycles);

	entry = decode(test, &legacy, USER_ANY, USER, 7, ABORT | 99);
	KUNIT_EXPECT_TRUE(test, entry.abort && entry.cycles == 99);

	entry = decode(test, &bare, USER_ANY, USER, 7, MISPREDICTED | TIMED | 99);
	KUNIT_EXPECT_TRUE(test, !entry.mispred && !entry.predicted && !entry.cycles);
}

static void near_types_come_from_the_entry(struct kunit *test)
{
	static const unsigned int types[] = {
		PERF_BR_COND, PERF_BR_IND, PERF_BR_UNCOND, PERF_BR_IND_CALL, PERF_BR_CALL,
		PERF_BR_RET,
	};

	for (unsigned int n = 0; n < ARRAY_SIZE(types); n++) {
		unsigned int type = decode(test, &architectural, USER_ANY | WANT(TYPE_SAVE),
					   USER + UNREADABLE, USER, TYPE(n)).type;

		KUNIT_EXPECT_EQ(test, type, types[n]);
	}
}

static const struct crossing {
	const char *name;
	u64 from;
	u64 to;
	u64 info;
	unsigned int type;
	u64 kept_by;
} crossings[] = {
	{ "call", USER + CALL, USER, TYPE(4), PERF_BR_CALL, WANT(ANY_CALL) },
	{ "return", KERNEL + RET, KERNEL, TYPE(5), PERF_BR_RET, WANT(ANY_RETURN) },
	{ "system call", USER + SYSCALL, KERNEL, FAR, PERF_BR_SYSCALL, WANT(ANY_CALL) },
	{ "its return", KERNEL + SYSRET, USER, FAR, PERF_BR_SYSRET, WANT(ANY_RETURN) },
	{ "interrupt before a return", USER + RET, KERNEL, FAR, PERF_BR_IRQ, WANT(ANY_CALL) },
	{ "interrupt in the kernel", KERNEL + NOP, KERNEL, FAR, PERF_BR_IRQ, WANT(ANY_CALL) },
	{ "fault on a fetch", USER + UNREADABLE, KERNEL, FAR, PERF_BR_IRQ, WANT(ANY_CALL) },
	{ "interrupt return", KERNEL + IRET, USER, FAR, PERF_BR_ERET, WANT(ANY_RETURN) },
};

KUNIT_ARRAY_PARAM_DESC(crossing, crossings, name);

/* The hardware lets all far branches through for either filter. */
static void calls_and_returns_are_told_apart(struct kunit *test)
{
	const struct pebs_lbr_caps *const kinds[] = { &architectural, &legacy };
	const struct crossing *c = test->param_value;
	u64 other = c->kept_by ^ (WANT(ANY_CALL) | WANT(ANY_RETURN));

	for (unsigned int i = 0; i < ARRAY_SIZE(kinds); i++) {
		u64 info = kinds[i]->types ? c->info : 0;
		struct perf_branch_entry entry;

		entry = decode(test, kinds[i], BOTH | c->kept_by | WANT(TYPE_SAVE), c->from, c->to,
			       info);
		KUNIT_EXPECT_EQ(test, entry.from, c->from);
		KUNIT_EXPECT_EQ(test, (unsigned int)entry.type, c->type);
		entry = decode(test, kinds[i], BOTH | other, c->from, c->to, info);
		KUNIT_EXPECT_EQ(test, entry.from, 0);
	}
}

static void user_filter_lets_no_kernel_address_out(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, decode(test, &legacy, USER_ANY, KERNEL + IRET, USER, 0).from, 0);
	KUNIT_EXPECT_EQ(test, decode(test, &architectural, USER_ANY, KERNEL, USER, FAR).from, 0);
	KUNIT_EXPECT_EQ(test, decode(test, &architectural, USER_ANY, USER, KERNEL, FAR).from, 0);
}

static void transaction_filters(struct kunit *test)
{
	const u64 inside = USER_ANY | WANT(IN_TX), outside = USER_ANY | WANT(NO_TX);
	const u64 aborts = WANT(USER) | WANT(ABORT_TX);

	KUNIT_EXPECT_EQ(test, decode(test, &legacy, inside, USER, USER, IN_TX).from, USER);
	KUNIT_EXPECT_EQ(test, decode(test, &legacy, inside, USER, USER, 0).from, 0);
	KUNIT_EXPECT_EQ(test, decode(test, &legacy, outside, USER, USER, IN_TX).from, 0);
	KUNIT_EXPECT_EQ(test, decode(test, &legacy, outside, USER, USER, 0).from, USER);
	KUNIT_EXPECT_EQ(test, decode(test, &legacy, aborts, USER, USER, ABORT).from, USER);
	KUNIT_EXPECT_EQ(test, decode(test, &legacy, aborts, USER + IRET, USER, 0).from, 0);
}

/* As in Linux. PERF_BR_NO_TX would say that there was no transaction. */
static void abort_has_no_type(struct kunit *test)
{
	unsigned int type = decode(test, &legacy, USER_ANY | WANT(TYPE_SAVE), USER + CALL, USER,
				   ABORT).type;

	KUNIT_EXPECT_EQ(test, type, PERF_BR_UNKNOWN);
}

static void entries_keep_their_order_and_end_at_zero(struct kunit *test)
{
	static const struct pebs_record_branch branches[] = {
		{ 0x100, 1 }, { KERNEL, 2 }, { 0x300, 3 }, { 0, 4 }, { 0x500, 5 },
	};
	struct pebs_branch_filter filter = filter_for(test, &legacy, USER_ANY);
	struct perf_branch_entry entries[ARRAY_SIZE(branches)];

	KUNIT_EXPECT_EQ(test, pebs_branch_decode(&legacy, &filter, branches, 2, NULL, entries), 1);
	KUNIT_ASSERT_EQ(test, pebs_branch_decode(&legacy, &filter, branches, 5, NULL, entries), 2);
	KUNIT_EXPECT_TRUE(test, entries[0].to == 1 && entries[1].to == 3);
}

static struct kunit_case lbr_format_cases[] = {
	KUNIT_CASE_PARAM(filter_registers, filter_gen_params),
	KUNIT_CASE(impossible_filters_are_refused),
	KUNIT_CASE_PARAM(instruction_is_classified, instruction_gen_params),
	KUNIT_CASE(entry_fields),
	KUNIT_CASE(near_types_come_from_the_entry),
	KUNIT_CASE_PARAM(calls_and_returns_are_told_apart, crossing_gen_params),
	KUNIT_CASE(user_filter_lets_no_kernel_address_out),
	KUNIT_CASE(transaction_filters),
	KUNIT_CASE(abort_has_no_type),
	KUNIT_CASE(entries_keep_their_order_and_end_at_zero),
	{}
};

PEBS_SUITE(lbr_format);
