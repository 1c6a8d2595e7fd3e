// SPDX-License-Identifier: GPL-2.0
/* pebs diff: did a change help? */
#include <err.h>
#include <stdint.h>
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/options.h"
#include "render/json.h"
#include "render/text.h"

static const char usage[] =
	"usage: pebs diff [OPTION...] BEFORE AFTER\n"
	"Compares how many loads two recordings have in a second, and how many cycles they take.\n"
	"Given twice, --symfs is first for BEFORE and then for AFTER.\n"
	READING_HELP
	"  -t, --total         compare totals, for a program that does a fixed amount of work\n"
	BREAKDOWN_HELP;

struct request {
	struct reading readings[NR_SIDES];
	struct breakdown_request breakdown;
	bool totals;
};

/* Every option is for both recordings, except a second --symfs. */
static void take_option(struct request *request, int option)
{
	static unsigned int nr_trees;
	struct reading *readings = request->readings;

	nr_trees += option == OPT_SYMFS;
	if (option == OPT_SYMFS && nr_trees == NR_SIDES)
		readings[AFTER].recording.symfs = NULL;
	else
		take_reading_option(&readings[BEFORE], option, with_choices(usage, key_names()));
	take_reading_option(&readings[AFTER], option, usage);
}

static void parse_options(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		READING_LONG,
		BREAKDOWN_LONG,
		{ "total", no_argument, NULL, 't' },
		{}
	};
	static const char letters[] = READING_SHORT BREAKDOWN_SHORT "t";
	int option;

	while ((option = getopt_long(argc, argv, letters, options, NULL)) != -1) {
		if (option == 't')
			request->totals = true;
		else if (!take_breakdown_option(&request->breakdown, option))
			take_option(request, option);
	}
	complete_breakdown(&request->breakdown, request->readings->json);
	if (argc - optind != NR_SIDES)
		errx(EXIT_USAGE, "diff takes two recordings, such as perf.data.old and perf.data");
	for (enum side side = BEFORE; side < NR_SIDES; side++)
		request->readings[side].recording.path = argv[optind + side];
	if (!strcmp(argv[optind], "-") && !strcmp(argv[optind + 1], "-"))
		errx(EXIT_USAGE, "only one recording can come from standard input");
}

static struct comparand break_down(struct reading *reading, struct breakdown_request request)
{
	struct breakdown *breakdown = zalloc(sizeof(*breakdown));

	request.portable = true;
	request.top = SIZE_MAX;
	breakdown_init(breakdown, &reading->names, &request);
	read_for(reading, (struct analysis *[]) { &breakdown->analysis, NULL });
	expect_samples(&breakdown->report);
	return (struct comparand) { &breakdown->report, &reading->recording.tasks };
}

int cmd_diff(int argc, char **argv)
{
	static struct comparison comparison;
	static struct request request;
	struct comparand sides[NR_SIDES];

	parse_options(&request, argc, argv);
	for (enum side side = BEFORE; side < NR_SIDES; side++)
		open_reading(&request.readings[side]);
	for (enum side side = BEFORE; side < NR_SIDES; side++)
		sides[side] = break_down(&request.readings[side], request.breakdown);
	compare(&comparison, sides, request.totals,
		request.breakdown.nr_keys ? request.breakdown.top : SIZE_MAX);
	print_notes(&comparison.notes);
	if (request.readings->json)
		json_print(stdout, json_comparison(&comparison));
	else
		text_comparison(stdout, &comparison);
	return EXIT_SUCCESS;
}
