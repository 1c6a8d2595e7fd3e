// SPDX-License-Identifier: GPL-2.0
/* pebs report: the tables and the histogram. */
#include <math.h>
#include <stdlib.h>

#include "render/text.h"

#define BAR_WIDTH	48
#define NAME_COLUMN	71

static void print_heading(FILE *out, const struct report *report, const char *title)
{
	const char *events = capitalized_plural(report->noun);

	fprintf(out, "%9s %6s %6s %7s %6s %6s %6s %7s %6s/s  %s\n",
		"Samples", "Share", "Cycles", "Mean", "p50", "p99", "Max", events, events, title);
}

static void print_line(FILE *out, const struct report *report, const struct tally *part, int indent,
		       const char *name)
{
	const struct tally *all = &report->all.tally;
	double seconds = header_seconds(report->header);

	fprintf(out, "%9llu %5.1f%% ", part->samples,
		100 * ratio(part->events.value, all->events.value));
	if (part->timed_events)
		fprintf(out, "%5.1f%% %7.1f %6llu %6llu %6llu",
			100 * ratio(part->cycles.value, all->cycles.value), tally_mean(part),
			histogram_percentile(&part->histogram, 50),
			histogram_percentile(&part->histogram, 99), part->max);
	else
		fprintf(out, "%6s %7s %6s %6s %6s", "-", "-", "-", "-", "-");
	fprintf(out, " %7s %8s  %*s%s\n", shorten(part->events.value).text,
		seconds ? shorten(part->events.value / seconds).text : "-", indent, "", name);
}

static void print_rows(FILE *out, const struct report *report, const struct group *group,
		       int indent)
{
	for (size_t i = 0; i < group->rows.count; i++) {
		const struct row *row = group->rows.items[i];
		char *name = source_name(row->source);

		print_line(out, report, &row->tally, indent, name);
		free(name);
	}
}

static void print_histogram(FILE *out, const struct tally *all)
{
	struct bar bars[MAX_BARS];
	size_t count = histogram_bars(&all->histogram, bars);
	double longest = 0;

	for (size_t i = 0; i < count; i++)
		longest = fmax(longest, bars[i].events);

	fprintf(out, "\n%16s %9s %6s\n", "Latency", "Samples", "Share");
	for (size_t i = 0; i < count; i++) {
		/* Rounded up, so that a rare latency still shows. */
		int width = ceil(bars[i].events / longest * BAR_WIDTH);

		fprintf(out, "%7llu - %6llu %9llu %5.1f%%%s", bars[i].low, bars[i].high,
			bars[i].samples, 100 * bars[i].events / all->timed_events,
			width ? "  " : "");
		while (width--)
			fputc('#', out);
		fputc('\n', out);
	}
}

static void print_groups(FILE *out, const struct report *report)
{
	print_heading(out, report, intern_format("By %s", join_keys(&report->request, " | ")));
	for (size_t i = 0; i < report->groups.count; i++) {
		const struct group *group = report->groups.items[i];

		print_line(out, report, &group->tally, 0, group->name);
		print_rows(out, report, group, 2);
	}
	if (report->groups.count < report->nr_groups)
		fprintf(out, "%*s(%zu more; see --top)\n", NAME_COLUMN, "",
			report->nr_groups - report->groups.count);
}

void text_report(FILE *out, const struct report *report)
{
	const struct tally *all = &report->all.tally;

	text_header(out, report->header, report->uses);
	if (report->tagged_only)
		fputs("Loads:    the estimates cover only those that the CPU tagged\n", out);
	fputc('\n', out);
	if (report->request.nr_keys) {
		print_groups(out, report);
	} else {
		print_heading(out, report, "Served by");
		print_rows(out, report, &report->all, 0);
	}
	print_line(out, report, all, 0, intern_format("all %ss", report->noun));
	if (!report->request.nr_keys && report->has_latencies)
		print_histogram(out, all);
}
