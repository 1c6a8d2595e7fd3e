/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LINES_H
#define PEBS_LINES_H

#include "names/binary.h"
#include "names/code.h"

/* These take a symbol's address, and give NULL if the debug information has nothing there. */
struct source_line find_line(struct binary *binary, u64 address);
const struct frame *find_frames(struct binary *binary, u64 address);

#endif
