// SPDX-License-Identifier: GPL-2.0
/* pebs sharing: contended cache lines, and what to do about each. */
#include <err.h>
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/options.h"
#include "render/json.h"
#include "render/text.h"

static const char usage[] =
	"usage: pebs sharing [OPTION...] [FILE]\n"
	"Lists the cache lines that threads take from each other: is it false or true sharing?\n"
	INPUT_HELP
	TOP_HELP;

static void expect_sources(const struct sharing_report *report)
{
	if (report->has_sources)
		return;
	expect_fields(report->header, SHARING_NEEDS);
	errx(EXIT_FAILURE, "%s has samples, but none says what served it; use pebs record",
	     report->header->name);
}

int cmd_sharing(int argc, char **argv)
{
	static const struct option options[] = {
		INPUT_LONG,
		{ "top", required_argument, NULL, 'n' },
		{}
	};
	static struct reading reading;
	static struct sharing sharing;
	size_t top = 0;
	int option;

	while ((option = getopt_long(argc, argv, INPUT_SHORT "n:", options, NULL)) != -1) {
		if (option == 'n')
			top = parse_top();
		else
			take_reading_option(&reading, option, usage);
	}
	open_input(&reading, argc, argv);
	sharing_init(&sharing, &reading.names, top ?: default_top(reading.json));
	read_for(&reading, (struct analysis *[]) { &sharing.analysis, NULL });
	expect_sources(&sharing.report);
	if (reading.json)
		json_print(stdout, json_sharing(&sharing.report));
	else
		text_sharing(stdout, &sharing.report);
	return EXIT_SUCCESS;
}
