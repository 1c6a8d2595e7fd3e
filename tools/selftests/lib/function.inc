/* SPDX-License-Identifier: GPL-2.0 */
/* For assembly files: a function that ends in a return. */

.macro begin name
	.globl \name
	.type \name, @function
\name:	.cfi_startproc
.endm

.macro end name
	ret
	.cfi_endproc
	.size \name, . - \name
.endm
