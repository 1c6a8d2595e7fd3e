/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_REWIND_H
#define PEBS_REWIND_H

#include <linux/types.h>

/* The longest instruction. */
#define PEBS_REWIND_BYTES	15

void pebs_rewind(const u8 code[PEBS_REWIND_BYTES], bool long_mode, unsigned long *sp,
		 unsigned long *bp);

#endif
