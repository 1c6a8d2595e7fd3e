/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HEATMAP_H
#define PEBS_HEATMAP_H

#include "analysis/breakdown.h"
#include "analysis/grid.h"
#include "names/object.h"

#define HEATMAP_BANDS	40
#define HEATMAP_CELLS	50000	/* in all bands that are shown */

/*
 * A range of addresses in one object. A variable or a file is one band, whose addresses are
 * offsets. Another object has a band for each process, and for each distant part of it.
 */
struct band {
	const struct object *object;
	u64 pid;
	u64 part;		/* The key ends here. */
	bool by_offset;
	u64 low, high;		/* the bytes that it is known to span, with or without samples */
	struct grid grid;	/* In the result, a cell's kind is its row in the report's total. */
	double events, cycles;
};

/* Where and when the samples that a report counts were taken. */
struct heatmap {
	struct analysis analysis;
	struct list bands;	/* once it has finished: the first HEATMAP_BANDS, by cycles */
	size_t nr_bands;
	u64 first_time, last_time;

	struct names *names;
	const struct report *report;
	struct table all;
	size_t nr_cells;
	size_t band_limit;	/* on the cells of one band */
	size_t next_check;	/* the number of cells at which that limit is lowered */
};

/* The breakdown that makes @report must come before the heat map among the analyses. */
void heatmap_init(struct heatmap *heatmap, struct names *names, const struct report *report);

#endif
