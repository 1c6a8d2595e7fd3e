// SPDX-License-Identifier: GPL-2.0
/* Call stacks as a key of the breakdown, for flame graphs. */
#include <stdlib.h>

#include "analysis/folded.h"
#include "names/code.h"

/* Equal stacks are one pointer. */
struct stack {
	const struct stack *caller;
	const char *name;
};

char *as_frame(char *name)
{
	for (char *at = name; (at = strpbrk(at, FRAME_SEPARATOR));)
		*at = ':';
	return name;
}

static const struct stack *push(struct names *names, const struct stack *caller, const char *name)
{
	struct stack key = { caller, name };

	return table_get(&names->stacks, &key, sizeof(key), sizeof(key));
}

static const struct stack *push_code(struct names *names, const struct stack *caller,
				     const struct code *code)
{
	return push(names, caller, code->symbol ?: code->function);
}

static const struct stack *push_address(struct names *names, const struct stack *caller,
					const struct sample *sample, u64 address)
{
	return push_code(names, caller, code_in_process(names, sample->thread->process, address));
}

static u64 word_at(struct cursor words, size_t index)
{
	take(&words, index, sizeof(u64));
	return take_u64(&words);
}

static bool is_mark(u64 entry)
{
	return entry >= PERF_CONTEXT_MAX;
}

/* With "--call-graph lbr", the branch records are the calls of user mode. */
static const struct stack *push_branches(struct names *names, const struct stack *stack,
					 const struct sample *sample)
{
	size_t words = sizeof(struct perf_branch_entry) / sizeof(u64);

	if (!(sample->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
		return stack;
	for (size_t i = sample->branches.left / sizeof(struct perf_branch_entry); i--;)
		stack = push_address(names, stack, sample, word_at(sample->branches, i * words));
	return stack;
}

/*
 * After each mark comes the address at which that mode was left, and then return addresses. The
 * sample's own address stands in for the first of all, since only it is precise.
 */
static const struct stack *push_callers(struct names *names, const struct stack *stack,
					const struct sample *sample)
{
	size_t count = sample->callchain.left / sizeof(u64), first = 0;

	while (first < count && is_mark(word_at(sample->callchain, first)))
		first++;
	for (size_t i = count; i-- > first + 1;) {
		u64 entry = word_at(sample->callchain, i);
		bool is_return = !is_mark(word_at(sample->callchain, i - 1));

		if (!is_mark(entry))
			stack = push_address(names, stack, sample, entry - is_return);
	}
	return stack;
}

static struct key_value stack_value(const struct key_context *context, const struct sample *sample)
{
	struct names *names = context->names;
	const struct stack *stack = push(names, NULL, sample->thread->name);

	if (!sample->in_guest)
		stack = push_callers(names, push_branches(names, stack, sample), sample);
	stack = push_code(names, stack, code_of_sample(names, sample));
	return (struct key_value) { .what = stack };
}

static char *stack_label(const struct key_context *context, struct key_value value)
{
	struct list frames = {};
	char *label = NULL;

	(void)context;
	for (const struct stack *stack = value.what; stack; stack = stack->caller)
		list_add(&frames, as_frame(format("%s", stack->name)));
	for (size_t i = frames.count; i--;)
		append(&label, FRAME_SEPARATOR, frames.items[i]);
	list_free(&frames);
	return label;
}

const struct key stack_key = { "stack", 0, stack_value, stack_label };
