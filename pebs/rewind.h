/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_REWIND_H
#define PEBS_REWIND_H

#include <linux/types.h>

/* A few prefixes, an opcode, a ModRM byte and a 32-bit immediate. */
#define PEBS_REWIND_BYTES	10

void pebs_rewind(const u8 code[PEBS_REWIND_BYTES], bool long_mode, unsigned long *sp,
		 unsigned long *bp);

#endif
