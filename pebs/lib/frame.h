/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LIB_FRAME_H
#define PEBS_LIB_FRAME_H

#include <linux/types.h>

/* No x86 instruction has more bytes than this. */
#define PEBS_MAX_INSTRUCTION	15

void pebs_frame_undo(const u8 code[PEBS_MAX_INSTRUCTION], bool long_mode, unsigned long *sp,
		     unsigned long *bp);

#endif
