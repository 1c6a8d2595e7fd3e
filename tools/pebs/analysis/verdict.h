/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_VERDICT_H
#define PEBS_VERDICT_H

#include "lib/util.h"

/* Accesses. All but the counts of samples are estimates. */
struct traffic {
	u64 samples;
	u64 write_samples;
	u64 hitm_samples;
	double reads;
	double writes;		/* stores, and locked loads, which go with one */
	double hitm;		/* accesses that found the line modified in another core */
	double cycles;		/* the latency of the loads among those */
};

void traffic_add(struct traffic *into, const struct traffic *more);

/* One thread's traffic at one offset of a cache line. */
struct use {
	int tid;
	unsigned int offset;
	struct traffic traffic;
};

enum sharing_verdict {
	SHARING_FALSE,
	SHARING_TRUE,
	SHARING_BOTH,
	SHARING_NO_WRITER,	/* these two are no verdict */
	SHARING_FEW_WRITES,
};

struct judgement {
	enum sharing_verdict verdict;
	size_t nr_threads;
	/* Offsets. For false sharing, the use of the first suffers from writes to the second. */
	unsigned int victim;
	unsigned int culprit;
	unsigned int shared;	/* for true sharing */
};

/* The uses of one thread must be together. */
struct judgement judge_line(const struct use *uses, size_t count);

/* "false", "true", "both" or "unknown". */
const char *verdict_name(enum sharing_verdict verdict);

#endif
