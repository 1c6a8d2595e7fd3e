/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_GRID_H
#define PEBS_GRID_H

#include "lib/table.h"

#define GRID_MAX_BINS	1024	/* along each axis */

enum { AXIS_TIME, AXIS_ADDRESS, NR_AXES };

struct grid_cell {
	u64 at[NR_AXES];	/* its corner */
	u64 kind;		/* of all its samples. The key ends here. */
	u64 samples;
	double events;
	double cycles;
};

/* Samples by time and address, in cells that grow to keep their number down. Starts as zeroes. */
struct grid {
	struct table cells;
	struct axis {
		u64 low, high;	/* of the samples */
		unsigned int shift;	/* a cell is 1 << @shift long */
	} axes[NR_AXES];
};

/* @sample is a cell of any size. */
void grid_add(struct grid *grid, const struct grid_cell *sample);
/* Makes the cells larger until there are at most @limit, or four for each kind. */
void grid_shrink(struct grid *grid, size_t limit);

#endif
