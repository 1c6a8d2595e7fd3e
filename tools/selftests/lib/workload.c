// SPDX-License-Identifier: GPL-2.0
#include "selftest.h"
#include "workload.h"

/* Events of the test's own code that silicon may add to a count. */
#define OWN_EVENTS	5000

static void *buffer;

void *workload_buffer(void)
{
	buffer = map_shared(WORKLOAD_SIZE);
	model_set(MODEL_RANGE_START, (u64)buffer);
	model_set(MODEL_RANGE_END, (u64)buffer + WORKLOAD_SIZE);
	return buffer;
}

/* The buffer has twice the span of the words, so all follow word 0. */
void *sweep_buffer(void)
{
	u64 first;

	need_model("it makes every data source");
	first = model_sweep_word((u64)workload_buffer());
	model_set(MODEL_SWEEP, 1);
	return buffer + (SWEEP_WORDS - first) % SWEEP_WORDS * MODEL_SWEEP_STRIDE;
}

void workload_loads(u64 count)
{
	work_loads(buffer, WORKLOAD_SIZE, WORKLOAD_STRIDE, count);
}

void workload_stores(u64 count)
{
	work_stores(buffer, WORKLOAD_SIZE, WORKLOAD_STRIDE, count);
}

bool workload_next(struct ring *ring, struct sample *sample)
{
	while (ring_next(ring, sample)) {
		if (sample->addr - (u64)buffer < WORKLOAD_SIZE)
			return true;
		CHECK(!model_present(), "a sample has the address %#llx", sample->addr);
	}
	return false;
}

u64 workload_word(const struct sample *sample)
{
	return (sample->addr - (u64)buffer) / WORKLOAD_STRIDE;
}

void workload_check(const char *file, int line, const char *text, s64 value, s64 expected)
{
	s64 slack = expected / 20 + (expected ? 2 : OWN_EVENTS);

	if (model_present())
		ktap_equal(file, line, text, value, expected);
	else
		ktap_range(file, line, text, value, expected - slack, expected + slack);
}
