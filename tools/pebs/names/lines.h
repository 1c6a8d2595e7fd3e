/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LINES_H
#define PEBS_LINES_H

#include "names/binary.h"
#include "names/code.h"

/* Returns the frames at a symbol's address, or NULL if the debug information has none. */
const struct frame *find_frames(struct binary *binary, u64 address);

#endif
