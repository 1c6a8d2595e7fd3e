// SPDX-License-Identifier: GPL-2.0
/* pebs report: where loads were served, by any keys. */
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/options.h"
#include "render/json.h"
#include "render/text.h"

static const char usage[] =
	"usage: pebs report [OPTION...] [FILE]\n"
	"Shows where the sampled loads were served, and how many cycles they took.\n"
	INPUT_HELP
	BREAKDOWN_HELP;

static void parse_options(struct reading *reading, struct breakdown_request *request, int argc,
			  char **argv)
{
	static const struct option options[] = { INPUT_LONG, BREAKDOWN_LONG, {} };
	int option;

	while ((option = getopt_long(argc, argv, INPUT_SHORT BREAKDOWN_SHORT, options, NULL)) != -1)
		if (!take_breakdown_option(request, option))
			take_reading_option(reading, option, with_choices(usage, key_names()));
	complete_breakdown(request, reading->json);
}

int cmd_report(int argc, char **argv)
{
	static struct breakdown breakdown;
	static struct reading reading;
	struct breakdown_request request = {};

	parse_options(&reading, &request, argc, argv);
	open_input(&reading, argc, argv);
	breakdown_init(&breakdown, &reading.names, &request);
	read_for(&reading, (struct analysis *[]) { &breakdown.analysis, NULL });
	expect_samples(&breakdown.report);
	if (reading.json)
		json_print(stdout, json_report(&breakdown.report));
	else
		text_report(stdout, &breakdown.report);
	return EXIT_SUCCESS;
}
