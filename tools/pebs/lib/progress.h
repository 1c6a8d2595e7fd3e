/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_PROGRESS_H
#define PEBS_PROGRESS_H

#include "lib/util.h"

/*
 * A line on standard error, if that is a terminal, which appears after the first
 * second of work. @total is 0 if it is not known.
 */
void progress_show(const char *name, u64 done, u64 total);
/* Wipes the line. Call it before printing anything else. */
void progress_end(void);

#endif
