// SPDX-License-Identifier: GPL-2.0
/* One page that needs no other file: page.html with its style, its scripts and the JSON. */
#include <stdlib.h>

#include "render/html.h"
#include "render/json.h"

#define BARS_PER_DOUBLING	8

/* The symbol is global because link-time optimisation may part it from its user. */
#define EMBED(name, path)						\
	asm(".pushsection .rodata\n.globl " #name "\n" #name ":\n"	\
	    ".incbin \"" path "\"\n.byte 0\n.popsection");		\
	extern const char name[] __attribute((visibility("hidden")))

EMBED(page_html, "render/page.html");
EMBED(page_css, "render/page.css");
EMBED(page_js, "render/page.js");
EMBED(page_heatmap_js, "render/page_heatmap.js");

static void append_count(struct json_object *array, u64 value)
{
	json_append(array, json_object_new_uint64(value));
}

/* Four digits are more than sampling gives, and bound the size of the page. */
static void append_estimate(struct json_object *array, double value)
{
	char text[32];

	snprintf(text, sizeof(text), "%.4g", value);
	json_append(array, json_object_new_double_s(value, text));
}

static u64 bin_of(const struct grid *grid, int axis, u64 at)
{
	return (at >> grid->axes[axis].shift) - (grid->axes[axis].low >> grid->axes[axis].shift);
}

/* Where the first bin starts, from @origin, and how long each is. */
static void put_axis(struct json_object *object, const char *key, const struct axis *axis,
		     u64 origin)
{
	struct json_object *pair = json_put(object, key, json_object_new_array());

	json_append(pair,
		    json_object_new_int64((axis->low >> axis->shift << axis->shift) - origin));
	append_count(pair, 1ULL << axis->shift);
}

static struct json_object *json_band(const void *item, const void *context)
{
	struct json_object *object = json_new(), *cells;
	const struct heatmap *heatmap = context;
	const struct band *band = item;
	char *name = object_label(band->object, "", false);
	const struct grid_cell *cell;

	json_put_text(object, "name", name);
	free(name);
	json_put_count(object, "pid", band->pid);
	/* A number in JavaScript cannot hold every address. */
	json_put_text(object, "start", intern_format("0x%llx", band->low));
	json_put_real(object, "bytes", band->high - band->low + 1.0, 0);
	json_put_bool(object, "by_offset", band->by_offset);
	json_put_real(object, "estimated_events", band->events, 0);
	json_put_real(object, "estimated_cycles", band->cycles, 0);
	put_axis(object, "columns", &band->grid.axes[AXIS_TIME], heatmap->first_time);
	put_axis(object, "rows", &band->grid.axes[AXIS_ADDRESS], band->low);
	cells = json_put(object, "cells", json_object_new_array());
	for (size_t at = 0; (cell = table_next(&band->grid.cells, &at));) {
		append_count(cells, bin_of(&band->grid, AXIS_TIME, cell->at[AXIS_TIME]));
		append_count(cells, bin_of(&band->grid, AXIS_ADDRESS, cell->at[AXIS_ADDRESS]));
		append_count(cells, cell->kind);
		append_count(cells, cell->samples);
		append_estimate(cells, cell->events);
		append_count(cells, cell->cycles / cell->events + 0.5);
	}
	return object;
}

static struct json_object *json_heatmap(const struct heatmap *heatmap)
{
	struct json_object *object = json_new();

	json_put_count(object, "ns",
		       heatmap->nr_bands ? heatmap->last_time - heatmap->first_time : 0);
	json_put_count(object, "nr_bands", heatmap->nr_bands);
	json_put_list(object, "bands", &heatmap->bands, json_band, heatmap);
	return object;
}

/* Returns the least latency of the bar that holds @cycles, and sets @width. */
static u64 bar_of(u64 cycles, u64 *width)
{
	*width = cycles < BARS_PER_DOUBLING ? 1 : (1ULL << (63 - __builtin_clzll(cycles))) /
						  BARS_PER_DOUBLING;
	return cycles & -*width;
}

/* A source's latencies, in finer bars than the report's: each is [from, to, events]. */
static struct json_object *json_bars(const void *item, const void *context)
{
	const struct histogram *histogram = &((const struct row *)item)->tally.histogram;
	struct json_object *array = need(json_object_new_array());

	(void)context;
	for (size_t i = 0; i < histogram->nr_bins;) {
		struct json_object *bar = need(json_object_new_array());
		u64 width, low = bar_of(histogram->bins[i].cycles, &width);
		double events = 0;

		for (; i < histogram->nr_bins && histogram->bins[i].cycles - low < width; i++)
			events += histogram->bins[i].events;
		append_count(bar, low);
		append_count(bar, low + width - 1);
		append_estimate(bar, events);
		json_append(array, bar);
	}
	return array;
}

static struct json_object *json_table(const void *item, const void *context)
{
	const struct report *report = item;
	struct json_object *object = json_report(report);

	(void)context;
	json_put_count(object, "nr_groups", report->nr_groups);
	return object;
}

static struct json_object *json_page(const struct page *page)
{
	const struct report *first = page->reports.items[0];
	struct json_object *object = json_new();

	json_put_text(object, "name", first->header->name);
	json_put_text(object, "noun", first->noun);
	json_put_list(object, "reports", &page->reports, json_table, NULL);
	json_put_list(object, "latencies", &first->all.rows, json_bars, NULL);
	json_put(object, "sharing", json_sharing(page->sharing));
	json_put_count(object, "nr_shared_lines", page->sharing->nr_lines);
	json_put(object, "heatmap", json_heatmap(page->heatmap));
	return object;
}

/* Inside a script element, only "<" can begin markup, and JSON has it only in strings. */
static void print_data(FILE *out, const struct page *page)
{
	struct json_object *object = json_page(page);
	const char *text = json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE);

	for (text = need((void *)text); *text; text++)
		if (*text == '<')
			fputs("\\u003c", out);
		else
			fputc(*text, out);
	json_object_put(object);
}

/* Prints the template up to @mark, and returns what follows that. */
static const char *print_until(FILE *out, const char *template, const char *mark)
{
	const char *end = strstr(template, mark);

	fwrite(template, 1, end - template, out);
	return end + strlen(mark);
}

static void print_page(FILE *out, const struct page *page)
{
	const char *rest = print_until(out, page_html, "@STYLE@");

	fputs(page_css, out);
	rest = print_until(out, rest, "@DATA@");
	print_data(out, page);
	rest = print_until(out, rest, "@SCRIPT@");
	fputs(page_heatmap_js, out);
	fputs(page_js, out);
	fputs(rest, out);
}

/* The heat map's cells have a bound, but names, sources and a line's users have none. */
static bool shorten_lists(struct page *page)
{
	size_t rows = page->sharing->lines.count;

	page->sharing->lines.count /= 2;
	for (size_t i = 0; i < page->reports.count; i++) {
		struct report *report = page->reports.items[i];

		rows += report->groups.count;
		report->groups.count /= 2;
	}
	if (rows)
		return true;
	rows = page->heatmap->bands.count;
	page->heatmap->bands.count /= 2;
	return rows;
}

void html_print(FILE *out, struct page *page)
{
	char *text = NULL;
	size_t size;

	do {
		FILE *draft;

		free(text);
		draft = need(open_memstream(&text, &size));
		print_page(draft, page);
		if (fclose(draft))
			out_of_memory();
	} while (size >= HTML_MAX_BYTES && shorten_lists(page));
	fwrite(text, 1, size, out);
	free(text);
}
