// SPDX-License-Identifier: GPL-2.0
/* pebs sharing: a paragraph and a table for each line. */
#include "render/text.h"

#define MAX_USERS	8
#define NAME_COLUMN	42

static void print_traffic(FILE *out, const struct traffic *traffic)
{
	fprintf(out, " %7s %7s %7s %7s  ", shorten(traffic->reads).text,
		shorten(traffic->writes).text, shorten(traffic->hitm).text,
		shorten(traffic->cycles).text);
}

static void print_datum(FILE *out, const struct datum *datum)
{
	fprintf(out, "%8u", datum->offset);
	print_traffic(out, &datum->traffic);
	fprintf(out, "%s\n", datum->name);
	for (size_t i = 0; i < datum->users.count && i < MAX_USERS; i++) {
		const struct user *user = datum->users.items[i];

		fprintf(out, "%8s", "");
		print_traffic(out, &user->traffic);
		fprintf(out, "  %s (tid %d) in %s%s%s\n", user->thread, user->tid, user->function,
			user->source ? " at " : "", user->source ?: "");
	}
	if (datum->users.count > MAX_USERS)
		fprintf(out, "%*s  (%zu more; see --json)\n", NAME_COLUMN, "",
			datum->users.count - MAX_USERS);
}

static void print_cost(FILE *out, const struct sharing_report *report,
		       const struct traffic *traffic)
{
	fprintf(out, "%llu HITM samples", traffic->hitm_samples);
	if (report->load_cycles)
		fprintf(out, "; %s cycles lost, %.1f%% of the latency of all loads",
			shorten(traffic->cycles).text, 100 * traffic->cycles / report->load_cycles);
	fputc('\n', out);
}

static void print_line(FILE *out, const struct sharing_report *report,
		       const struct shared_line *line)
{
	static const char *const verdicts[] = {
		[SHARING_FALSE] = "False sharing",
		[SHARING_TRUE] = "True sharing",
		[SHARING_BOTH] = "False and true sharing",
		[SHARING_NO_WRITER] = "Sharing of unknown kind",
		[SHARING_FEW_WRITES] = "Sharing of unknown kind",
	};

	fprintf(out, "\n%s by %zu threads in the line at %s\n  ", verdicts[line->verdict],
		line->nr_threads, line->name);
	print_cost(out, report, &line->traffic);
	fprintf(out, "  %s\n\n%8s %7s %7s %7s %7s  %s\n", line->advice,
		"Offset", "Reads", "Writes", "HITM", "Cycles", "Data, and who uses it");
	for (size_t i = 0; i < line->data.count; i++)
		print_datum(out, line->data.items[i]);
}

void text_sharing(FILE *out, const struct sharing_report *report)
{
	text_header(out, report->header, NULL);
	fputs("Sharing:  ", out);
	print_cost(out, report, &report->traffic);
	for (size_t i = 0; i < report->lines.count; i++)
		print_line(out, report, report->lines.items[i]);
	if (!report->nr_lines)
		fputs("\nNo two threads were seen to contend for a cache line.\n", out);
	else if (report->lines.count < report->nr_lines)
		fprintf(out, "\n(%zu more; see --top)\n", report->nr_lines - report->lines.count);
	if (report->nr_unlisted)
		fprintf(out, "\nNot listed, with under %d HITM samples or one thread: %zu lines.\n",
			MIN_HITM_SAMPLES, report->nr_unlisted);
}
