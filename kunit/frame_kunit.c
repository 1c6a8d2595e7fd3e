// SPDX-License-Identifier: GPL-2.0
/* Taking the stack and frame pointers back over one instruction. */
#include "pebs/lib/frame.h"
#include "suite.h"

#define SP_BEFORE	0x7000
#define BP_AFTER	0x9000

static const struct instruction {
	const char *name;
	u8 code[PEBS_MAX_INSTRUCTION];
	long motion;	/* of the stack pointer */
	bool ends_frame;
	bool is_32_bit;
} instructions[] = {
	{ "push %rbp", { 0x55 }, -8 },
	{ "push %r15", { 0x41, 0x57 }, -8 },
	{ "push $1", { 0x6a, 1 }, -8 },
	{ "push $256", { 0x68, 0, 1, 0, 0 }, -8 },
	{ "push 8(%rax)", { 0xff, 0x70, 8 }, -8 },
	{ "pushf", { 0x9c }, -8 },
	{ "call", { 0xe8, 1, 2, 3, 4 }, -8 },
	{ "call *%fs:(%r8)", { 0x64, 0x41, 0xff, 0x10 }, -8 },
	{ "notrack bnd call *%rax", { 0x3e, 0xf2, 0xff, 0xd0 }, -8 },
	/* The linker's relaxed call through the GOT, and the call of __tls_get_addr(). */
	{ "addr32 call", { 0x67, 0xe8, 1, 2, 3, 4 }, -8 },
	{ "data16 data16 rex.W call", { 0x66, 0x66, 0x48, 0xe8, 1, 2, 3, 4 }, -8 },
	/* The assembler's padding, which keeps branches within 32 bytes. */
	{ "cs cs push %rbx", { 0x2e, 0x2e, 0x53 }, -8 },
	{ "pop %rbx", { 0x5b }, 8 },
	{ "pop %r13", { 0x41, 0x5d }, 8 },
	{ "popf", { 0x9d }, 8 },
	{ "pop %rbp", { 0x5d }, 8, true },
	{ "leave, with nothing else in the frame", { 0xc9 }, 8, true },
	{ "ret", { 0xc3 }, 8 },
	{ "rep ret", { 0xf3, 0xc3 }, 8 },
	{ "ret $0x8010", { 0xc2, 0x10, 0x80 }, 0x8018 },
	{ "sub $24,%rsp", { 0x48, 0x83, 0xec, 24 }, -24 },
	{ "add $24,%rsp", { 0x48, 0x83, 0xc4, 24 }, 24 },
	{ "add $-128,%rsp", { 0x48, 0x83, 0xc4, 0x80 }, -128 },
	{ "sub $0x1088,%rsp", { 0x48, 0x81, 0xec, 0x88, 0x10, 0, 0 }, -0x1088 },
	{ "add $-0x1000,%rsp", { 0x48, 0x81, 0xc4, 0, 0xf0, 0xff, 0xff }, -0x1000 },
	{ "add $0x1020304,%rsp", { 0x48, 0x81, 0xc4, 4, 3, 2, 1 }, 0x1020304 },
	{ "add $8,%r12", { 0x49, 0x83, 0xc4, 8 }, 0 },
	{ "cmp $8,%rsp", { 0x48, 0x83, 0xfc, 8 }, 0 },
	{ "addq $8,(%rsp)", { 0x48, 0x83, 0x04, 0x24, 8 }, 0 },
	{ "jmp *%rax", { 0xff, 0xe0 }, 0 },
	{ "incl (%rax)", { 0xff, 0x00 }, 0 },
	{ "mov (%rsp),%rax", { 0x48, 0x8b, 0x04, 0x24 }, 0 },
	{ "endbr64", { 0xf3, 0x0f, 0x1e, 0xfa }, 0 },
	{ "only prefixes", { [0 ... PEBS_MAX_INSTRUCTION - 1] = 0xf3 }, 0 },
	{ "push %ebp", { 0x55 }, -4, false, true },
	{ "pop %ebp", { 0x5d }, 4, true, true },
	{ "ret $4", { 0xc2, 4, 0 }, 8, false, true },
	{ "sub $12,%esp", { 0x83, 0xec, 12 }, -12, false, true },
	{ "inc %ecx, before a push", { 0x41, 0x57 }, 0, false, true },
};

KUNIT_ARRAY_PARAM_DESC(instruction, instructions, name);

static void frame_is_as_before(struct kunit *test)
{
	const struct instruction *c = test->param_value;
	unsigned long sp = SP_BEFORE + c->motion, bp = BP_AFTER;

	pebs_frame_undo(c->code, !c->is_32_bit, &sp, &bp);
	KUNIT_EXPECT_EQ(test, sp, SP_BEFORE);
	KUNIT_EXPECT_EQ(test, bp, c->ends_frame ? SP_BEFORE : BP_AFTER);
}

/* The longest instruction that it reads, behind ever more prefixes. */
static void bytes_past_the_end_are_not_read(struct kunit *test)
{
	static const u8 add_to_sp[] = { 0x48, 0x81, 0xc4, 1, 1, 1, 1 };
	u8 code[PEBS_MAX_INSTRUCTION + sizeof(add_to_sp)];

	for (unsigned int prefixes = 0; prefixes <= PEBS_MAX_INSTRUCTION; prefixes++) {
		unsigned long sp[2] = { SP_BEFORE, SP_BEFORE }, bp = BP_AFTER;

		memset(code, 0x3e, prefixes);
		memcpy(code + prefixes, add_to_sp, sizeof(add_to_sp));
		pebs_frame_undo(code, true, &sp[0], &bp);
		memset(code + PEBS_MAX_INSTRUCTION, 0x55, sizeof(add_to_sp));
		pebs_frame_undo(code, true, &sp[1], &bp);
		KUNIT_EXPECT_EQ_MSG(test, sp[0], sp[1], "%u prefixes", prefixes);
	}
}

static struct kunit_case frame_cases[] = {
	KUNIT_CASE_PARAM(frame_is_as_before, instruction_gen_params),
	KUNIT_CASE(bytes_past_the_end_are_not_read),
	{}
};

PEBS_SUITE(frame);
