// SPDX-License-Identifier: GPL-2.0
/*
 * allocations DEPTH LIVE: prints the processor time, in nanoseconds, of a free() and a malloc().
 * They come DEPTH calls below main(), from 16 sites in random order, while LIVE blocks of 16 to
 * 256 bytes exist.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define PAIRS	3000000
#define APART	static __attribute((noipa, optimize("no-optimize-sibling-calls")))

#define SITE(n)	APART void *site_##n(size_t size) { return malloc(size); }
#define NAME(n)	site_##n,
#define FOUR(X, n)	X(n##0) X(n##1) X(n##2) X(n##3)
#define SIXTEEN(X)	FOUR(X, 0) FOUR(X, 1) FOUR(X, 2) FOUR(X, 3)

SIXTEEN(SITE)

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

APART double measure(int depth, size_t live)
{
	static void *(*const sites[])(size_t) = { SIXTEEN(NAME) };
	unsigned long dice = 1;
	void **blocks;
	double start;

	if (depth > 2)
		return measure(depth - 1, live);
	blocks = calloc(live, sizeof(*blocks));
	start = now_ns();
	for (size_t i = 0; i < PAIRS; i++) {
		dice = dice * 6364136223846793005 + 1;
		free(blocks[i % live]);
		blocks[i % live] = sites[dice >> 60](16 + (dice >> 32) % 241);
	}
	return (now_ns() - start) / PAIRS;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return EXIT_FAILURE;
	printf("%.1f\n", measure(atoi(argv[1]), atol(argv[2])));
	return EXIT_SUCCESS;
}
