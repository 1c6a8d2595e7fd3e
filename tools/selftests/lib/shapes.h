/* SPDX-License-Identifier: GPL-2.0 */
/* Code whose frames, registers and branches are known exactly. @rounds must not be 0. */
#ifndef SELFTEST_SHAPES_H
#define SELFTEST_SHAPES_H

#include <asm/perf_regs.h>

#include "base.h"

/* All that perf offers of a 64-bit task: it refuses four of the segment registers. */
#define GENERAL_REGISTERS	0xff0fffULL
#define XMM_REGISTERS		0xffffffff00000000ULL

/*
 * Each round calls a middle function, which calls an inner one; all three keep frame pointers.
 * That loads from @address at nested_load_ip and then, unless @system_call is 0, makes that
 * call with @address as its argument. Returns its own return address.
 */
u64 nested_loads(void *address, u64 rounds, long system_call);
extern const char nested_load_ip[], nested_after_call[], nested_in_middle[], nested_in_outer[];
extern const char nested_end[];

/* Loads from @address while the stack pointer is @stack, which is never touched. */
void loads_on_stack(const void *address, u64 rounds, const void *stack);

/* Runs every kind of instruction that moves a frame. Returns the place of its return address. */
const u64 *frame_moves(u64 rounds);

/* Before the instruction at @ip, that place is @depth bytes above @base, a PERF_REG_X86_*. */
struct frame_rule {
	u64 ip, base, depth;
};

extern const struct frame_rule frame_rules[], frame_rules_end[];

/*
 * Loads from @address, which is in DI, while CX counts down from @rounds. The other general
 * registers, but for SP, hold MARK plus their PERF_REG_X86_*, as does each half of each XMM.
 */
#define MARK	0x5a5a00
void marked_loads(const void *address, u64 rounds);
extern const char marked_load_ip[];

/* Each round takes the branches of maze_branches[], in order, and then loads from @address. */
void maze(const void *address, u64 rounds);

struct maze_branch {
	u64 from, to;
	u64 type;		/* a PERF_BR_* */
	u64 instructions;	/* since the branch before, this one included */
};

extern const struct maze_branch maze_branches[], maze_branches_end[];
/* Its target alternates. */
extern const char maze_fickle_jump[];

/*
 * Calls itself @depth times: from descend_calls[0] or descend_calls[1], by the bits of @path from
 * the lowest up. Then it calls @pause, loads from @address and returns.
 */
void descend(const void *address, u64 path, u64 depth, void (*pause)(void));
extern const u64 descend_calls[2];

#endif
