// SPDX-License-Identifier: GPL-2.0
/* Samples by object, address and time. The bands with the most cells lose detail first. */
#include <stddef.h>
#include <stdlib.h>

#include "analysis/heatmap.h"
#include "names/heap.h"
#include "names/symbols.h"

#define KEY_BYTES	offsetof(struct band, by_offset)
#define PART_SHIFT	36
#define WORD_SHIFT	3
#define MIN_BAND_CELLS	16
/* While reading, we do not know which bands will be shown. */
#define READING_CELLS	(4 * HEATMAP_CELLS)

/* Until the end, a cell's kind is its event and its source. */
union kind {
	u64 word;
	struct {
		struct source source;
		u16 event;
	};
};

struct extent {
	u64 start, size;
};

/* The memory around the sample that is known to be the object's, so that its cold parts show. */
static struct extent extent_of(struct names *names, const struct sample *sample, struct place place)
{
	const struct mapping *mapping = maps_find(sample->thread->process->maps, sample->address);
	const struct symbol *symbol = place.object->what;
	enum object_kind kind = place.object->kind;
	struct heap_block block;

	if (kind == OBJECT_VARIABLE || kind == OBJECT_SECTION)
		return (struct extent) { place.start, symbol->end - symbol->start };
	if (kind == OBJECT_HEAP_SITE && heap_block_of(names, sample, &block))
		return (struct extent) { block.start, block.size };
	/* Most of a stack is never used. */
	if (mapping && !sample->in_guest && (kind == OBJECT_FILE || kind == OBJECT_MEMORY))
		return (struct extent) { mapping->start, mapping->end - mapping->start };
	return (struct extent) { sample->address & -(1 << WORD_SHIFT), 1 << WORD_SHIFT };
}

/* Sets @address to the sample's place in the band. */
static struct band *find_band(struct heatmap *heatmap, const struct sample *sample, u64 *address)
{
	struct place place = place_of_sample(heatmap->names, sample);
	struct extent extent = extent_of(heatmap->names, sample, place);
	enum object_kind kind = place.object->kind;
	bool by_offset = kind == OBJECT_VARIABLE || kind == OBJECT_SECTION || kind == OBJECT_FILE;
	u64 origin = by_offset ? place.start : 0;
	u64 low = extent.start - origin, high = low + extent.size - 1;
	struct band key = { .object = place.object }, *band;

	if (!by_offset) {
		key.pid = is_kernel_address(sample->address) ? 0 : sample->pid;
		key.part = extent.start >> PART_SHIFT;
	}
	band = table_get(&heatmap->all, &key, KEY_BYTES, sizeof(*band));
	if (!band->grid.cells.count) {
		band->by_offset = by_offset;
		band->grid.axes[AXIS_ADDRESS].shift = WORD_SHIFT;
		band->low = low;
	}
	band->low = low < band->low ? low : band->low;
	band->high = high > band->high ? high : band->high;
	*address = sample->address - origin;
	return band;
}

static size_t shrink_bands(struct band *const *bands, size_t count, size_t limit)
{
	size_t cells = 0;

	for (size_t i = 0; i < count; i++) {
		grid_shrink(&bands[i]->grid, limit);
		cells += bands[i]->grid.cells.count;
	}
	return cells;
}

/* Lowers the limit until @bands have at most @budget cells, or each has very few. */
static void fit(struct heatmap *heatmap, const struct list *bands, size_t budget)
{
	for (;; heatmap->band_limit = heatmap->band_limit * 3 / 4) {
		heatmap->nr_cells = shrink_bands((void *)bands->items, bands->count,
						 heatmap->band_limit);
		if (heatmap->nr_cells <= budget || heatmap->band_limit <= MIN_BAND_CELLS)
			return;
	}
}

static struct list list_bands(const struct heatmap *heatmap)
{
	struct list bands = {};
	struct band *band;

	for (size_t at = 0; (band = table_next(&heatmap->all, &at));)
		list_add(&bands, band);
	return bands;
}

static void limit_memory(struct heatmap *heatmap)
{
	struct list bands = list_bands(heatmap);

	fit(heatmap, &bands, READING_CELLS);
	heatmap->next_check = READING_CELLS + heatmap->nr_cells;
	free(bands.items);
}

static void add(struct analysis *analysis, const struct sample *sample)
{
	struct heatmap *heatmap = (struct heatmap *)analysis;
	struct grid_cell cell = {
		.at[AXIS_TIME] = sample->time,
		.samples = 1,
		.events = sample->period,
		.cycles = (double)sample->period * sample->latency,
	};
	union kind kind = {};
	struct band *band;

	if (!request_admits(&heatmap->report->request, sample->data_src) || !sample->address)
		return;
	kind.source = source_of(sample->data_src);
	kind.event = sample->event->index;
	cell.kind = kind.word;
	band = find_band(heatmap, sample, &cell.at[AXIS_ADDRESS]);
	heatmap->nr_cells -= band->grid.cells.count;
	grid_add(&band->grid, &cell);
	grid_shrink(&band->grid, heatmap->band_limit);
	heatmap->nr_cells += band->grid.cells.count;
	if (heatmap->nr_cells > heatmap->next_check)
		limit_memory(heatmap);
}

/* Returns false if the report does not count such samples. */
static bool find_row(const struct report *report, u64 *word)
{
	union kind kind = { *word };

	if (report->uses[kind.event] != EVENT_COUNTED)
		return false;
	for (size_t i = 0; i < report->all.rows.count; i++) {
		const struct row *row = report->all.rows.items[i];

		if (!memcmp(&row->source, &kind.source, sizeof(kind.source))) {
			*word = i;
			return true;
		}
	}
	return false;
}

static void settle(struct heatmap *heatmap, struct band *band)
{
	const struct axis time = band->grid.axes[AXIS_TIME];
	struct list cells = table_drain(&band->grid.cells);

	for (size_t i = 0; i < cells.count; i++) {
		struct grid_cell *cell = cells.items[i];

		if (!find_row(heatmap->report, &cell->kind))
			continue;
		grid_add(&band->grid, cell);
		band->events += cell->events;
		band->cycles += cell->cycles;
	}
	list_free(&cells);
	if (!band->events)
		return;
	list_add(&heatmap->bands, band);
	heatmap->first_time = time.low < heatmap->first_time ? time.low : heatmap->first_time;
	heatmap->last_time = time.high > heatmap->last_time ? time.high : heatmap->last_time;
}

static int costliest_first(const void *a, const void *b)
{
	const struct band *left = *(void *const *)a, *right = *(void *const *)b;

	return compare_numbers(right->cycles, left->cycles) ?:
	       compare_numbers(right->events, left->events) ?: compare_u64(left->low, right->low) ?:
	       strcmp(left->object->name, right->object->name);
}

static void finish(struct analysis *analysis)
{
	struct heatmap *heatmap = (struct heatmap *)analysis;
	struct list bands = list_bands(heatmap);

	for (size_t i = 0; i < bands.count; i++)
		settle(heatmap, bands.items[i]);
	free(bands.items);
	heatmap->nr_bands = heatmap->bands.count;
	heatmap->bands.count = list_sort_first(&heatmap->bands, HEATMAP_BANDS, costliest_first);
	fit(heatmap, &heatmap->bands, HEATMAP_CELLS);
}

void heatmap_init(struct heatmap *heatmap, struct names *names, const struct report *report)
{
	*heatmap = (struct heatmap) {
		.analysis = { .add = add, .finish = finish },
		.first_time = ~0ULL,
		.names = names,
		.report = report,
		.band_limit = HEATMAP_CELLS,
		.next_check = READING_CELLS,
	};
}
