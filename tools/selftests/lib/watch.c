// SPDX-License-Identifier: GPL-2.0
#include "selftest.h"
#include "watch.h"

/* Events of the test's own code that silicon may add to a count. */
#define OWN_EVENTS	5000

static void *buffer;

void *watch_buffer(void)
{
	buffer = map_shared(WATCH_SIZE);
	model_set(MODEL_RANGE_START, (u64)buffer);
	model_set(MODEL_RANGE_END, (u64)buffer + WATCH_SIZE);
	return buffer;
}

/* The buffer has twice the span of the words, so all follow word 0. */
void *sweep_buffer(void)
{
	u64 first;

	need_model("it makes every data source");
	first = model_sweep_word((u64)watch_buffer());
	model_set(MODEL_SWEEP, 1);
	return buffer + (SWEEP_WORDS - first) % SWEEP_WORDS * MODEL_SWEEP_STRIDE;
}

void watch_loads(u64 count)
{
	work_loads(buffer, WATCH_SIZE, WATCH_STRIDE, count);
}

void watch_stores(u64 count)
{
	work_stores(buffer, WATCH_SIZE, WATCH_STRIDE, count);
}

bool watch_next(struct ring *ring, struct sample *sample)
{
	while (ring_next(ring, sample)) {
		if (sample->addr - (u64)buffer < WATCH_SIZE)
			return true;
		CHECK(!model_present(), "a sample has the address %#llx", sample->addr);
	}
	return false;
}

u64 watch_word(const struct sample *sample)
{
	return (sample->addr - (u64)buffer) / WATCH_STRIDE;
}

void watch_check(const char *file, int line, const char *text, s64 value, s64 expected)
{
	s64 slack = expected / 20 + (expected ? 2 : OWN_EVENTS);

	if (model_present())
		ktap_equal(file, line, text, value, expected);
	else
		ktap_range(file, line, text, value, expected - slack, expected + slack);
}
