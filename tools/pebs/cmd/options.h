/* SPDX-License-Identifier: GPL-2.0 */
/* The options that several commands have. These functions exit if the command line is wrong. */
#ifndef PEBS_OPTIONS_H
#define PEBS_OPTIONS_H

#include <getopt.h>

#include "analysis/breakdown.h"

enum { OPT_SYMFS = 0x100, OPT_PAGE_SIZE, OPT_FIRST_OWN };

/* For every command that reads a recording. */
#define READING_SHORT	"fjh"
#define READING_LONG							\
	{ "force", no_argument, NULL, 'f' },				\
	{ "json", no_argument, NULL, 'j' },				\
	{ "symfs", required_argument, NULL, OPT_SYMFS },		\
	{ "help", no_argument, NULL, 'h' }
#define READING_HELP									\
	"  -f, --force         read it even if another user owns it\n"			\
	"      --symfs DIR     look for the recorded host's programs under DIR\n"	\
	"  -j, --json          print JSON\n"

/* For those that read only one. */
#define INPUT_SHORT	"i:" READING_SHORT
#define INPUT_LONG	{ "input", required_argument, NULL, 'i' }, READING_LONG
#define INPUT_HELP	\
	"  -i, --input FILE    the recording (default " DEFAULT_RECORDING ")\n" READING_HELP

struct reading {
	struct recording recording;
	struct names names;
	bool json;
};

/* Takes one of the options above. For any other it prints @usage and exits. */
void take_reading_option(struct reading *reading, int option, const char *usage);
/* Opens the recording that -i or the one remaining argument names. */
void open_input(struct reading *reading, int argc, char **argv);
void open_reading(struct reading *reading);
/* Runs @analyses, which end in NULL, and prints the recording's notes on standard error. */
void read_for(struct reading *reading, struct analysis *const analyses[]);
void print_notes(const struct list *notes);

#define TOP_HELP	"  -n, --top N         show only the first N (default 10; in JSON, all)\n"

size_t parse_top(void);
size_t default_top(bool json);

/* For the commands that break samples down by keys. Their usage must end with this help. */
#define BREAKDOWN_SHORT	"b:e:n:o:"
#define BREAKDOWN_LONG							\
	{ "by", required_argument, NULL, 'b' },				\
	{ "event", required_argument, NULL, 'e' },			\
	{ "top", required_argument, NULL, 'n' },			\
	{ "op", required_argument, NULL, 'o' },				\
	{ "page-size", required_argument, NULL, OPT_PAGE_SIZE }
#define BREAKDOWN_HELP										\
	"  -o, --op OP         load (default) or store\n"					\
	"  -e, --event TEXT    count only the events whose names contain TEXT\n"		\
	TOP_HELP										\
	"      --page-size N   the size of a page for --by page, such as 2M (default 4K)\n"	\
	"  -b, --by KEY,...    break it down by any of these; a line is a cache line:\n"

/* Returns false if @option is none of those above. */
bool take_breakdown_option(struct breakdown_request *request, int option);
/* Checks the request, and fills in its defaults. */
void complete_breakdown(struct breakdown_request *request, bool json);
/* Exits if no event has one of these PERF_SAMPLE_* fields. */
void expect_fields(const struct header *header, u64 fields);
/* Exits with the reason if the report has no samples. */
void expect_samples(const struct report *report);
/* The key of this name, which must exist. */
const struct key *key_named(const char *name);
const char *const *key_names(void);

/* The value of an option that makes sense only once. @before is its value so far, or NULL. */
char *only_value(const char *option, const char *before);
/* @usage, followed by @choices, which end in NULL. The completion reads them from there. */
const char *with_choices(const char *usage, const char *const *choices);

#endif
