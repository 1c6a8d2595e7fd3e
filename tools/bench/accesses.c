// SPDX-License-Identifier: GPL-2.0
/*
 * The workload that is sampled: loads from all cache levels and some stores, a few calls deep.
 * Prints the nanoseconds that they took; on the model also the kernel's instructions, the
 * interrupts, the register accesses and the records.
 */
#include <err.h>
#include <stdio.h>
#include <time.h>

#include "measure.h"

#define TABLE_WORDS	1048576
#define HOT_WORDS	1024
#define LOADS_PER_CALL	1000
#define CALL_DEPTH	6

static unsigned long table[TABLE_WORDS];

static __attribute_noinline__ unsigned long visit(unsigned long state)
{
	for (int i = 0; i < LOADS_PER_CALL / 4; i++) {
		state = state * 6364136223846793005 + 1442695040888963407;
		table[(state >> 20) % HOT_WORDS] =
			table[(state >> 24) % HOT_WORDS] + table[(state >> 34) % HOT_WORDS] +
			table[(state >> 44) % HOT_WORDS] + table[(state >> 40) % TABLE_WORDS];
	}
	return state;
}

static __attribute_noinline__ unsigned long descend(unsigned long state, int depth)
{
	state = depth ? descend(state, depth - 1) : visit(state);
	/* Keeps the frame. */
	__asm__ volatile("" : "+r"(state));
	return state;
}

static void run(long loads)
{
	unsigned long state = 1;

	for (; loads > 0; loads -= LOADS_PER_CALL)
		state = descend(state, CALL_DEPTH);
}

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int argc, char **argv)
{
	long loads = argc == 2 ? atol(argv[1]) : 0;
	int on_model = model_present();
	long long start;

	if (loads <= 0)
		errx(2, "usage: bench-accesses LOADS");
	/* Page faults, and a frequency's first guesses, are over before the measurement. */
	for (int i = 0; i < TABLE_WORDS; i += 512)
		table[i] = i;
	run(loads / 4);

	if (on_model)
		measure_begin();
	start = now();
	run(loads);
	start = now() - start;
	if (on_model)
		measure_end();

	printf("%lld", start);
	if (on_model)
		printf(" %llu %llu %llu %llu", model_count(MODEL_KERNEL_INSNS),
		       model_count(MODEL_PMIS),
		       model_count(MODEL_RDMSR) + model_count(MODEL_WRMSR) +
		       model_count(MODEL_RDPMC), model_count(MODEL_RECORDS));
	putchar('\n');
	return 0;
}
