/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_REPORT_H
#define PEBS_REPORT_H

#include "lib/histogram.h"
#include "lib/data_src.h"

/* The samples of one group that one source served. */
struct row {
	struct source source;
	struct latency latency;
};

/* The samples of one function, thread, page or cache line; or all of them. */
struct group {
	const char *name;
	struct latency latency;
	struct list rows;
};

struct report {
	const char *op;
	const char *by;		/* NULL without a breakdown */
	struct group all;
	struct list groups;	/* most cycles first */
	size_t nr_shown;	/* of the groups */
};

void report_print_text(const struct report *report);
void report_print_json(const struct report *report);

#endif
