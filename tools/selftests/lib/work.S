/* SPDX-License-Identifier: GPL-2.0 */
/* In assembly, so that no compiler changes what the loops do. See work.h. */

#include "function.inc"

.macro access_loop name, label, access:vararg
begin \name
	xor %eax, %eax
	dec %rsi
	.globl \label
\label:
1:	\access
	add %rdx, %rax
	and %rsi, %rax
	dec %rcx
	jnz 1b
end \name
.endm

	.text
access_loop work_loads, work_load_ip, mov (%rdi,%rax), %r8
access_loop work_stores, work_store_ip, mov %rcx, (%rdi,%rax)

begin work_paced_loads
	sub $4, %rsi
	shr %rsi
1:	mov (%rdi), %r8
	mov %rsi, %rax
2:	dec %rax
	jnz 2b
	dec %rdx
	jnz 1b
end work_paced_loads

begin work_spin
1:	dec %rdi
	.globl work_spin_ip
work_spin_ip:
	jnz 1b
end work_spin

	.section .note.GNU-stack, "", @progbits
