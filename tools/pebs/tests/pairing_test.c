// SPDX-License-Identifier: GPL-2.0
/*
 * The pairing of calls and returns, against made-up programs that keep their own
 * true call tree as they run. They recurse, make tail calls and leave by longjmp.
 */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/pairing.h"

#define NR_PROGRAMS	300
#define MAX_TRACE	20000
#define WINDOW		32
#define MAX_NESTING	7

/* Functions call only those after them, or themselves. */
static const char *const names[] = { "main", "a", "b", "c", "d", "e", "f" };
#define NR_FUNCTIONS	((int)ARRAY_SIZE(names))
#define MAIN		0

static struct program {
	struct branch trace[MAX_TRACE];
	unsigned int length;
	u64 cycles;
	struct node truth;
	jmp_buf in_main;
} program;

static int one_of(int count)
{
	return random() % count;
}

static u64 address(int function, int offset)
{
	return 0x1000 * (function + 1) + offset;
}

static void emit(int type, int from, int from_offset, int to, int to_offset)
{
	unsigned int cycles = 1 + one_of(1000);

	program.cycles += cycles;
	program.trace[program.length++] = (struct branch) {
		.record = { address(from, from_offset), address(to, to_offset), cycles, type,
			    !to_offset },
		.from = names[from],
		.to = names[to],
	};
}

static int run_body(struct node *node, int function, int nesting);

static void run_call(struct node *parent, int caller, int callee, int nesting)
{
	struct node *node = node_child(parent, names[callee], false);
	int site = 0x100 + 0x20 * callee, last;
	u64 start;

	emit(PERF_BR_CALL, caller, site, callee, 0);
	start = program.cycles;
	node->calls++;
	last = run_body(node, callee, nesting + 1);
	emit(PERF_BR_RET, last, 0x800, caller, site + 5);
	node->paired++;
	node->cycles += program.cycles - start;
}

/* Returns the function whose return ends the call. */
static int run_body(struct node *node, int function, int nesting)
{
	int later = NR_FUNCTIONS - 1 - function;

	for (int calls = nesting < MAX_NESTING ? one_of(3) : 0; calls; calls--)
		run_call(node, function, function + one_of(later + 1), nesting);
	if (!one_of(40)) {
		emit(PERF_BR_IND, function, 0x700, MAIN, 0x40);
		longjmp(program.in_main, 1);
	}
	if (later && !one_of(5)) {
		/* A direct jump to a leaf, which the filter hides. */
		int target = function + 1 + one_of(later);

		node_child(node, names[target], true)->calls++;
		return target;
	}
	return function;
}

static void run_program(unsigned int seed)
{
	static struct node *main_node;

	srandom(seed);
	program.length = 0;
	main_node = node_child(&program.truth, names[MAIN], false);
	setjmp(program.in_main);
	while (program.length < MAX_TRACE / 10)
		run_call(main_node, MAIN, 1 + one_of(NR_FUNCTIONS - 1), 0);
}

/* Samples every 0 to @max_step branches. Returns how many branches the samples showed. */
static unsigned int sample(struct node *forest, unsigned int max_step, unsigned int *counted)
{
	struct tracker *tracker = tracker_new(forest);
	unsigned int end = 0, shown = 0;

	*counted = 0;
	while (end < program.length) {
		struct window window = { .has_indirect_jumps = true };
		unsigned int step = one_of(max_step + 1);

		step = step < program.length - end ? step : program.length - end;
		end += step;
		shown += step < WINDOW ? step : WINDOW;
		window.count = end < WINDOW ? end : WINDOW;
		memcpy(window.branches, &program.trace[end - window.count],
		       window.count * sizeof(struct branch));
		*counted += tracker_follow(tracker, &window);
	}
	tracker_free(tracker);
	return shown;
}

static const struct node *find_child(const struct node *parent, const struct node *like)
{
	for (size_t i = 0; i < parent->children.count; i++) {
		const struct node *child = parent->children.items[i];

		if (child->function == like->function && child->jumped_to == like->jumped_to)
			return child;
	}
	return NULL;
}

static bool same_tree(const struct node *found, const struct node *truth)
{
	if (!truth || found->calls != truth->calls || found->paired != truth->paired ||
	    found->cycles != truth->cycles || found->children.count != truth->children.count)
		return false;
	for (size_t i = 0; i < found->children.count; i++) {
		const struct node *child = found->children.items[i];

		if (!same_tree(child, find_child(truth, child)))
			return false;
	}
	return true;
}

struct sum {
	u64 paired;
	u64 cycles;
};

/* Of all calls from @caller to @callee, wherever they are in the tree. */
static void sum_edge(const struct node *node, const char *caller, const char *callee,
		     struct sum *sum)
{
	for (size_t i = 0; i < node->children.count; i++) {
		const struct node *child = node->children.items[i];

		if (node->function == caller && child->function == callee) {
			sum->paired += child->paired;
			sum->cycles += child->cycles;
		}
		sum_edge(child, caller, callee, sum);
	}
}

static bool within_truth(const struct node *forest)
{
	u64 paired = 0;

	for (int i = 0; i < NR_FUNCTIONS * NR_FUNCTIONS; i++) {
		const char *caller = names[i / NR_FUNCTIONS], *callee = names[i % NR_FUNCTIONS];
		struct sum found = {}, truth = {};

		sum_edge(forest, caller, callee, &found);
		sum_edge(&program.truth, caller, callee, &truth);
		if (found.paired > truth.paired || found.cycles > truth.cycles)
			return false;
		paired += found.paired;
	}
	return paired;
}

static void empty(struct node *node)
{
	for (size_t i = 0; i < node->children.count; i++) {
		empty(node->children.items[i]);
		free(node->children.items[i]);
	}
	node_forget_children(node);
}

static bool overlapping_samples_give_the_whole_tree(struct node *forest)
{
	unsigned int counted;

	sample(forest, WINDOW - 8, &counted);
	return counted == program.length && same_tree(forest, &program.truth);
}

static bool gaps_give_a_part_of_the_truth(struct node *forest)
{
	unsigned int counted, shown = sample(forest, 4 * WINDOW, &counted);

	/* One branch in some thousands equals another by chance, and is taken as seen. */
	return counted <= shown && counted + 4 > shown && within_truth(forest);
}

/* Every window of such a loop looks the same, however many rounds lie between. */
static bool a_steady_loop_is_not_counted_twice(struct node *forest)
{
	unsigned int counted, shown;

	program.length = 0;
	while (program.length < 1000) {
		emit(PERF_BR_CALL, MAIN, 0x100, 1, 0);
		emit(PERF_BR_RET, 1, 0x800, MAIN, 0x105);
	}
	for (unsigned int i = 0; i < program.length; i++)
		program.trace[i].record.cycles = 7;
	shown = sample(forest, 3, &counted);
	return counted >= WINDOW / 2 && counted <= shown;
}

static unsigned int height(const struct node *node)
{
	unsigned int most = 0;

	for (size_t i = 0; i < node->children.count; i++) {
		unsigned int below = 1 + height(node->children.items[i]);

		most = below > most ? below : most;
	}
	return most;
}

static bool endless_recursion_is_cut_into_stretches(struct node *forest)
{
	struct sum sum = {};
	unsigned int counted;

	program.length = 0;
	for (int i = 0; i < 1000; i++)
		emit(PERF_BR_CALL, 1, 0x100, 1, 0);
	for (int i = 0; i < 1000; i++)
		emit(PERF_BR_RET, 1, 0x800, 1, 0x105);
	sample(forest, 16, &counted);
	sum_edge(forest, names[1], names[1], &sum);
	return counted == 2000 && height(forest) <= 257 && sum.paired && sum.paired < 1000;
}

static bool a_full_cycle_count_marks_a_lower_bound(struct node *forest)
{
	unsigned int counted;
	struct node *caller;

	program.length = 0;
	for (int callee = 1; callee <= 2; callee++) {
		emit(PERF_BR_CALL, MAIN, 0x100 * callee, callee, 0);
		emit(PERF_BR_RET, callee, 0x800, MAIN, 0x100 * callee + 5);
	}
	program.trace[1].record.cycles = 0xffff;
	sample(forest, 4, &counted);
	caller = node_child(forest, names[MAIN], false);
	return node_child(caller, names[1], false)->at_least &&
	       !node_child(caller, names[2], false)->at_least;
}

static bool a_return_without_a_call_names_the_caller(struct node *forest)
{
	unsigned int counted;
	struct node *a, *b;

	program.length = 0;
	emit(PERF_BR_RET, 2, 0x800, 1, 0x105);
	emit(PERF_BR_RET, 1, 0x800, MAIN, 0x105);
	sample(forest, 2, &counted);
	a = node_child(node_child(forest, names[MAIN], false), names[1], false);
	b = node_child(a, names[2], false);
	return forest->children.count == 1 && a->calls == 1 && b->calls == 1 &&
	       !a->paired && !b->paired;
}

#define CASE(function)	{ #function, function }

static const struct {
	const char *name;
	bool (*holds)(struct node *forest);
} cases[] = {
	CASE(overlapping_samples_give_the_whole_tree),
	CASE(gaps_give_a_part_of_the_truth),
	CASE(a_steady_loop_is_not_counted_twice),
	CASE(endless_recursion_is_cut_into_stretches),
	CASE(a_full_cycle_count_marks_a_lower_bound),
	CASE(a_return_without_a_call_names_the_caller),
};

static bool holds_for_all_seeds(bool (*holds)(struct node *forest))
{
	bool good = true;

	for (unsigned int seed = 1; good && seed <= NR_PROGRAMS; seed++) {
		struct node forest = {};

		run_program(seed);
		good = holds(&forest);
		if (!good)
			printf("# seed %u\n", seed);
		empty(&forest);
		empty(&program.truth);
	}
	return good;
}

int main(void)
{
	int status = EXIT_SUCCESS;

	printf("KTAP version 1\n1..%zu\n", ARRAY_SIZE(cases));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		bool good = holds_for_all_seeds(cases[i].holds);

		printf("%s %zu %s\n", good ? "ok" : "not ok", i + 1, cases[i].name);
		status |= !good;
	}
	return status;
}
