/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_FOLDED_H
#define PEBS_FOLDED_H

#include "analysis/keys.h"

#define FRAME_SEPARATOR	";"

/* A sample's thread name and call stack, outermost first. Its label is "thread;main;work". */
extern const struct key stack_key;

/* Makes @name fit to be one frame, in place. */
char *as_frame(char *name);

#endif
