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

/* The index of the first bin that is not below @cycles. It has no branch to mispredict. */
static size_t find_bin(const struct histogram *histogram, u64 cycles)
{
	size_t low = 0, count = histogram->nr_bins;

	for (; count > 1; count -= count / 2)
		low += histogram->bins[low + count / 2 - 1].cycles < cycles ? count / 2 : 0;
	return low + (count && histogram->bins[low].cycles < cycles);
}

static void insert_bin(struct histogram *histogram, size_t index, u64 cycles)
{
	struct histogram_bin *bins = make_room(histogram->bins, histogram->nr_bins, sizeof(*bins));

	memmove(&bins[index + 1], &bins[index], (histogram->nr_bins++ - index) * sizeof(*bins));
	bins[index] = (struct histogram_bin) { .cycles = cycles };
	histogram->bins = bins;
}

void histogram_add(struct histogram *histogram, struct histogram_bin bin)
{
	u64 rounded = round_down(bin.cycles);
	size_t index = find_bin(histogram, rounded);

	if (index == histogram->nr_bins || histogram->bins[index].cycles != rounded)
		insert_bin(histogram, index, rounded);
	histogram->bins[index].samples += bin.samples;
	histogram->bins[index].events += bin.events;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
	for (size_t i = 0; i < from->nr_bins; i++)
		histogram_add(into, from->bins[i]);
}

void histogram_free(struct histogram *histogram)
{
	free(histogram->bins);
	*histogram = (struct histogram) {};
}

u64 histogram_percentile(const struct histogram *histogram, unsigned int percent)
{
	double all = 0, seen = 0;

	for (size_t i = 0; i < histogram->nr_bins; i++)
		all += histogram->bins[i].events;
	for (size_t i = 0; i < histogram->nr_bins; i++) {
		seen += histogram->bins[i].events;
		if (seen * 100 >= all * percent)
			return histogram->bins[i].cycles;
	}
	return 0;
}

size_t histogram_bars(const struct histogram *histogram, struct bar bars[MAX_BARS])
{
	size_t count = 0, next = 0;

	for (u64 low = 0, high = 0; next < histogram->nr_bins; low = high + 1, high += low) {
		struct bar bar = { .low = low, .high = high };

		for (; next < histogram->nr_bins && histogram->bins[next].cycles <= high; next++) {
			bar.samples += histogram->bins[next].samples;
			bar.events += histogram->bins[next].events;
		}
		if (count || bar.samples)
			bars[count++] = bar;
	}
	return count;
}
