/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_NAMES_H
#define PEBS_NAMES_H

#include "input/recording.h"

/*
 * What is known of the names in one recording. Files are read when they are first
 * needed. All that it hands out lasts as long as the process. Starts as zeroes.
 */
struct names {
	struct recording *recording;
	struct table binaries;
	struct binary *kernel;
	struct table codes;
	struct table objects;
	struct table stacks;	/* for analysis/folded.c */
	struct heap_log *heap_log;
	bool sought_heap_log;
	double weight;		/* of the sample in hand: its period */
	double looked_up;	/* the weight of all look-ups */
};

/* Notes in the recording's header why names were missing, where that matters. */
void names_explain(struct names *names);

#endif
