// SPDX-License-Identifier: GPL-2.0
/* pebs calls: reading the branch records, and printing the tree. */
#include <err.h>
#include <getopt.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/commands.h"
#include "analysis/pairing.h"
#include "input/recording.h"

static const char usage[] =
	"usage: pebs calls [OPTION...]\n"
	"Prints the call tree in a recording made by pebs record --calls.\n"
	RECORDING_OPTIONS_HELP
	"  -r, --root FUNCTION show only what it calls, added up over all its callers\n";

struct calls {
	struct recording recording;
	struct node forest;
	void *threads;		/* a tree of struct thread_entry */
	u64 nr_samples;		/* with usable branch records */
	u64 nr_branches;
	const char *root;
	bool saw_records;
	bool json;
};

struct thread_entry {
	int tid;
	struct thread *thread;
};

static int compare_tids(const void *a, const void *b)
{
	const struct thread_entry *left = a, *right = b;

	return (left->tid > right->tid) - (left->tid < right->tid);
}

static struct thread *find_thread(struct calls *calls, int tid)
{
	struct thread_entry key = { .tid = tid };
	struct thread_entry **slot = need(tsearch(&key, &calls->threads, compare_tids));

	if (*slot == &key) {
		*slot = need(malloc(sizeof(key)));
		**slot = (struct thread_entry) { tid, thread_new(&calls->forest) };
	}
	return (*slot)->thread;
}

static void finish_thread(void *entry)
{
	thread_free(((struct thread_entry *)entry)->thread);
	free(entry);
}

static bool has_calls_and_returns(u64 filter)
{
	const u64 both = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN;

	return filter & PERF_SAMPLE_BRANCH_ANY || (filter & both) == both;
}

/* Keeps the newest branches if there are too many. */
static void read_window(struct recording *recording, const struct stream_sample *sample,
			struct window *window)
{
	window->has_indirect_jumps =
		sample->branch_filter & (PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_IND_JUMP);
	window->count = 0;
	for (u64 left = sample->nr_branches; left; left--) {
		struct branch *branch = &window->branches[window->count];

		recording_branch(recording, &branch->record);
		branch->from = recording_name(recording);
		branch->to = recording_name(recording);
		window->count += left <= MAX_BRANCHES;
	}
}

static void gather(struct calls *calls)
{
	struct stream_sample sample;
	struct window window;

	recording_open(&calls->recording, STREAM_BRANCHES);
	while (recording_next(&calls->recording, &sample)) {
		read_window(&calls->recording, &sample, &window);
		if (!window.count)
			continue;
		calls->saw_records = true;
		if (!has_calls_and_returns(sample.branch_filter))
			continue;
		calls->nr_samples++;
		calls->nr_branches += thread_follow(find_thread(calls, sample.tid), &window);
	}
	tdestroy(calls->threads, finish_thread);
}

/* The cycles known to be spent in and below @node. */
static u64 weight(const struct node *node)
{
	u64 below = 0;

	for (size_t i = 0; i < node->children.count; i++)
		below += weight(node->children.items[i]);
	return below > node->cycles ? below : node->cycles;
}

static int heaviest_first(const void *a, const void *b)
{
	const struct node *left = *(void *const *)a, *right = *(void *const *)b;
	u64 left_weight = weight(left), right_weight = weight(right);

	if (left_weight != right_weight)
		return left_weight > right_weight ? -1 : 1;
	return strcmp(left->function, right->function) ?: left->jumped_to - right->jumped_to;
}

static void sort_tree(struct node *node)
{
	list_sort(&node->children, heaviest_first);
	for (size_t i = 0; i < node->children.count; i++)
		sort_tree(node->children.items[i]);
}

/* A stretch in which a function only looped has nothing to show. */
static void drop_bare_roots(struct list *roots)
{
	size_t kept = 0;

	for (size_t i = 0; i < roots->count; i++) {
		struct node *root = roots->items[i];

		if (root->children.count)
			roots->items[kept++] = root;
		else
			free(root);
	}
	roots->count = kept;
}

static void check_found(const struct calls *calls)
{
	const char *fault = "no calls or returns among its branch types";

	if (calls->forest.children.count)
		return;
	if (!calls->saw_records)
		fault = "no branch records";
	else if (!calls->nr_samples)
		fault = "branch records, but their filter leaves out calls or returns";
	errx(EXIT_FAILURE, "%s has %s; use pebs record --calls", calls->recording.name, fault);
}

/* A name in the tree is the symbol, then the file in brackets. */
static bool is_called(const struct node *node, const char *symbol)
{
	size_t length = strlen(symbol);

	return !strncmp(node->function, symbol, length) &&
	       (!node->function[length] || !strncmp(node->function + length, " (", 2));
}

/* Moves the outermost trees of @symbol from @nodes into @forest, and frees the rest. */
static void extract(struct node *forest, struct list nodes, const char *symbol)
{
	for (size_t i = 0; i < nodes.count; i++) {
		struct node *node = nodes.items[i];

		if (is_called(node, symbol)) {
			node->jumped_to = false;
			node_merge(forest, node);
		} else {
			extract(forest, node->children, symbol);
			free(node);
		}
	}
	free(nodes.items);
}

static void keep_root(struct calls *calls)
{
	struct list all = calls->forest.children;

	calls->forest.children = (struct list) {};
	extract(&calls->forest, all, calls->root);
	if (!calls->forest.children.count)
		errx(EXIT_FAILURE, "no branch in %s involves '%s'", calls->recording.name,
		     calls->root);
}

static void print_node(const struct node *node, int depth)
{
	const char *mark = node->jumped_to ? " [jump]" : node->calls ? "" : " [caller not seen]";

	printf("%9llu %9llu ", node->calls, node->paired);
	if (node->paired)
		printf("%12llu%c %9.1f", node->cycles, node->at_least ? '+' : ' ',
		       (double)node->cycles / node->paired);
	else
		printf("%12s  %9s", "-", "-");
	printf("  %*s%s%s\n", 2 * depth, "", node->function, mark);

	for (size_t i = 0; i < node->children.count; i++)
		print_node(node->children.items[i], depth + 1);
}

static void print_text(const struct calls *calls)
{
	printf("%llu branches in %llu samples. Cycles are those of the paired calls.\n\n",
	       calls->nr_branches, calls->nr_samples);
	printf("%9s %9s %12s  %9s  %s\n", "Calls", "Paired", "Cycles", "Mean", "Function");
	for (size_t i = 0; i < calls->forest.children.count; i++)
		print_node(calls->forest.children.items[i], 0);
}

static void json_nodes(const struct list *nodes, int depth)
{
	putchar('[');
	for (size_t i = 0; i < nodes->count; i++) {
		const struct node *node = nodes->items[i];

		printf("%s\n%*s{\"function\": ", i ? "," : "", depth, "");
		print_json_string(node->function);
		printf(", \"jump\": %s, \"calls\": %llu, \"paired\": %llu, \"cycles\": %llu, ",
		       json_bool(node->jumped_to), node->calls, node->paired, node->cycles);
		printf("\"at_least\": %s, \"children\": ", json_bool(node->at_least));
		json_nodes(&node->children, depth + 1);
		putchar('}');
	}
	putchar(']');
}

static void print_json(const struct calls *calls)
{
	printf("{\"samples\": %llu, \"branches\": %llu, \"roots\": ",
	       calls->nr_samples, calls->nr_branches);
	json_nodes(&calls->forest.children, 1);
	puts("}");
}

static void parse_options(struct calls *calls, int argc, char **argv)
{
	static const struct option options[] = {
		{ "input", required_argument, NULL, 'i' },
		{ "force", no_argument, NULL, 'f' },
		{ "json", no_argument, NULL, 'j' },
		{ "root", required_argument, NULL, 'r' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option;

	while ((option = getopt_long(argc, argv, "i:fjr:h", options, NULL)) != -1) {
		if (option == 'i')
			calls->recording.path = optarg;
		else if (option == 'f')
			calls->recording.force = true;
		else if (option == 'j')
			calls->json = true;
		else if (option == 'r')
			calls->root = printable(optarg);
		else
			exit_with_usage(usage, option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
	}
	expect_no_operand(argc, argv);
}

int cmd_calls(int argc, char **argv)
{
	static struct calls calls = { .recording.path = DEFAULT_RECORDING };

	parse_options(&calls, argc, argv);
	gather(&calls);
	drop_bare_roots(&calls.forest.children);
	check_found(&calls);
	if (calls.root)
		keep_root(&calls);
	sort_tree(&calls.forest);
	if (calls.json)
		print_json(&calls);
	else
		print_text(&calls);
	return EXIT_SUCCESS;
}
