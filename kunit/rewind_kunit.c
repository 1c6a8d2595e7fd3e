// SPDX-License-Identifier: GPL-2.0
/* Undoing an instruction's effect on its frame. The encodings are the assembler's. */
#include "pebs/rewind.h"
#include "suite.h"

#define SP	0x7000UL
#define BP	0x9000UL

static const struct row {
	const char *name;
	u8 code[PEBS_REWIND_BYTES];
	bool long_mode;
	long moved;		/* what it added to SP */
	bool ends_frame;
} rows[] = {
	{ "push %rbx", { 0x53 }, true, -8 },
	{ "push %r15", { 0x41, 0x57 }, true, -8 },
	{ "push $1", { 0x6a, 0x01 }, true, -8 },
	{ "push $0x1000", { 0x68, 0x00, 0x10 }, true, -8 },
	{ "push %fs:0x28", { 0x64, 0xff, 0x34, 0x25, 0x28 }, true, -8 },
	{ "pushf", { 0x9c }, true, -8 },
	{ "call", { 0xe8 }, true, -8 },
	{ "notrack call *%r11", { 0x3e, 0x41, 0xff, 0xd3 }, true, -8 },
	{ "pop %rbx", { 0x5b }, true, 8 },
	{ "pop %r13", { 0x41, 0x5d }, true, 8 },
	{ "pop %rbp", { 0x5d }, true, 8, true },
	{ "leave", { 0xc9 }, true, 8, true },
	{ "popf", { 0x9d }, true, 8 },
	{ "ret", { 0xc3 }, true, 8 },
	{ "bnd ret", { 0xf2, 0xc3 }, true, 8 },
	{ "ret $0x108", { 0xc2, 0x08, 0x01 }, true, 0x110 },
	{ "add $24, %rsp", { 0x48, 0x83, 0xc4, 0x18 }, true, 24 },
	{ "add $-128, %rsp", { 0x48, 0x83, 0xc4, 0x80 }, true, -128 },
	{ "sub $0x12345678, %rsp", { 0x48, 0x81, 0xec, 0x78, 0x56, 0x34, 0x12 }, true, -0x12345678 },
	{ "sub $-0x1000, %rsp", { 0x48, 0x81, 0xec, 0x00, 0xf0, 0xff, 0xff }, true, 0x1000 },
	{ "add $8, %r12", { 0x49, 0x83, 0xc4, 0x08 }, true },
	{ "cmp $8, %rsp", { 0x48, 0x83, 0xfc, 0x08 }, true },
	{ "addq $8, (%rsp)", { 0x48, 0x83, 0x04, 0x24, 0x08 }, true },
	{ "jmp *(%rax)", { 0xff, 0x20 }, true },
	{ "incl (%rax)", { 0xff, 0x00 }, true },
	{ "mov (%rdi), %rax", { 0x48, 0x8b, 0x07 }, true },
	{ "only prefixes", { [0 ... PEBS_REWIND_BYTES - 1] = 0xf3 }, true },
	{ "push %ebx", { 0x53 }, false, -4 },
	{ "pop %ebp", { 0x5d }, false, 4, true },
	{ "ret $4", { 0xc2, 0x04 }, false, 8 },
	{ "sub $12, %esp", { 0x83, 0xec, 0x0c }, false, -12 },
	{ "inc %ecx, before a push", { 0x41, 0x57 }, false },
};

static void frame_is_as_before(struct kunit *test)
{
	const struct row *row;

	for (row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		unsigned long sp = SP + row->moved, bp = BP;

		pebs_rewind(row->code, row->long_mode, &sp, &bp);
		KUNIT_EXPECT_EQ_MSG(test, sp, SP, "%s", row->name);
		KUNIT_EXPECT_EQ_MSG(test, bp, row->ends_frame ? SP : BP, "%s", row->name);
	}
}

static struct kunit_case rewind_cases[] = {
	KUNIT_CASE(frame_is_as_before),
	{}
};

PEBS_SUITE(rewind);
