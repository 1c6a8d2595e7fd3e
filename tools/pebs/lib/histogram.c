// SPDX-License-Identifier: GPL-2.0
/* Latency distributions. They are sparse, since a report by page has very many small ones. */
#include <stdlib.h>
#include <string.h>

#include "lib/histogram.h"

#define SIGNIFICANT_BITS	10

static u64 round_down(u64 cycles)
{
	unsigned int shift = 0;

	while (cycles >> shift >> SIGNIFICANT_BITS)
		shift++;
	return cycles >> shift << shift;
}

/* The index of the first bin that is not below @cycles. */
static size_t find_bin(const struct latency *latency, u64 cycles)
{
	size_t low = 0, high = latency->nr_bins;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (latency->bins[middle].cycles < cycles)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void insert_bin(struct latency *latency, size_t index, u64 cycles)
{
	struct latency_bin *bins = reallocarray(latency->bins, latency->nr_bins + 1, sizeof(*bins));

	latency->bins = need(bins);
	memmove(&bins[index + 1], &bins[index], (latency->nr_bins++ - index) * sizeof(*bins));
	bins[index] = (struct latency_bin) { .cycles = cycles };
}

void latency_add(struct latency *latency, u64 cycles)
{
	u64 rounded = round_down(cycles);
	size_t index = find_bin(latency, rounded);

	if (index == latency->nr_bins || latency->bins[index].cycles != rounded)
		insert_bin(latency, index, rounded);
	latency->bins[index].samples++;
	latency->samples++;
	latency->total += cycles;
	if (cycles > latency->max)
		latency->max = cycles;
}

u64 latency_percentile(const struct latency *latency, unsigned int percent)
{
	u64 seen = 0;

	for (size_t i = 0; i < latency->nr_bins; i++) {
		seen += latency->bins[i].samples;
		if (seen * 100 >= latency->samples * percent)
			return latency->bins[i].cycles;
	}
	return 0;
}

u64 latency_between(const struct latency *latency, u64 low, u64 high)
{
	u64 samples = 0;

	for (size_t i = find_bin(latency, low); i < latency->nr_bins; i++)
		if (latency->bins[i].cycles <= high)
			samples += latency->bins[i].samples;
	return samples;
}
