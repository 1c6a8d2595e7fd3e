// SPDX-License-Identifier: GPL-2.0
/* pebs report: the tables, the histogram and their JSON. */
#include <stdio.h>
#include <stdlib.h>

#include "analysis/breakdown.h"

#define BAR_WIDTH	48

/* One bar of the histogram: 0, 1, 2 to 3, 4 to 7 and so on. */
struct bar {
	u64 low;
	u64 high;
	u64 samples;
};

#define MAX_BARS	65

/* Returns the number of bars, from the first with a sample to the last. */
static size_t make_bars(const struct latency *latency, struct bar *bars)
{
	size_t count = 0;

	for (u64 low = 0, high = 0; ; low = high + 1, high = 2 * high + 1) {
		u64 samples = latency_between(latency, low, high);

		if (count || samples)
			bars[count++] = (struct bar) { low, high, samples };
		if (high >= latency->max)
			return count;
	}
}

static double ratio(u64 part, u64 whole)
{
	return whole ? (double)part / whole : 0;
}

static void print_heading(const char *title)
{
	printf("%9s %6s %6s %7s %6s %6s %6s  %s\n",
	       "Samples", "Share", "Cycles", "Mean", "p50", "p99", "Max", title);
}

static void print_line(const struct latency *part, const struct latency *all, int indent,
		       const char *name)
{
	printf("%9llu %5.1f%% %5.1f%% %7.1f %6llu %6llu %6llu  %*s%s\n", part->samples,
	       100 * ratio(part->samples, all->samples), 100 * ratio(part->total, all->total),
	       ratio(part->total, part->samples), latency_percentile(part, 50),
	       latency_percentile(part, 99), part->max, indent, "", name);
}

static void print_rows(const struct group *group, const struct latency *all, int indent)
{
	for (size_t i = 0; i < group->rows.count; i++) {
		const struct row *row = group->rows.items[i];
		char *name = source_name(row->source);

		print_line(&row->latency, all, indent, name);
		free(name);
	}
}

static void print_histogram(const struct latency *all)
{
	struct bar bars[MAX_BARS];
	size_t count = make_bars(all, bars);
	u64 longest = 1;

	for (size_t i = 0; i < count; i++)
		if (bars[i].samples > longest)
			longest = bars[i].samples;

	printf("\n%16s %9s\n", "Latency", "Samples");
	for (size_t i = 0; i < count; i++) {
		/* Rounded up, so that a rare latency still shows. */
		u64 width = (bars[i].samples * BAR_WIDTH + longest - 1) / longest;

		printf("%7llu - %6llu %9llu%s", bars[i].low, bars[i].high, bars[i].samples,
		       width ? "  " : "");
		while (width--)
			putchar('#');
		putchar('\n');
	}
}

static void print_groups(const struct report *report)
{
	char *title = format("By %s", report->by);

	print_heading(title);
	free(title);
	for (size_t i = 0; i < report->nr_shown; i++) {
		const struct group *group = report->groups.items[i];

		print_line(&group->latency, &report->all.latency, 0, group->name);
		print_rows(group, &report->all.latency, 2);
	}
	if (report->nr_shown < report->groups.count)
		printf("%54s(%zu more; see --top)\n", "",
		       report->groups.count - report->nr_shown);
}

void report_print_text(const struct report *report)
{
	const struct latency *all = &report->all.latency;
	char *total = format("all %ss", report->op);

	if (report->by) {
		print_groups(report);
	} else {
		print_heading("Served by");
		print_rows(&report->all, all, 0);
	}
	print_line(all, all, 0, total);
	free(total);
	if (!report->by)
		print_histogram(all);
}

static void json_figures(const struct latency *part, const struct latency *all)
{
	printf("\"samples\": %llu, \"share\": %.6f, \"cycles\": %llu, \"mean\": %.2f, ",
	       part->samples, ratio(part->samples, all->samples), part->total,
	       ratio(part->total, part->samples));
	printf("\"p50\": %llu, \"p90\": %llu, \"p99\": %llu, \"max\": %llu",
	       latency_percentile(part, 50), latency_percentile(part, 90),
	       latency_percentile(part, 99), part->max);
}

static void json_source(struct source source)
{
	char *name = source_name(source);

	printf("\"name\": \"%s\", \"level\": \"%s\", \"region\": ", name, source_level(source));
	free(name);
	if (source_region(source))
		print_json_string(source_region(source));
	else
		fputs("null", stdout);
	printf(", \"miss\": %s, \"remote\": %s, \"hitm\": %s, ",
	       json_bool(source.missed), json_bool(source.remote), json_bool(source.hitm));
}

static void json_group(const struct group *group, const struct latency *all)
{
	json_figures(&group->latency, all);
	fputs(", \"sources\": [", stdout);
	for (size_t i = 0; i < group->rows.count; i++) {
		const struct row *row = group->rows.items[i];

		printf("%s\n  {", i ? "," : "");
		json_source(row->source);
		json_figures(&row->latency, all);
		putchar('}');
	}
	putchar(']');
}

static void json_histogram(const struct latency *all)
{
	struct bar bars[MAX_BARS];
	size_t count = make_bars(all, bars);

	fputs(",\n\"histogram\": [", stdout);
	for (size_t i = 0; i < count; i++)
		printf("%s\n  {\"from\": %llu, \"to\": %llu, \"samples\": %llu}", i ? "," : "",
		       bars[i].low, bars[i].high, bars[i].samples);
	putchar(']');
}

static void json_groups(const struct report *report)
{
	printf(",\n\"by\": \"%s\", \"groups\": [", report->by);
	for (size_t i = 0; i < report->nr_shown; i++) {
		const struct group *group = report->groups.items[i];

		printf("%s\n {\"name\": ", i ? "," : "");
		print_json_string(group->name);
		fputs(", ", stdout);
		json_group(group, &report->all.latency);
		putchar('}');
	}
	putchar(']');
}

void report_print_json(const struct report *report)
{
	printf("{\"op\": \"%s\", ", report->op);
	json_group(&report->all, &report->all.latency);
	json_histogram(&report->all.latency);
	if (report->by)
		json_groups(report);
	puts("}");
}
