/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_CALLS_H
#define PEBS_CALLS_H

#include "analysis/analysis.h"
#include "analysis/calltree.h"

struct call_report {
	struct node forest;	/* the heaviest first, at each level */
	u64 nr_samples;		/* with usable branch records */
	u64 nr_branches;
	bool saw_records;
	bool saw_calls;		/* even if none involves the root that was asked for */
};

/* Builds the call tree from branch records. */
struct calls {
	struct analysis analysis;
	struct call_report report;	/* once it has finished */

	struct names *names;
	const char *root;
	struct table trackers;
};

/* With a @root, the report has only that function's trees, merged. */
void calls_init(struct calls *calls, struct names *names, const char *root);

#endif
