// SPDX-License-Identifier: GPL-2.0
/*
 * Pairing calls with returns, on a stack per thread.
 *
 * A sample shows the last few branches, and nothing of what came between it and
 * the sample before. So a thread's history falls into unbroken stretches. Each
 * starts in a function whose caller is unknown, grows a tree downwards with each
 * call and upwards with each return that has no call, and ends wherever the
 * stack can no longer be trusted. Nothing is guessed across such an end.
 */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/pairing.h"

/* Deeper recursion, in either direction, starts a new stretch. */
#define MAX_DEPTH	128

/* Fewer equal branches than this may be a coincidence. */
#define MIN_OVERLAP	8

#define MAX_INSN_BYTES	15
#define STUB_BYTES	16	/* an entry of the procedure linkage table */
#define CYCLES_CEILING	0xffff

struct instant {
	u64 cycles;
	u64 doubts;		/* branches so far whose count had hit the ceiling */
};

struct frame {
	struct node *node;
	u64 site;		/* of the branch that led here; 0 if it was not seen */
	u64 entry;		/* its target */
	struct instant start;
};

struct tracker {
	struct node *forest;
	struct window last;
	struct instant now;
	struct frame stack[MAX_DEPTH];
	unsigned int depth;	/* 0 between stretches */
	unsigned int rises;	/* returns with no call in this stretch */
};

static struct frame *top(struct tracker *tracker)
{
	return &tracker->stack[tracker->depth - 1];
}

/* The index of the innermost frame that was not reached by a jump. */
static unsigned int called_frame(const struct tracker *tracker)
{
	unsigned int index = tracker->depth - 1;

	while (tracker->stack[index].node->jumped_to)
		index--;
	return index;
}

static void end_stretch(struct tracker *tracker)
{
	if (tracker->depth)
		node_merge(tracker->forest, tracker->stack[0].node);
	tracker->depth = 0;
	tracker->rises = 0;
}

static void set_outermost(struct tracker *tracker, const char *function)
{
	struct node *node = zalloc(sizeof(*node));

	node->function = function;
	tracker->stack[0] = (struct frame) { .node = node };
	tracker->depth = 1;
}

static void restart_in(struct tracker *tracker, const char *function)
{
	end_stretch(tracker);
	set_outermost(tracker, function);
}

/* @record is NULL for a jump that the branch filter hid. */
static void push(struct tracker *tracker, const char *function, bool jumped_to,
		 const struct branch_record *record)
{
	struct node *node;

	if (tracker->depth == MAX_DEPTH)
		restart_in(tracker, top(tracker)->node->function);
	node = node_child(top(tracker)->node, function, jumped_to);
	node->calls++;
	tracker->stack[tracker->depth++] = (struct frame) {
		.node = node,
		.site = record ? record->from : 0,
		.entry = record ? record->to : 0,
		.start = tracker->now,
	};
}

static void pop_returned(struct tracker *tracker)
{
	struct frame *frame = &tracker->stack[--tracker->depth];

	if (!frame->site)
		return;
	frame->node->paired++;
	frame->node->cycles += tracker->now.cycles - frame->start.cycles;
	frame->node->at_least |= tracker->now.doubts != frame->start.doubts;
}

/* A jump back into a function of the same call is a loop, and must not deepen the stack. */
static bool jump_back(struct tracker *tracker, const char *function)
{
	for (unsigned int i = called_frame(tracker); i < tracker->depth; i++) {
		if (tracker->stack[i].node->function == function) {
			tracker->depth = i + 1;
			return true;
		}
	}
	return false;
}

/* After longjmp() or an exception. The calls in between stay without a return. */
static void unwind_to(struct tracker *tracker, const char *function)
{
	unsigned int matches = 0, depth = 0;

	for (unsigned int i = 0; i < tracker->depth; i++) {
		if (tracker->stack[i].node->function == function) {
			matches++;
			depth = i + 1;
		}
	}
	if (matches == 1)
		tracker->depth = depth;
	else
		restart_in(tracker, function);
}

static void follow_jump(struct tracker *tracker, const struct branch *branch)
{
	const struct branch_record *record = &branch->record;
	bool from_stub = record->from - top(tracker)->entry < STUB_BYTES;

	if (jump_back(tracker, branch->to))
		return;
	/* Only an indirect jump can leave its call. */
	if (record->type != PERF_BR_IND || record->to_entry || from_stub)
		push(tracker, branch->to, true, record);
	else
		unwind_to(tracker, branch->to);
}

static bool is_return(const struct branch *branch)
{
	return branch->record.type == PERF_BR_RET;
}

/* Whether @branch returns to just behind the innermost call. */
static bool closes_call(const struct tracker *tracker, const struct branch *branch)
{
	u64 site = tracker->stack[called_frame(tracker)].site;

	return is_return(branch) && site && branch->record.to - site <= MAX_INSN_BYTES;
}

static void follow_return(struct tracker *tracker, const struct branch *branch)
{
	unsigned int index = called_frame(tracker);
	struct node *callee = tracker->stack[0].node;

	if (index ? !closes_call(tracker, branch) : tracker->rises == MAX_DEPTH) {
		restart_in(tracker, branch->to);
		return;
	}
	while (tracker->depth > index)
		pop_returned(tracker);
	if (index)
		return;

	/* The call came before this stretch. Its return names the caller. */
	callee->calls++;
	set_outermost(tracker, branch->to);
	list_add(&top(tracker)->node->children, callee);
	tracker->rises++;
}

/*
 * Brings the stack to the function that @branch leaves. If that is not on top,
 * a jump led there which the filter hid. It was a tail call if indirect jumps
 * would have shown, or if this is the return that the innermost call awaits.
 */
static void catch_up(struct tracker *tracker, const struct branch *branch, bool has_indirect_jumps)
{
	if (tracker->depth && top(tracker)->node->function == branch->from)
		return;
	if (!tracker->depth || !(has_indirect_jumps || closes_call(tracker, branch)))
		restart_in(tracker, branch->from);
	else if (!jump_back(tracker, branch->from))
		push(tracker, branch->from, true, NULL);
}

static void follow_branch(struct tracker *tracker, const struct branch *branch,
			  bool has_indirect_jumps)
{
	const struct branch_record *record = &branch->record;

	tracker->now.cycles += record->cycles;
	tracker->now.doubts += record->cycles == CYCLES_CEILING;

	switch (record->type) {
	case PERF_BR_CALL:
	case PERF_BR_IND_CALL:
		catch_up(tracker, branch, has_indirect_jumps);
		push(tracker, branch->to, false, record);
		break;
	case PERF_BR_RET:
		catch_up(tracker, branch, has_indirect_jumps);
		follow_return(tracker, branch);
		break;
	case PERF_BR_COND:
	case PERF_BR_UNCOND:
	case PERF_BR_IND:
		catch_up(tracker, branch, has_indirect_jumps);
		if (branch->to != branch->from)
			follow_jump(tracker, branch);
		break;
	default:
		/* Into or out of the kernel. Only coming back to the same place is harmless. */
		if (tracker->depth && top(tracker)->node->function != branch->to)
			end_stretch(tracker);
	}
}

/* Whether the newest @length branches of @old are the oldest of @new, cycles included. */
static bool overlaps_by(const struct window *old, const struct window *new, unsigned int length)
{
	const struct branch *tail = &old->branches[old->count - length];

	for (unsigned int i = 0; i < length; i++)
		if (memcmp(&tail[i].record, &new->branches[i].record, sizeof(tail->record)))
			return false;
	return true;
}

/*
 * Returns the longest overlap, so that no branch is ever counted twice. In a
 * steady loop several fit, and any number of rounds may have passed unseen:
 * then, as after a short overlap, the windows are not known to be @joined.
 */
static unsigned int find_overlap(const struct window *old, const struct window *new, bool *joined)
{
	unsigned int most = old->count < new->count ? old->count : new->count;
	unsigned int longest = 0, convincing = 0;

	for (unsigned int length = 1; length <= most; length++) {
		if (!overlaps_by(old, new, length))
			continue;
		longest = length;
		convincing += length >= MIN_OVERLAP || length == old->count;
	}
	*joined = convincing == 1;
	return longest;
}

unsigned int tracker_follow(struct tracker *tracker, const struct window *window)
{
	bool joined;
	unsigned int known = find_overlap(&tracker->last, window, &joined);

	if (!joined)
		end_stretch(tracker);
	for (unsigned int i = known; i < window->count; i++)
		follow_branch(tracker, &window->branches[i], window->has_indirect_jumps);
	tracker->last = *window;
	return window->count - known;
}

struct tracker *tracker_new(struct node *forest)
{
	struct tracker *tracker = zalloc(sizeof(*tracker));

	tracker->forest = forest;
	return tracker;
}

void tracker_free(struct tracker *tracker)
{
	end_stretch(tracker);
	free(tracker);
}
