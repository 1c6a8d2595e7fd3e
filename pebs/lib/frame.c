// SPDX-License-Identifier: GPL-2.0
/*
 * Undoes what an instruction did to its stack frame. Pure.
 *
 * A record has the IP from before its instruction and the registers from after
 * it. An unwinder that is given both misreads the frame of every push, pop, call
 * and return, and those are a large share of a program's loads and stores.
 */
#include <linux/bits.h>

#include "frame.h"

/* Prefixes can fill what an opcode, a ModRM byte and a 32-bit immediate leave over. */
#define MAX_PREFIXES	(PEBS_MAX_INSTRUCTION - 6)
#define REX_B		BIT(0)

#define POP_BP		0x5d
#define LEAVE		0xc9
#define MODRM_ADD_SP	0xc4
#define MODRM_SUB_SP	0xec

/* On these instructions, tools use even the size prefixes only as padding. */
static bool is_hint(u8 byte)
{
	return byte == 0x2e || byte == 0x3e || (byte >= 0x64 && byte <= 0x67) || byte == 0xf2 ||
	       byte == 0xf3;
}

static long added_to_sp(const u8 *code)
{
	long immediate = (s8)code[2];

	if (code[0] == 0x81)
		immediate = (s32)(code[2] | code[3] << 8 | code[4] << 16 | (u32)code[5] << 24);
	if (code[1] == MODRM_ADD_SP)
		return immediate;
	return code[1] == MODRM_SUB_SP ? -immediate : 0;
}

/* Returns how far the instruction moved the stack pointer up. */
static long stack_motion(const u8 *code, u8 rex, long word)
{
	unsigned int extension = code[1] >> 3 & 7;

	switch (code[0]) {
	case 0x50 ... 0x57: case 0x68: case 0x6a: case 0x9c:	/* push */
	case 0xe8:						/* call */
		return -word;
	case 0xff:						/* call or push, of an operand */
		return extension == 2 || extension == 6 ? -word : 0;
	case 0x58 ... 0x5f: case 0x9d: case LEAVE:		/* pop */
	case 0xc3:						/* ret */
		return word;
	case 0xc2:						/* ret, dropping arguments */
		return word + (code[1] | code[2] << 8);
	case 0x81: case 0x83:
		return rex & REX_B ? 0 : added_to_sp(code);
	default:
		return 0;
	}
}

/*
 * Takes @sp and @bp from after an instruction back to before it. @code is padded
 * with zeroes.
 *
 * An instruction that ends a frame has overwritten @bp. If that was a frame
 * pointer it pointed at the word just popped, and otherwise no unwinder reads
 * it.
 */
void pebs_frame_undo(const u8 code[PEBS_MAX_INSTRUCTION], bool long_mode, unsigned long *sp,
		     unsigned long *bp)
{
	const u8 *opcode = code;
	u8 rex = 0;

	while (opcode < code + MAX_PREFIXES - 1 && is_hint(*opcode))
		opcode++;
	if (long_mode && (*opcode & 0xf0) == 0x40)
		rex = *opcode++;

	*sp -= stack_motion(opcode, rex, long_mode ? 8 : 4);
	if (*opcode == LEAVE || (*opcode == POP_BP && !(rex & REX_B)))
		*bp = *sp;
}
