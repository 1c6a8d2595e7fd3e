// SPDX-License-Identifier: GPL-2.0
/* The options that several commands have. */
#include <ctype.h>
#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cmd/options.h"

#define DEFAULT_TOP		10
#define DEFAULT_PAGE_BYTES	4096
#define HELP_INDENT		"                      "
#define HELP_WIDTH		64

char *only_value(const char *option, const char *before)
{
	if (before && strcmp(before, optarg))
		errx(EXIT_USAGE, "%s is given twice, as '%s' and as '%s'", option, intern(before),
		     intern(optarg));
	return optarg;
}

const char *with_choices(const char *usage, const char *const *choices)
{
	char *text = format("%s" HELP_INDENT, usage);
	size_t width = 0;

	for (; *choices; choices++) {
		bool wrap = width + strlen(*choices) > HELP_WIDTH;

		append(&text, wrap ? "\n" HELP_INDENT : width ? " " : "", *choices);
		width = (wrap ? 0 : width) + strlen(*choices) + 1;
	}
	append(&text, "", "\n");
	return text;
}

static const char *parse_symfs(const char *path)
{
	struct stat about;

	if (stat(path, &about))
		err(EXIT_USAGE, "--symfs: cannot use %s", intern(path));
	if (!S_ISDIR(about.st_mode))
		errx(EXIT_USAGE, "--symfs takes a directory, and %s is none", intern(path));
	return path;
}

void take_reading_option(struct reading *reading, int option, const char *usage)
{
	struct recording *recording = &reading->recording;

	if (option == 'i')
		recording->path = only_value("--input", recording->path);
	else if (option == OPT_SYMFS)
		recording->symfs = parse_symfs(only_value("--symfs", recording->symfs));
	else if (option == 'f')
		recording->force = true;
	else if (option == 'j')
		reading->json = true;
	else
		exit_with_usage(usage, option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
}

void open_reading(struct reading *reading)
{
	reading->names.recording = &reading->recording;
	recording_open(&reading->recording);
}

void open_input(struct reading *reading, int argc, char **argv)
{
	struct recording *recording = &reading->recording;

	if (!recording->path)
		recording->path = optind < argc ? argv[optind++] : DEFAULT_RECORDING;
	if (optind < argc)
		errx(EXIT_USAGE, "this reads one recording, and '%s' is a second; see pebs diff",
		     printable(argv[optind]));
	open_reading(reading);
}

void print_notes(const struct list *notes)
{
	for (size_t i = 0; i < notes->count; i++)
		warnx("%s", (const char *)notes->items[i]);
}

void read_for(struct reading *reading, struct analysis *const analyses[])
{
	run_analyses(&reading->names, analyses);
	print_notes(&reading->recording.header.notes);
}

size_t parse_top(void)
{
	return parse_number("--top", optarg, 1, INT_MAX);
}

size_t default_top(bool json)
{
	return json ? INT_MAX : DEFAULT_TOP;
}

const char *const *key_names(void)
{
	static const char *names[NR_KEYS + 1];

	for (size_t i = 0; i < NR_KEYS; i++)
		names[i] = all_keys[i].name;
	return names;
}

const struct key *key_named(const char *name)
{
	return &all_keys[parse_choice("--by", (char *)name, key_names())];
}

static bool has_key(const struct breakdown_request *request, const struct key *key)
{
	for (size_t i = 0; i < request->nr_keys; i++)
		if (request->keys[i] == key)
			return true;
	return false;
}

static void add_keys(struct breakdown_request *request, char *text)
{
	char *name = strtok(text, ", ") ?: text;

	for (; name; name = strtok(NULL, ", "))
		if (!has_key(request, key_named(name)))
			request->keys[request->nr_keys++] = key_named(name);
}

/* Such as 4096, 2M, 2MB or 1GiB. */
static u64 parse_page_size(char *text)
{
	static const char units[] = "KMG";
	char *end;
	u64 bytes = strtoull(text, &end, 10);
	const char *unit = *end ? strchr(units, toupper(*end)) : NULL;

	if (unit && bytes <= UINT_MAX) {
		bytes <<= 10 * (unit - units + 1);
		end += 1 + (tolower(end[1]) == 'i');
	}
	end += toupper(*end) == 'B';
	if (*end || !isdigit(*text) || bytes < LINE_BYTES || bytes & (bytes - 1))
		errx(EXIT_USAGE, "--page-size takes a power of two, such as 4K, 2M or 1G, not '%s'",
		     printable(text));
	return bytes;
}

bool take_breakdown_option(struct breakdown_request *request, int option)
{
	static const char *op;

	if (option == 'b') {
		add_keys(request, optarg);
	} else if (option == 'e') {
		request->event = only_value("--event", request->event);
	} else if (option == 'n') {
		request->top = parse_top();
	} else if (option == 'o') {
		op = only_value("--op", op);
		request->op = parse_choice("--op", optarg, op_names);
	} else if (option == OPT_PAGE_SIZE) {
		request->page_bytes = parse_page_size(optarg);
	} else {
		return false;
	}
	return true;
}

void complete_breakdown(struct breakdown_request *request, bool json)
{
	if (request->top && !request->nr_keys)
		errx(EXIT_USAGE, "--top needs --by");
	if (request->page_bytes && !has_key(request, key_named("page")))
		errx(EXIT_USAGE, "--page-size needs --by page");
	request->top = request->top ?: default_top(json);
	request->page_bytes = request->page_bytes ?: DEFAULT_PAGE_BYTES;
}

void expect_fields(const struct header *header, u64 fields)
{
	static const struct {
		u64 field;
		const char *name;
		const char *option;
	} known[] = {
		{ PERF_SAMPLE_DATA_SRC, "data sources", "-d" },
		{ PERF_SAMPLE_ADDR, "data addresses", "-d" },
		{ PERF_SAMPLE_CPU, "CPU numbers", "--sample-cpu" },
	};

	for (size_t i = 0; i < header->events.count; i++)
		fields &= ~((const struct event *)header->events.items[i])->attr.sample_type;
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (fields & known[i].field)
			errx(EXIT_FAILURE, "%s has no %s; use pebs record, or give perf record %s",
			     header->name, known[i].name, known[i].option);
}

void expect_samples(const struct report *report)
{
	const struct breakdown_request *request = &report->request;

	if (report->all.tally.samples)
		return;
	expect_fields(report->header, fields_needed(request));
	if (request->event)
		errx(EXIT_FAILURE, "%s has no %ss of an event whose name contains '%s'",
		     report->header->name, op_names[request->op], intern(request->event));
	errx(EXIT_FAILURE, "%s has samples, but none of a %s; use pebs record, or see --event",
	     report->header->name, op_names[request->op]);
}
