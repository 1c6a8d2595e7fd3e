// SPDX-License-Identifier: GPL-2.0
/* pebs diff: the table. */
#include "render/text.h"

#define CHANGE_WIDTH	25

static void print_side(FILE *out, const char *title, const struct report *report)
{
	const struct header *header = report->header;

	fprintf(out, "%-9s %s: %llu samples of %ss", title, header->name, report->all.tally.samples,
		report->noun);
	if (header_seconds(header))
		fprintf(out, " in %.3f s", header_seconds(header));
	fputs("; lost ", out);
	text_losses(out, header);
}

static void print_change(FILE *out, const struct change *change)
{
	double before = change->value[BEFORE], difference = change_difference(change);

	fprintf(out, "%7s %7s ", shorten(before).text, shorten(change->value[AFTER]).text);
	if (!before)
		fprintf(out, "%7s", difference ? "new" : "-");
	else if (difference < 10 * before)
		fprintf(out, "%+6.1f%%", 100 * difference / before);
	else
		fprintf(out, "%6sx", shorten(change->value[AFTER] / before).text);
	fputs(change_is_noise(change) ? "~ " : "  ", out);
}

static void print_row(FILE *out, const struct comparison *comparison, const struct compared *row,
		      bool rates, const char *remark)
{
	const struct changes *changes = rates ? &row->per_second : &row->total;

	print_change(out, &changes->events);
	if (comparison->has_latencies)
		print_change(out, &changes->cycles);
	fprintf(out, " %s%s\n", row->name, remark);
}

static void print_heading(FILE *out, const struct comparison *comparison)
{
	const struct report *report = comparison->reports[AFTER];
	const char *unit = comparison->by_rates ? "a second" : "in total";
	const char *events = intern_format("%s %s", capitalized_plural(report->noun), unit);

	if (comparison->has_latencies)
		fprintf(out, "\n %-*sCycles %s\n", CHANGE_WIDTH, events, unit);
	else
		fprintf(out, "\n %s\n", events);
	for (int i = 0; i <= comparison->has_latencies; i++)
		fprintf(out, "%7s %7s %7s  ", "Before", "After", "Change");
	if (report->request.nr_keys)
		fprintf(out, " By %s\n", join_keys(&report->request, " | "));
	else
		fputs(" Served by\n", out);
}

void text_comparison(FILE *out, const struct comparison *comparison)
{
	bool rates = comparison->by_rates;

	print_side(out, "Before:", comparison->reports[BEFORE]);
	print_side(out, "After:", comparison->reports[AFTER]);
	print_heading(out, comparison);
	for (size_t i = 0; i < comparison->rows.count; i++)
		print_row(out, comparison, comparison->rows.items[i], rates, "");
	if (comparison->rows.count < comparison->nr_rows)
		fprintf(out, "%*s (%zu more; see --top)\n",
			CHANGE_WIDTH * (1 + comparison->has_latencies), "",
			comparison->nr_rows - comparison->rows.count);
	print_row(out, comparison, &comparison->all, rates, "");
	if (comparison->has_rates)
		print_row(out, comparison, &comparison->all, !rates,
			  rates ? ", in total" : ", a second");
	fputs("\n~ marks a change that is within the noise of sampling.\n", out);
}
