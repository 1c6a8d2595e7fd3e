// SPDX-License-Identifier: GPL-2.0
/* pebs: records and explains the memory samples of pebs.ko, by way of perf. */
#include <err.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/commands.h"
#include "lib/util.h"

static const char usage[] =
	"usage: pebs COMMAND [ARGUMENT...]\n"
	"  check    say whether this host can record, and if not, what to do\n"
	"  record   run perf record with the right events for this CPU\n"
	"  report   show where loads were served, and how long they took\n"
	"  sharing  list contended cache lines, and tell false sharing from true\n"
	"  diff     compare two recordings\n"
	"  calls    show the call tree that the branch records hold\n"
	"  decode   explain raw data-source words\n"
	"See pebs COMMAND --help, pebs --version and man pebs.\n";

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
} commands[] = {
	{ "check", cmd_check },
	{ "record", cmd_record },
	{ "report", cmd_report },
	{ "sharing", cmd_sharing },
	{ "diff", cmd_diff },
	{ "calls", cmd_calls },
	{ "decode", cmd_decode },
};

static int dispatch(int argc, char **argv)
{
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help"))
		exit_with_usage(usage, EXIT_SUCCESS);
	if (!strcmp(argv[0], "--version")) {
		puts("pebs " VERSION);
		return EXIT_SUCCESS;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strcmp(argv[0], commands[i].name))
			continue;
		/* getopt puts this before its messages. */
		argv[0] = "pebs";
		return commands[i].run(argc, argv);
	}
	warnx("there is no command '%s'", printable(argv[0]));
	exit_with_usage(usage, EXIT_USAGE);
}

int main(int argc, char **argv)
{
	int status;

	if (argc < 2)
		exit_with_usage(usage, EXIT_USAGE);
	setlocale(LC_CTYPE, "C.UTF-8");
	/* If our parent ignored it, we could not learn perf's exit status. */
	signal(SIGCHLD, SIG_DFL);

	status = dispatch(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the output");
	return status;
}
