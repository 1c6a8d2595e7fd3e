/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_SHARING_H
#define PEBS_SHARING_H

#include "analysis/analysis.h"
#include "analysis/verdict.h"

#define SHARING_NEEDS	(PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_ADDR)

/* A line with fewer may just have been handed over once. */
#define MIN_HITM_SAMPLES	5

/* What one thread did to one datum from one source line. */
struct user {
	const char *thread;
	int tid;
	const char *function;
	char *source;		/* NULL without debug information */
	struct traffic traffic;
};

/* A member or a variable; or an address, where no type is known. */
struct datum {
	unsigned int offset;	/* in the line */
	char *name;		/* as the key "field" gives it */
	char *object;
	struct traffic traffic;
	struct list users;	/* the costliest first */
};

struct shared_line {
	char *name;
	enum sharing_verdict verdict;
	char *advice;		/* a sentence */
	size_t nr_threads;
	struct traffic traffic;
	struct list data;	/* by offset */
};

struct sharing_report {
	const struct header *header;
	bool has_sources;
	double load_cycles;	/* of all loads */
	struct traffic traffic;	/* of all lines with a HITM, also if only one thread was seen */
	struct list lines;	/* the first few, by cycles lost */
	size_t nr_lines;
	size_t nr_unlisted;	/* with few HITM samples, or only one thread */
};

/* Finds the cache lines that threads take from each other. */
struct sharing {
	struct analysis analysis;
	struct sharing_report report;	/* once it has finished */

	struct names *names;
	size_t top;
	struct table lines;
	u64 nr_started;
};

void sharing_init(struct sharing *sharing, struct names *names, size_t top);

#endif
