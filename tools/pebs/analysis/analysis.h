/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_ANALYSIS_H
#define PEBS_ANALYSIS_H

#include "names/names.h"

/*
 * Something that makes a result out of samples, and prints nothing. It is the first
 * member of the analysis's own structure. A sample has all that was recorded, and
 * names/ gives its function or its object to those that ask.
 */
struct analysis {
	void (*add)(struct analysis *analysis, const struct sample *sample);
	/* These two may be NULL. */
	void (*thread_exited)(struct analysis *analysis, const struct thread *thread);
	void (*finish)(struct analysis *analysis);
};

/* Reads the open recording of @names once, for all of @analyses, which end in NULL. */
void run_analyses(struct names *names, struct analysis *const analyses[]);

#endif
