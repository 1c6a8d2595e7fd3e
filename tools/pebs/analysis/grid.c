// SPDX-License-Identifier: GPL-2.0
/* A sparse histogram in two dimensions, whose range is not known beforehand. */
#include <stddef.h>
#include <stdlib.h>

#include "analysis/grid.h"

#define KEY_BYTES	offsetof(struct grid_cell, samples)
/* A band of the heat map is wider than it is high. */
#define ASPECT		2

static u64 bins_of(const struct axis *axis)
{
	return (axis->high >> axis->shift) - (axis->low >> axis->shift) + 1;
}

static void put(struct grid *grid, const struct grid_cell *more)
{
	struct grid_cell key = { .kind = more->kind }, *cell;

	for (int i = 0; i < NR_AXES; i++)
		key.at[i] = more->at[i] >> grid->axes[i].shift << grid->axes[i].shift;
	cell = table_get(&grid->cells, &key, KEY_BYTES, sizeof(*cell));
	cell->samples += more->samples;
	cell->events += more->events;
	cell->cycles += more->cycles;
}

static void merge_cells(struct grid *grid)
{
	struct list old = table_drain(&grid->cells);

	for (size_t i = 0; i < old.count; i++)
		put(grid, old.items[i]);
	list_free(&old);
}

/* Returns whether the cells had to grow. */
static bool extend(struct axis *axis, u64 at)
{
	unsigned int before = axis->shift;

	axis->low = at < axis->low ? at : axis->low;
	axis->high = at > axis->high ? at : axis->high;
	while (bins_of(axis) - 1 >= GRID_MAX_BINS)
		axis->shift++;
	return axis->shift != before;
}

void grid_add(struct grid *grid, const struct grid_cell *sample)
{
	bool grown = false;

	for (int i = 0; i < NR_AXES; i++) {
		if (!grid->cells.count) {
			grid->axes[i].low = sample->at[i];
			grid->axes[i].high = sample->at[i];
		}
		grown |= extend(&grid->axes[i], sample->at[i]);
	}
	if (grown)
		merge_cells(grid);
	put(grid, sample);
}

void grid_shrink(struct grid *grid, size_t limit)
{
	struct axis *time = &grid->axes[AXIS_TIME], *address = &grid->axes[AXIS_ADDRESS];

	/* Two bins may lie on either side of a boundary that no shift removes. */
	while (grid->cells.count > limit && (bins_of(time) > 2 || bins_of(address) > 2)) {
		bool wide = bins_of(time) > ASPECT * bins_of(address) || bins_of(address) <= 2;

		(wide ? time : address)->shift++;
		merge_cells(grid);
	}
}
