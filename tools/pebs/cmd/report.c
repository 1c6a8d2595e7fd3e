// SPDX-License-Identifier: GPL-2.0
/* pebs report: adding samples up by source. */
#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/commands.h"
#include "input/recording.h"
#include "analysis/breakdown.h"

#define PAGE_BYTES	4096ULL
#define LINE_BYTES	64ULL
#define DEFAULT_TOP	10

static const char usage[] =
	"usage: pebs report [OPTION...]\n"
	"Shows where the sampled loads were served, and how many cycles they took.\n"
	RECORDING_OPTIONS_HELP
	"  -b, --by KEY        break it down by function, thread, page or (cache) line\n"
	"  -n, --top N         show only the N with the most cycles (default 10; in JSON, all)\n"
	"  -o, --op OP         load (default) or store\n";

enum key { BY_FUNCTION, BY_THREAD, BY_PAGE, BY_LINE, BY_NOTHING };

static const char *const key_names[] = {
	[BY_FUNCTION] = "function",
	[BY_THREAD] = "thread",
	[BY_PAGE] = "page",
	[BY_LINE] = "line",
	[BY_NOTHING] = NULL,
};

struct request {
	struct recording recording;
	enum key key;
	enum op op;
	size_t top;
	bool json;
};

/* What a sample must hold to be counted. */
static const struct requirement {
	u64 field;
	unsigned int keys;
	const char *name;
	const char *option;
} requirements[] = {
	{ PERF_SAMPLE_DATA_SRC, ~0U, "data sources", "-d" },
	{ PERF_SAMPLE_WEIGHT_TYPE, ~0U, "latencies", "-W" },
	{ PERF_SAMPLE_ADDR, 1 << BY_PAGE | 1 << BY_LINE, "data addresses", "-d" },
};

static const struct requirement *unmet_requirement(u64 fields, enum key key)
{
	for (size_t i = 0; i < ARRAY_SIZE(requirements); i++)
		if (requirements[i].keys & 1 << key && !(fields & requirements[i].field))
			return &requirements[i];
	return NULL;
}

static struct row *find_row(struct group *group, struct source source)
{
	struct row *row;

	for (size_t i = 0; i < group->rows.count; i++) {
		row = group->rows.items[i];
		if (!memcmp(&row->source, &source, sizeof(source)))
			return row;
	}
	row = need(calloc(1, sizeof(*row)));
	row->source = source;
	list_add(&group->rows, row);
	return row;
}

static void count_in(struct group *group, struct source source, u64 cycles)
{
	latency_add(&group->latency, cycles);
	latency_add(&find_row(group, source)->latency, cycles);
}

static int compare_group_names(const void *a, const void *b)
{
	return strcmp(((const struct group *)a)->name, ((const struct group *)b)->name);
}

/* Takes over @name. */
static struct group *find_group(struct report *report, char *name)
{
	static void *tree;
	struct group key = { .name = name };
	struct group **slot = need(tsearch(&key, &tree, compare_group_names));

	if (*slot != &key) {
		free(name);
		return *slot;
	}
	*slot = need(malloc(sizeof(key)));
	**slot = key;
	list_add(&report->groups, *slot);
	return *slot;
}

static char *name_block(const struct stream_sample *sample, u64 bytes)
{
	u64 address = sample->address & -bytes;

	/* The upper half of the address space is the same in every process. */
	if ((__s64)address < 0)
		return format("0x%llx (kernel)", address);
	return format("0x%llx (pid %d)", address, sample->pid);
}

static char *name_group(enum key key, const struct stream_sample *sample, const char *thread,
			const char *function)
{
	if (key == BY_FUNCTION)
		return format("%s", function);
	if (key == BY_THREAD)
		return format("%s (tid %d)", thread, sample->tid);
	return name_block(sample, key == BY_PAGE ? PAGE_BYTES : LINE_BYTES);
}

static __noreturn void explain_empty(const struct request *request, u64 fields)
{
	const struct requirement *unmet = unmet_requirement(fields, request->key);

	if (unmet)
		errx(EXIT_FAILURE, "%s has no %s; use pebs record, or give perf record %s",
		     request->recording.name, unmet->name, unmet->option);
	errx(EXIT_FAILURE, "%s has samples, but none of a %s; use pebs record",
	     request->recording.name, op_names[request->op]);
}

static void gather(struct report *report, struct request *request)
{
	u64 op = request->op == OP_LOAD ? PERF_MEM_S(OP, LOAD) : PERF_MEM_S(OP, STORE);
	bool named = request->key == BY_FUNCTION || request->key == BY_THREAD;
	struct recording *recording = &request->recording;
	struct stream_sample sample;
	u64 fields = 0;

	recording_open(recording, named ? STREAM_NAMES : STREAM_PLAIN);
	while (recording_next(recording, &sample)) {
		const char *thread = named ? recording_name(recording) : NULL;
		const char *function = named ? recording_name(recording) : NULL;
		struct source source = source_of(sample.data_src);
		char *name;

		fields |= sample.fields;
		if (unmet_requirement(sample.fields, request->key) || !(sample.data_src & op))
			continue;
		count_in(&report->all, source, sample.latency);
		if (request->key == BY_NOTHING)
			continue;
		name = name_group(request->key, &sample, thread, function);
		count_in(find_group(report, name), source, sample.latency);
	}
	if (!report->all.latency.samples)
		explain_empty(request, fields);
}

static int nearest_first(const void *a, const void *b)
{
	const struct row *left = *(void *const *)a, *right = *(void *const *)b;

	return memcmp(&left->source, &right->source, sizeof(left->source));
}

static int costliest_first(const void *a, const void *b)
{
	const struct group *left = *(void *const *)a, *right = *(void *const *)b;

	if (left->latency.total != right->latency.total)
		return left->latency.total > right->latency.total ? -1 : 1;
	if (left->latency.samples != right->latency.samples)
		return left->latency.samples > right->latency.samples ? -1 : 1;
	return strcmp(left->name, right->name);
}

static void arrange(struct report *report, size_t top)
{
	list_sort(&report->all.rows, nearest_first);
	list_sort(&report->groups, costliest_first);
	report->nr_shown = top < report->groups.count ? top : report->groups.count;
	for (size_t i = 0; i < report->nr_shown; i++)
		list_sort(&((struct group *)report->groups.items[i])->rows, nearest_first);
}

static void parse_options(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "input", required_argument, NULL, 'i' },
		{ "force", no_argument, NULL, 'f' },
		{ "json", no_argument, NULL, 'j' },
		{ "by", required_argument, NULL, 'b' },
		{ "top", required_argument, NULL, 'n' },
		{ "op", required_argument, NULL, 'o' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option;

	while ((option = getopt_long(argc, argv, "i:fjb:n:o:h", options, NULL)) != -1) {
		if (option == 'i')
			request->recording.path = optarg;
		else if (option == 'f')
			request->recording.force = true;
		else if (option == 'j')
			request->json = true;
		else if (option == 'b')
			request->key = parse_choice("--by", optarg, key_names);
		else if (option == 'n')
			request->top = parse_number("--top", optarg, 1, INT_MAX);
		else if (option == 'o')
			request->op = parse_choice("--op", optarg, op_names);
		else
			exit_with_usage(usage, option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
	}
	expect_no_operand(argc, argv);
	if (request->top && request->key == BY_NOTHING)
		errx(EXIT_USAGE, "--top needs --by");
	if (!request->top)
		request->top = request->json ? INT_MAX : DEFAULT_TOP;
}

int cmd_report(int argc, char **argv)
{
	static struct request request = { .recording.path = DEFAULT_RECORDING, .key = BY_NOTHING };
	static struct report report;

	parse_options(&request, argc, argv);
	report.op = op_names[request.op];
	report.by = key_names[request.key];
	gather(&report, &request);
	arrange(&report, request.top);
	if (request.json)
		report_print_json(&report);
	else
		report_print_text(&report);
	return EXIT_SUCCESS;
}
