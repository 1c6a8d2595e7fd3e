// SPDX-License-Identifier: GPL-2.0
/* pebs record: "perf record" with the events and fields that the reports need. */
#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cmd/commands.h"
#include "heap/recorder.h"
#include "input/recording.h"
#include "lib/data_src.h"
#include "lib/process.h"
#include "lib/sysfs.h"

#define DEFAULT_LDLAT	30
#define MIN_LDLAT	3
#define MAX_LDLAT	0xffff

/* Indirect jumps tell longjmp() from a tail call. */
#define CALLS_FILTER	"any_call,any_ret,ind_jmp,save_type,u"

static const char usage[] =
	"usage: pebs record [OPTION...] [PERF OPTION...] [-- COMMAND [ARGUMENT...]]\n"
	"Samples loads and stores with perf record, and says how many were taken and lost.\n"
	"      --ldlat CYCLES  sample only loads slower than this (3 to 65535, default 30)\n"
	"      --op OP         sample only this: load or store\n"
	"      --calls         add the branch records that pebs calls needs\n"
	"      --heap          log the command's allocations, so that reports can name its blocks\n"
	"      --heap-min N    the same, but only blocks of at least N bytes\n"
	"      --print         print the perf command instead of running it\n"
	"Every other option goes to perf, such as -a, -p PID, -c PERIOD, -g and -o FILE.\n";

enum { OPT_PERF = 0x100, OPT_LDLAT, OPT_OP, OPT_CALLS, OPT_HEAP, OPT_HEAP_MIN, OPT_PRINT };

#define PERF_VALUE(name)	{ name, required_argument, NULL, OPT_PERF }

/*
 * Ours, and those of perf that take a value. Knowing them tells a value from the
 * command, whose own arguments may look like options.
 */
static const char short_options[] = "+:ho:c:C:D:e:F:G:j:k:m:p:r:t:u:I::S::z::";
static const struct option long_options[] = {
	{ "ldlat", required_argument, NULL, OPT_LDLAT },
	{ "op", required_argument, NULL, OPT_OP },
	{ "calls", no_argument, NULL, OPT_CALLS },
	{ "heap", no_argument, NULL, OPT_HEAP },
	{ "heap-min", required_argument, NULL, OPT_HEAP_MIN },
	{ "print", no_argument, NULL, OPT_PRINT },
	{ "help", no_argument, NULL, 'h' },
	{ "output", required_argument, NULL, 'o' },
	/* These two would be taken for short forms of longer ones. */
	{ "off-cpu", no_argument, NULL, OPT_PERF },
	{ "switch-output", optional_argument, NULL, OPT_PERF },
	/* These matter to --heap. */
	{ "kcore", no_argument, NULL, OPT_PERF },
	{ "no-timestamp", no_argument, NULL, OPT_PERF },
	{ "threads", optional_argument, NULL, OPT_PERF },
	{ "timestamp-filename", no_argument, NULL, OPT_PERF },
	/* And this would be taken for a short form of one of those. */
	{ "timestamp", no_argument, NULL, OPT_PERF },
	PERF_VALUE("affinity"), PERF_VALUE("branch-filter"), PERF_VALUE("call-graph"),
	PERF_VALUE("cgroup"), PERF_VALUE("clockid"), PERF_VALUE("control"), PERF_VALUE("count"),
	PERF_VALUE("cpu"), PERF_VALUE("delay"), PERF_VALUE("event"), PERF_VALUE("filter"),
	PERF_VALUE("freq"), PERF_VALUE("max-size"), PERF_VALUE("mmap-flush"),
	PERF_VALUE("mmap-pages"), PERF_VALUE("num-thread-synthesize"),
	PERF_VALUE("off-cpu-thresh"), PERF_VALUE("pfm-events"), PERF_VALUE("pid"),
	PERF_VALUE("proc-map-timeout"), PERF_VALUE("realtime"), PERF_VALUE("setup-filter"),
	PERF_VALUE("switch-max-files"), PERF_VALUE("switch-output-event"), PERF_VALUE("synth"),
	PERF_VALUE("tid"), PERF_VALUE("uid"), PERF_VALUE("vmlinux"),
	{}
};

#define ONLY_AT_START	"a library can be preloaded only into a program that pebs starts"
#define ONE_FILE	"the log goes into one file, whose name pebs must know"

static const struct heap_conflict {
	char letter;
	const char *name;
	const char *reason;
} heap_conflicts[] = {
	{ 'p', "pid", ONLY_AT_START },
	{ 't', "tid", ONLY_AT_START },
	{ 'k', "clockid", "it sets the clock itself, to monotonic" },
	{ 0, "print", "perf alone cannot collect the log" },
	{ 0, "switch-output", ONE_FILE },
	{ 0, "switch-output-event", ONE_FILE },
	{ 0, "threads", ONE_FILE },
	{ 0, "timestamp-filename", ONE_FILE },
	{ 0, "kcore", ONE_FILE },
	{ 0, "no-timestamp", "it needs the time of each sample" },
};

struct request {
	struct list for_perf;	/* the user's options, in their order */
	char **command;		/* ends in NULL, and may be empty */
	char *output;
	unsigned long ldlat;
	bool skip[2];		/* by enum op */
	bool calls;
	bool print;
	bool heap;
	unsigned long heap_min;
	const struct heap_conflict *heap_conflict;
};

static const struct heap_conflict *find_heap_conflict(int letter, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(heap_conflicts); i++)
		if (letter == heap_conflicts[i].letter || !strcmp(name, heap_conflicts[i].name))
			return &heap_conflicts[i];
	return NULL;
}

static void check_heap_request(const struct request *request)
{
	const struct heap_conflict *conflict = request->heap_conflict;

	if (conflict && conflict->letter)
		errx(EXIT_USAGE, "--heap cannot be used with -%c or --%s: %s", conflict->letter,
		     conflict->name, conflict->reason);
	if (conflict)
		errx(EXIT_USAGE, "--heap cannot be used with --%s: %s", conflict->name,
		     conflict->reason);
	if (!*request->command)
		errx(EXIT_USAGE, "--heap needs a command to run: %s", ONLY_AT_START);
}

static void parse_options(struct request *request, int argc, char **argv)
{
	int option, index = -1, passed = 1;

	while ((option = getopt_long(argc, argv, short_options, long_options, &index)) != -1) {
		const char *name = index < 0 ? "" : long_options[index].name;

		index = -1;
		request->heap_conflict = find_heap_conflict(option, name) ?: request->heap_conflict;
		request->heap |= option == OPT_HEAP || option == OPT_HEAP_MIN;
		if (option == 'h')
			exit_with_usage(usage, EXIT_SUCCESS);
		if (option == ':')
			errx(EXIT_USAGE, "%s needs a value", printable(argv[optind - 1]));
		if (option == 'o')
			request->output = optarg;

		if (option == OPT_LDLAT)
			request->ldlat = parse_number("--ldlat", optarg, MIN_LDLAT, MAX_LDLAT);
		else if (option == OPT_OP)
			request->skip[!parse_choice("--op", optarg, op_names)] = true;
		else if (option == OPT_CALLS)
			request->calls = true;
		else if (option == OPT_PRINT)
			request->print = true;
		else if (option == OPT_HEAP_MIN)
			request->heap_min = parse_number("--heap-min", optarg, 0, LONG_MAX);
		else if (option != OPT_HEAP)
			while (passed < optind)
				list_add(&request->for_perf, argv[passed++]);
		passed = optind;
	}
	if (request->skip[OP_LOAD] && request->skip[OP_STORE])
		errx(EXIT_USAGE, "without --op, both loads and stores are sampled");
	request->command = argv + optind;
	if (request->heap)
		check_heap_request(request);
	if (optind == argc && !request->for_perf.count && !request->print)
		errx(EXIT_USAGE, "record what? Name a command, or give -a or -p PID");
}

static void add_option(struct list *line, const char *option, const char *value)
{
	list_add(line, option);
	list_add(line, value);
}

/* Returns whether any PMU has memory events. */
static bool add_events(struct list *line, const struct request *request)
{
	const struct list *pmus = pmu_names();
	size_t before = line->count;

	for (size_t i = 0; i < pmus->count; i++) {
		const char *pmu = pmus->items[i];

		if (!pmu_has(pmu, "events/loads"))
			continue;
		if (!request->skip[OP_LOAD])
			add_option(line, "-e", format("%s/loads,ldlat=%lu/P", pmu, request->ldlat));
		if (!request->skip[OP_STORE])
			add_option(line, "-e", format("%s/stores/P", pmu));
	}
	return line->count > before;
}

/* Every field here comes from the PEBS record itself, so batching stays on. */
static void compose(struct list *line, const struct request *request,
		    const struct heap_recorder *heap)
{
	static const char *const start[] = { "perf", "record", "-d", "-W", "--sample-cpu" };

	for (size_t i = 0; i < ARRAY_SIZE(start); i++)
		list_add(line, start[i]);
	if (!add_events(line, request)) {
		explain_obstacles();
		errx(EXIT_FAILURE, "this host has no pebs PMU with memory events");
	}
	/* Left to itself, perf would write the recording into a pipe on standard output. */
	if (!request->output)
		add_option(line, "-o", DEFAULT_RECORDING);
	if (request->calls)
		add_option(line, "-j", CALLS_FILTER);
	if (heap)
		add_option(line, "-k", "monotonic");
	for (size_t i = 0; i < request->for_perf.count; i++)
		list_add(line, request->for_perf.items[i]);
	if (*request->command)
		list_add(line, "--");
	if (heap)
		heap_recorder_add_prefix(heap, line);
	for (char **word = request->command; *word; word++)
		list_add(line, *word);
}

static void print_for_shell(const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";

	if (*word && !word[strspn(word, plain)]) {
		fputs(word, stdout);
		return;
	}
	putchar('\'');
	for (; *word; word++) {
		if (*word == '\'')
			fputs("'\\'", stdout);
		putchar(*word);
	}
	putchar('\'');
}

/* Adds up a line of "perf report --stats" over all events. */
static u64 sum_of(const char *stats, const char *label)
{
	u64 sum = 0;

	while ((stats = strstr(stats, label))) {
		stats += strlen(label);
		sum += strtoull(stats, NULL, 10);
	}
	return sum;
}

/*
 * perf's statistics start with counts of records. In the part for each event,
 * LOST_SAMPLES is the kernel's PERF_FORMAT_LOST: the samples that found perf's
 * ring full, and those that the module dropped.
 */
static bool summarize(const char *path)
{
	const char *const argv[] = { "perf", "report", "--stats", "--force", "-i", path, NULL };
	char *stats = output_of(argv), *events;

	if (!stats)
		return false;
	events = strstr(stats, "Aggregated stats:");
	events = events ? strstr(events + strlen("Aggregated stats:"), " stats:") : NULL;
	warnx("%llu samples taken, %llu lost", sum_of(events ?: "", " SAMPLE events:"),
	      sum_of(events ?: "", " LOST_SAMPLES events:"));
	free(stats);
	return true;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && !memcmp(&a->st_mtim, &b->st_mtim, sizeof(a->st_mtim));
}

static __noreturn void record(const struct list *line, const char *output,
			      struct heap_recorder *heap)
{
	struct stat before = {}, after = {};
	bool written;
	int status;

	stat(output, &before);
	status = run_in_foreground((const char *const *)line->items);
	stat(output, &after);
	if (heap)
		heap_recorder_stop(heap);

	/* An older recording may lie there, and a pipe cannot be read again. */
	written = !same_file(&before, &after) && (S_ISREG(after.st_mode) || S_ISDIR(after.st_mode));
	if (!(written && summarize(output)) && status)
		explain_obstacles();
	if (heap && written && !heap_recorder_save(heap) && !status)
		exit(EXIT_FAILURE);
	exit_like(status);
}

int cmd_record(int argc, char **argv)
{
	static struct request request = { .ldlat = DEFAULT_LDLAT };
	static struct heap_recorder *heap;
	static struct list line;
	const char *output;

	parse_options(&request, argc, argv);
	output = request.output ?: DEFAULT_RECORDING;
	if (request.heap)
		heap = heap_recorder_start(*request.command, output, request.heap_min);
	compose(&line, &request, heap);
	if (!request.print)
		record(&line, output, heap);

	for (size_t i = 0; i < line.count; i++) {
		print_for_shell(line.items[i]);
		putchar(i + 1 < line.count ? ' ' : '\n');
	}
	return EXIT_SUCCESS;
}
