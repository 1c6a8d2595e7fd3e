// SPDX-License-Identifier: GPL-2.0
/* From each thread's branch records to one sorted tree. */
#include <stdlib.h>

#include "analysis/calls.h"
#include "analysis/pairing.h"
#include "names/code.h"

struct tracker_entry {
	const struct thread *thread;
	struct tracker *tracker;
};

static bool has_calls_and_returns(u64 filter)
{
	const u64 both = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN;

	return filter & PERF_SAMPLE_BRANCH_ANY || (filter & both) == both;
}

static struct branch name_branch(struct names *names, struct process *process,
				 const struct perf_branch_entry *entry)
{
	const struct code *from = code_in_process(names, process, entry->from);
	const struct code *to = code_in_process(names, process, entry->to);

	return (struct branch) {
		.record = { entry->from, entry->to, entry->cycles, entry->type, to->is_entry },
		.from = from->function,
		.to = to->function,
	};
}

/* Keeps the newest branches if there are too many. */
static void read_window(struct names *names, const struct sample *sample, struct window *window)
{
	struct perf_branch_entry entry;
	size_t count = sample->branches.left / sizeof(entry);

	window->has_indirect_jumps = sample->event->attr.branch_sample_type &
				     (PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_IND_JUMP);
	window->count = count < MAX_BRANCHES ? count : MAX_BRANCHES;
	for (size_t i = 0; i < window->count; i++) {
		memcpy(&entry, sample->branches.at + i * sizeof(entry), sizeof(entry));
		window->branches[window->count - 1 - i] =
			name_branch(names, sample->thread->process, &entry);
	}
}

static void add(struct analysis *analysis, const struct sample *sample)
{
	struct calls *calls = (struct calls *)analysis;
	struct tracker_entry *entry;
	struct window window;

	if (!sample->branches.left || sample->thread->exited)
		return;
	calls->report.saw_records = true;
	if (!has_calls_and_returns(sample->event->attr.branch_sample_type))
		return;
	read_window(calls->names, sample, &window);
	entry = table_get(&calls->trackers, &sample->thread, sizeof(entry->thread), sizeof(*entry));
	entry->tracker = entry->tracker ?: tracker_new(&calls->report.forest);
	calls->report.nr_samples++;
	calls->report.nr_branches += tracker_follow(entry->tracker, &window);
}

static void thread_exited(struct analysis *analysis, const struct thread *thread)
{
	struct calls *calls = (struct calls *)analysis;
	struct tracker_entry *entry = table_find(&calls->trackers, &thread, sizeof(entry->thread));

	if (!entry)
		return;
	table_remove(&calls->trackers, entry, sizeof(entry->thread));
	tracker_free(entry->tracker);
	free(entry);
}

static int heaviest_first(const void *a, const void *b)
{
	const struct node *left = *(void *const *)a, *right = *(void *const *)b;

	return compare_u64(right->weight, left->weight) ?:
	       strcmp(left->function, right->function) ?:
	       compare_u64(left->jumped_to, right->jumped_to);
}

static void sort_tree(struct node *node)
{
	u64 below = 0;

	for (size_t i = 0; i < node->children.count; i++) {
		struct node *child = node->children.items[i];

		sort_tree(child);
		below += child->weight;
	}
	node->weight = below > node->cycles ? below : node->cycles;
	list_sort(&node->children, heaviest_first);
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

/* A name in the tree is the symbol, then the file in brackets. */
static bool is_called(const struct node *node, const char *symbol)
{
	const char *rest = node->function + strlen(symbol);

	return starts_with(node->function, symbol) && (!*rest || starts_with(rest, " ("));
}

/* Moves the outermost trees of @symbol from below @parent into @forest, and frees the rest. */
static void extract(struct node *forest, struct node *parent, const char *symbol)
{
	for (size_t i = 0; i < parent->children.count; i++) {
		struct node *node = parent->children.items[i];

		if (is_called(node, symbol)) {
			node->jumped_to = false;
			node_merge(forest, node);
		} else {
			extract(forest, node, symbol);
			free(node);
		}
	}
	node_forget_children(parent);
}

static void finish(struct analysis *analysis)
{
	struct calls *calls = (struct calls *)analysis;
	struct node *forest = &calls->report.forest;
	struct tracker_entry *entry;

	for (size_t at = 0; (entry = table_next(&calls->trackers, &at));)
		tracker_free(entry->tracker);
	table_free(&calls->trackers);
	drop_bare_roots(&forest->children);
	calls->report.saw_calls = forest->children.count;
	if (calls->root) {
		struct node all = *forest;

		*forest = (struct node) {};
		extract(forest, &all, calls->root);
	}
	sort_tree(forest);
}

void calls_init(struct calls *calls, struct names *names, const char *root)
{
	*calls = (struct calls) {
		.analysis = { add, thread_exited, finish },
		.names = names,
		.root = root,
	};
}
