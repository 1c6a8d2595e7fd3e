/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_COMPARISON_H
#define PEBS_COMPARISON_H

#include "analysis/breakdown.h"

enum side { BEFORE, AFTER, NR_SIDES };

struct change {
	double value[NR_SIDES];
	double margin;		/* a difference up to this is within the noise of sampling */
};

static inline double change_difference(const struct change *change)
{
	return change->value[AFTER] - change->value[BEFORE];
}

bool change_is_noise(const struct change *change);

/* The figures of a row, either for a second or for the whole of each recording. */
struct changes {
	struct change events;
	struct change cycles;
};

/* A source, a group, or all samples. */
struct compared {
	const char *name;	/* interned, and the key */
	struct list labels;
	struct tally tallies[NR_SIDES];	/* without their histograms */
	struct changes per_second;	/* zeroes unless both recordings have a duration */
	struct changes total;
	double size;		/* of its change, by which it is sorted */
};

struct comparison {
	const struct report *reports[NR_SIDES];
	bool has_rates;
	bool by_rates;		/* the rows are to be judged for a second, and not in total */
	bool has_latencies;
	struct compared all;
	struct list rows;	/* the first few, by the size of their change */
	size_t nr_rows;
	struct list notes;	/* why the two may not be comparable, as sentences */
};

/* One of two recordings, broken down by the same portable request, with all of its groups. */
struct comparand {
	const struct report *report;
	const struct tasks *tasks;
};

void compare(struct comparison *comparison, const struct comparand sides[NR_SIDES], bool totals,
	     size_t top);

#endif
