/* SPDX-License-Identifier: GPL-2.0 */
/* See shapes.h. */
#include "function.inc"

/* From <asm/perf_regs.h> and <linux/perf_event.h>, where they are enumerators. */
#define BP		6
#define SP		7
#define XMM0		32
#define COND		1
#define UNCOND		2
#define IND		3
#define CALL		4
#define IND_CALL	5
#define RET		6

#define MARK		0x5a5a00

.macro label name
	.globl \name
\name:
.endm

.macro row words:vararg
	.pushsection .rodata
	.balign 8
	.quad \words
	.popsection
.endm

.macro table name
	.pushsection .rodata
	.balign 8
	label \name
	.popsection
.endm

.macro open_frame
	push %rbp
	mov %rsp, %rbp
.endm

	.text
begin nested_loads
	open_frame
1:	call 2f
label nested_in_outer
	dec %rsi
	jnz 1b
	mov 8(%rbp), %rax
	pop %rbp
	ret
2:	open_frame
	call 3f
label nested_in_middle
	pop %rbp
	ret
3:	open_frame
label nested_load_ip
	mov (%rdi), %r8
	mov %rdx, %rax
	test %rax, %rax
	jz nested_after_call
	syscall
label nested_after_call
	pop %rbp
end nested_loads
label nested_end

begin loads_on_stack
	xchg %rdx, %rsp
1:	mov (%rdi), %rax
	dec %rsi
	jnz 1b
	mov %rdx, %rsp
end loads_on_stack

.macro at base, depth, instruction:vararg
.Lat\@:	\instruction
	row .Lat\@, \base, \depth
.endm

table frame_rules
begin frame_moves
	lea 3f(%rip), %r11
	mov %rsp, %rax
1:	at SP, 0, push %rbx
	at SP, 8, push %r13
	at SP, 16, push $1
	at SP, 24, push $0x1000
	at SP, 32, pushq (%rax)
	at SP, 40, pushf
	at SP, 48, popf
	at SP, 40, add $24, %rsp
	at SP, 16, sub $0x100, %rsp
	at SP, 272, add $0x100, %rsp
	at SP, 16, add $8, %r12
	at SP, 16, sub $8, %r12
	at SP, 16, pop %r13
	at SP, 8, pop %rbx
	at SP, 0, call 2f
	at SP, 0, notrack call *%r11
	at SP, 0, push %rax
	at SP, 8, call 4f
	at SP, 0, push %rbp
	at SP, 8, mov %rsp, %rbp
	at BP, 8, push %r13
	at BP, 8, pop %r13
	at BP, 8, pop %rbp
	at SP, 0, push %rbp
	at SP, 8, mov %rsp, %rbp
	at BP, 8, sub $64, %rsp
	at BP, 8, leave
	at SP, 0, dec %rdi
	at SP, 0, jnz 1b
	ret
2:	at SP, 8, ret
3:	at SP, 8, rep ret
4:	at SP, 16, ret $8
end frame_moves
table frame_rules_end

begin marked_loads
	.irp name, rbx, rbp, r12, r13, r14, r15
	push %\name
	.endr
	mov %rsi, %rcx
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	push $MARK + XMM0 + 2 * \n + 1
	push $MARK + XMM0 + 2 * \n
	movdqu (%rsp), %xmm\n
	add $16, %rsp
	.endr
	mov $MARK + 0, %rax
	mov $MARK + 1, %rbx
	mov $MARK + 3, %rdx
	mov $MARK + 4, %rsi
	mov $MARK + BP, %rbp
	.irp n, 8, 9, 10, 11, 12, 13, 14, 15
	mov $MARK + 8 + \n, %r\n
	.endr
label marked_load_ip
1:	cmp (%rdi), %rax
	dec %rcx
	jnz 1b
	.irp name, r15, r14, r13, r12, rbp, rbx
	pop %\name
	.endr
end marked_loads

begin maze
	lea .Lreturn(%rip), %r8
	jmp .Lcall
.Lload:	mov (%rdi), %rax
	dec %rsi
	jz 1f			/* not taken, so in no record */
.Lcond:	jnz .Lcall
1:	ret
.Lcall:	call .Lreturn
.Lindirect_call:
	call *%r8
.Lfirst:
	lea .Lsecond(%rip), %rax
.Ljump:	jmp maze_fickle_jump
	ud2
.Lsecond:
	lea .Lload(%rip), %rax
	nop
label maze_fickle_jump
	jmp *%rax
.Lreturn:
end maze

table maze_branches
	row .Lcond, .Lcall, COND, 4
	row .Lcall, .Lreturn, CALL, 1
	row .Lreturn, .Lindirect_call, RET, 1
	row .Lindirect_call, .Lreturn, IND_CALL, 1
	row .Lreturn, .Lfirst, RET, 1
	row .Ljump, maze_fickle_jump, UNCOND, 2
	row maze_fickle_jump, .Lsecond, IND, 1
	row maze_fickle_jump, .Lload, IND, 3
table maze_branches_end

begin descend
	push %rdi
	sub $1, %rdx
	jc 1f
	shr %rsi
	jc .Lone
.Lzero:	call descend
	jmp 2f
.Lone:	call descend
	jmp 2f
1:	call *%rcx
	mov (%rsp), %rdi
	mov (%rdi), %rax
2:	pop %rdi
end descend

table descend_calls
	row .Lzero, .Lone

	.section .note.GNU-stack, "", @progbits
