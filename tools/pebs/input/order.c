// SPDX-License-Identifier: GPL-2.0
/*
 * Sorting records by time. perf writes what it finds in each CPU's ring in turn,
 * so they come in long runs that are already in order, and those are merged.
 */
#include <stdlib.h>
#include <string.h>

#include "input/order.h"

#define BLOCK_WORDS	0x4000

/* Each record follows a word with its time, and is padded to whole words. */
struct block {
	struct block *next_spare;
	size_t used;
	size_t nr_runs;		/* that still have records in it */
	u64 words[BLOCK_WORDS];
};

struct run {
	u64 time;		/* of its first record */
	u64 number;
	struct block *block;
	size_t start;
	size_t end;
};

static size_t words_for(const struct perf_event_header *record)
{
	return 1 + (record->size + sizeof(u64) - 1) / sizeof(u64);
}

static bool comes_before(const struct run *a, const struct run *b)
{
	return a->time != b->time ? a->time < b->time : a->number < b->number;
}

static void push_run(struct order *order, struct run run)
{
	size_t index = order->nr_runs++;

	order->runs = make_room(order->runs, index, sizeof(run));
	for (; index && comes_before(&run, &order->runs[(index - 1) / 2]); index = (index - 1) / 2)
		order->runs[index] = order->runs[(index - 1) / 2];
	order->runs[index] = run;
}

static void sink_top(struct order *order)
{
	struct run *runs = order->runs;

	for (size_t index = 0, child; (child = 2 * index + 1) < order->nr_runs; index = child) {
		struct run parent;

		child += child + 1 < order->nr_runs && comes_before(&runs[child + 1], &runs[child]);
		if (!comes_before(&runs[child], &runs[index]))
			return;
		parent = runs[index];
		runs[index] = runs[child];
		runs[child] = parent;
	}
}

static void close_run(struct order *order)
{
	struct block *block = order->filling;

	if (!block || order->open_run == block->used)
		return;
	push_run(order, (struct run) {
		.time = block->words[order->open_run],
		.number = order->nr_started++,
		.block = block,
		.start = order->open_run,
		.end = block->used,
	});
	block->nr_runs++;
	order->open_run = block->used;
}

static void recycle(struct order *order, struct block *block)
{
	block->next_spare = order->spare;
	order->spare = block;
	order->bytes -= sizeof(*block);
}

static void start_block(struct order *order)
{
	struct block *block;

	close_run(order);
	if (order->filling && !order->filling->nr_runs)
		recycle(order, order->filling);
	block = order->spare;
	if (block)
		order->spare = block->next_spare;
	else
		block = need(malloc(sizeof(*block)));
	block->used = 0;
	block->nr_runs = 0;
	order->filling = block;
	order->open_run = 0;
	order->bytes += sizeof(*block);
}

void order_add(struct order *order, const struct perf_event_header *record, u64 time)
{
	struct block *block = order->filling;

	if (!block || block->used + words_for(record) > BLOCK_WORDS)
		start_block(order);
	else if (time < order->last_time)
		close_run(order);
	block = order->filling;
	block->words[block->used] = time;
	memcpy(&block->words[block->used + 1], record, record->size);
	block->used += words_for(record);
	order->last_time = time;
}

/* Moves the run on top past its first record. */
static void advance(struct order *order, size_t words)
{
	struct run *top = order->runs;
	struct block *block = top->block;

	top->start += words;
	if (top->start < top->end) {
		top->time = block->words[top->start];
	} else {
		*top = order->runs[--order->nr_runs];
		/* Only order_add() writes to a spare block. */
		if (!--block->nr_runs && block != order->filling)
			recycle(order, block);
	}
	sink_top(order);
}

const struct perf_event_header *order_take(struct order *order, u64 limit, u64 *time)
{
	const struct perf_event_header *record;

	close_run(order);
	if (!order->nr_runs || order->runs->time > limit)
		return NULL;
	*time = order->runs->time;
	record = (const void *)&order->runs->block->words[order->runs->start + 1];
	advance(order, words_for(record));
	return record;
}

void order_free(struct order *order)
{
	u64 time;

	while (order_take(order, ~0ULL, &time))
		;
	free(order->filling);
	free(order->runs);
	for (struct block *block = order->spare, *next; block; block = next) {
		next = block->next_spare;
		free(block);
	}
	*order = (struct order) {};
}
