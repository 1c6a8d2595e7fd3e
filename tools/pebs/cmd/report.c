// SPDX-License-Identifier: GPL-2.0
/* pebs report: where loads were served, by any keys. */
#include <err.h>
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/report_forms.h"
#include "render/json.h"
#include "render/text.h"

static const char usage[] =
	"usage: pebs report [OPTION...] [FILE]\n"
	"Shows where the sampled loads were served, and how many cycles they took.\n"
	INPUT_HELP
	"      --html FILE     write a page with a heat map, for a browser\n"
	"      --folded        print call stacks weighted by latency, for a flame graph\n"
	BREAKDOWN_HELP;

enum { OPT_HTML = OPT_FIRST_OWN, OPT_FOLDED };

struct form {
	const char *html;
	bool folded;
};

static void parse_options(struct reading *reading, struct breakdown_request *request,
			  struct form *form, int argc, char **argv)
{
	static const struct option options[] = {
		{ "html", required_argument, NULL, OPT_HTML },
		{ "folded", no_argument, NULL, OPT_FOLDED },
		INPUT_LONG, BREAKDOWN_LONG, {}
	};
	size_t top;
	int option;

	while ((option = getopt_long(argc, argv, INPUT_SHORT BREAKDOWN_SHORT, options, NULL)) != -1)
		if (option == OPT_HTML)
			form->html = only_value("--html", form->html);
		else if (option == OPT_FOLDED)
			form->folded = true;
		else if (!take_breakdown_option(request, option))
			take_reading_option(reading, option, with_choices(usage, key_names()));
	if (reading->json + form->folded + !!form->html > 1)
		errx(EXIT_USAGE, "choose one of --json, --html and --folded");
	top = request->top;
	/* These two have rows even without --by. */
	if (form->html || form->folded)
		request->top = 0;
	complete_breakdown(request, reading->json || form->folded);
	request->top = top ?: form->html ? HTML_TOP : request->top;
}

int cmd_report(int argc, char **argv)
{
	static struct breakdown breakdown;
	static struct reading reading;
	struct breakdown_request request = {};
	struct form form = {};

	parse_options(&reading, &request, &form, argc, argv);
	open_input(&reading, argc, argv);
	if (form.html)
		return report_html(&reading, &request, form.html);
	if (form.folded)
		return report_folded(&reading, &request);
	breakdown_init(&breakdown, &reading.names, &request);
	read_for(&reading, (struct analysis *[]) { &breakdown.analysis, NULL });
	expect_samples(&breakdown.report);
	if (reading.json)
		json_print(stdout, json_report(&breakdown.report));
	else
		text_report(stdout, &breakdown.report);
	return EXIT_SUCCESS;
}
