// SPDX-License-Identifier: GPL-2.0
/*
 * Known call trees. run() makes ROUNDS calls of one of these:
 *
 *	tree		branch twice, each with quick three times; then slow once
 *	recursion	itself, to a depth of DEPTH, then quick
 *	tail		hop, which jumps to land, which calls quick
 *	escape		middle, then thrower, which leaves by longjmp(); then quick
 *	quit		exit(), in its first round: calls that never return
 *	threads		tree, while a second thread runs tail
 */
#include <err.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#define ROUNDS		50
#define DEPTH		40	/* more than a branch stack holds */
#define QUICK_SPINS	100
#define SLOW_SPINS	5000

#define own_function	__attribute((noipa))

static __thread unsigned long noise, stores;
static jmp_buf way_out;

/*
 * Two instructions a spin, and up to 30 spins more, since real cycle counts vary
 * too. The store is there to be sampled, and keeps a call before it from being
 * turned into a jump.
 */
static inline __attribute((always_inline)) void work(unsigned long spins)
{
	spins += ++noise % 31;
	asm volatile("1: dec %0; jnz 1b; incq %1" : "+r"(spins), "+m"(stores) : : "memory");
}

static own_function void quick(void)
{
	work(QUICK_SPINS);
}

static own_function void slow(void)
{
	work(SLOW_SPINS);
}

static own_function void branch(void)
{
	quick();
	quick();
	quick();
	work(1);
}

static own_function void tree(void)
{
	branch();
	branch();
	slow();
	work(1);
}

static own_function void descend(int depth)
{
	work(1);
	if (depth > 1)
		descend(depth - 1);
	else
		quick();
	work(1);
}

static own_function void recursion(void)
{
	descend(DEPTH);
	work(1);
}

static own_function void land(void)
{
	quick();
	work(1);
}

static own_function void hop(void)
{
	work(1);
	land();
}

static own_function void tail(void)
{
	hop();
	work(1);
}

static own_function void thrower(void)
{
	work(1);
	longjmp(way_out, 1);
}

static own_function void middle(void)
{
	thrower();
	work(1);
}

static own_function void escape(void)
{
	if (!setjmp(way_out))
		middle();
	quick();
	work(1);
}

static own_function void quit(void)
{
	quick();
	exit(0);
}

static own_function void *run(void *round)
{
	for (int i = 0; i < ROUNDS; i++) {
		((void (*)(void))round)();
		work(1);
	}
	return NULL;
}

static void run_two_threads(void)
{
	pthread_t second;

	if (pthread_create(&second, NULL, run, tail))
		errx(1, "cannot start a thread");
	run(tree);
	pthread_join(second, NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*round)(void);
	} shapes[] = {
		{ "tree", tree }, { "recursion", recursion }, { "tail", tail },
		{ "escape", escape }, { "quit", quit }, { "threads", NULL },
	};

	for (int word = 1; word < argc; word++) {
		size_t i = 0;

		while (strcmp(argv[word], shapes[i].name))
			if (++i == sizeof(shapes) / sizeof(*shapes))
				errx(2, "there is no shape %s", argv[word]);
		if (shapes[i].round)
			run(shapes[i].round);
		else
			run_two_threads();
	}
	return 0;
}
