// SPDX-License-Identifier: GPL-2.0
/* However a grid's cells grew, each holds exactly the samples that lie in it. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/grid.h"

#define NR_SAMPLES	1000
#define NR_KINDS	3

static u64 random_bits(int bits)
{
	return ((u64)random() << 33 ^ (u64)random() << 16 ^ random()) >> (64 - bits);
}

static bool lies_in(const struct grid *grid, const struct grid_cell *cell,
		    const struct grid_cell *sample)
{
	for (int i = 0; i < NR_AXES; i++)
		if ((sample->at[i] - cell->at[i]) >> grid->axes[i].shift)
			return false;
	return sample->kind == cell->kind;
}

static void check_cells(const struct grid *grid, const struct grid_cell *samples)
{
	const struct grid_cell *cell;
	u64 total = 0;

	for (size_t at = 0; (cell = table_next(&grid->cells, &at)); total += cell->samples) {
		struct grid_cell sum = {};

		for (const struct grid_cell *one = samples; one < samples + NR_SAMPLES; one++) {
			bool inside = lies_in(grid, cell, one);

			sum.samples += inside;
			sum.events += inside * one->events;
			sum.cycles += inside * one->cycles;
		}
		assert(sum.samples == cell->samples && sum.events == cell->events &&
		       sum.cycles == cell->cycles);
		for (int i = 0; i < NR_AXES; i++) {
			u64 size = 1ULL << grid->axes[i].shift;

			assert(cell->at[i] % size == 0);
			assert(cell->at[i] / size - grid->axes[i].low / size < GRID_MAX_BINS);
		}
	}
	assert(total == NR_SAMPLES);
}

static void try_seed(unsigned int seed)
{
	static struct grid_cell samples[NR_SAMPLES];
	size_t limit = 4 * NR_KINDS + seed * seed % 1200;
	struct grid grid = {};
	u64 base;

	srandom(seed);
	base = random_bits(64);
	for (int i = 0; i < NR_SAMPLES; i++) {
		samples[i] = (struct grid_cell) {
			{ (u64)i << seed % 30, base + random_bits(1 + random() % (1 + seed % 64)) },
			random() % NR_KINDS, 1, random() % 1000, random() % 1000
		};
		grid_add(&grid, &samples[i]);
		grid_shrink(&grid, limit);
		assert(grid.cells.count <= limit);
	}
	check_cells(&grid, samples);
	table_free(&grid.cells);
}

int main(void)
{
	for (unsigned int seed = 0; seed < 130; seed++)
		try_seed(seed);
	puts("KTAP version 1\n1..1\nok 1 cells_hold_their_samples");
	return EXIT_SUCCESS;
}
