// SPDX-License-Identifier: GPL-2.0
/* pebs calls: the call tree in the branch records. */
#include <err.h>
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/options.h"
#include "render/json.h"
#include "render/text.h"

static const char usage[] =
	"usage: pebs calls [OPTION...] [FILE]\n"
	"Prints the call tree in a recording made by pebs record --calls.\n"
	INPUT_HELP
	"  -r, --root FUNCTION show only what it calls, added up over all its callers\n";

static void expect_calls(const struct call_report *report, const char *name, const char *root)
{
	const char *fault = "no calls or returns among its branch types";

	if (report->forest.children.count)
		return;
	if (report->saw_calls)
		errx(EXIT_FAILURE, "no branch in %s involves '%s'", name, root);
	if (!report->saw_records)
		fault = "no branch records";
	else if (!report->nr_samples)
		fault = "branch records, but their filter leaves out calls or returns";
	errx(EXIT_FAILURE, "%s has %s; use pebs record --calls", name, fault);
}

int cmd_calls(int argc, char **argv)
{
	static const struct option options[] = {
		INPUT_LONG,
		{ "root", required_argument, NULL, 'r' },
		{}
	};
	static struct reading reading;
	static struct calls calls;
	const char *root = NULL;
	int option;

	while ((option = getopt_long(argc, argv, INPUT_SHORT "r:", options, NULL)) != -1) {
		if (option == 'r')
			root = printable(only_value("--root", root));
		else
			take_reading_option(&reading, option, usage);
	}
	open_input(&reading, argc, argv);
	calls_init(&calls, &reading.names, root);
	read_for(&reading, (struct analysis *[]) { &calls.analysis, NULL });
	expect_calls(&calls.report, reading.recording.header.name, root);
	if (reading.json)
		json_print(stdout, json_calls(&calls.report));
	else
		text_calls(stdout, &calls.report);
	return EXIT_SUCCESS;
}
