// SPDX-License-Identifier: GPL-2.0
/*
 * Counts the instructions that pebs_assign() takes to fill every counter, by
 * single-stepping the module's source in user space. The core is Lion Cove,
 * which has the most counters.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <x86intrin.h>

#include "pebs/lib/assign.h"

#define TARGET		5000
#define NR_GENERAL	10
#define NR_COUNTERS	14
#define ALL_COUNTERS	0xf000003ffULL
#define TRAP_FLAG	0x100
/* No claim allows this counter, so each one is searched for. */
#define NO_PREFERENCE	PEBS_MAX_GENERAL

struct set {
	struct pebs_needs claims[NR_COUNTERS];
};

static sig_atomic_t steps;

static void count_step(int signal)
{
	(void)signal;
	steps++;
}

/* Returns 0 if the set does not fit. The loop that calls pebs_assign() is counted too. */
static unsigned int place(const struct set *set, unsigned long flags)
{
	struct pebs_schedule schedule = {};
	struct pebs_placement placement;
	bool fits = true;

	steps = 1;
	__writeeflags(__readeflags() | flags);
	for (unsigned int i = 0; i < NR_COUNTERS; i++)
		fits &= pebs_assign(&schedule, &set->claims[i], NO_PREFERENCE, &placement);
	__writeeflags(__readeflags() & ~TRAP_FLAG);
	return fits ? steps : 0;
}

static unsigned int cost(const struct set *set)
{
	return place(set, 0) ? place(set, TRAP_FLAG) : 0;
}

static void reorder(struct set *set)
{
	struct pebs_needs *a = &set->claims[random() % NR_COUNTERS];
	struct pebs_needs *b = &set->claims[random() % NR_COUNTERS];
	struct pebs_needs saved = *a;

	*a = *b;
	*b = saved;
}

/* Another of the masks that real events have. */
static void change_event(struct set *set)
{
	static const u64 masks[] = {
		0x3ff, 0x3fc, 0xfe, 0xfc, 0xf, 0x3, 0x1, 0x2, 0x4, 0x8,
		0x3ff | PEBS_FIXED(0), 0x3ff | PEBS_FIXED(1), 0x3ff | PEBS_FIXED(2),
		PEBS_FIXED(0), PEBS_FIXED(1), PEBS_FIXED(2), PEBS_FIXED(3),
	};

	set->claims[random() % NR_COUNTERS].counters =
		masks[random() % (sizeof(masks) / sizeof(*masks))];
}

/* A mask that no event needs to have. */
static void change_mask(struct set *set)
{
	struct pebs_needs *needs = &set->claims[random() % NR_COUNTERS];

	needs->counters ^= BIT_ULL(random() % PEBS_MAX_COUNTERS) & ALL_COUNTERS;
}

/* Each general counter's claim also wants an extra register: four responses, else the latency. */
static struct set first_set(void)
{
	struct set set = {};

	for (unsigned int i = 0; i < NR_GENERAL; i++)
		set.claims[i] = (struct pebs_needs) {
			.counters = 0x3ff,
			.extras = i < 8 ? 0xf : BIT(PEBS_LATENCY),
			.value = i < 8 ? i % 4 : 30,
		};
	for (unsigned int i = NR_GENERAL; i < NR_COUNTERS; i++)
		set.claims[i].counters = PEBS_FIXED(i - NR_GENERAL);
	return set;
}

/* Climbs from @set towards the dearest set that fits. */
static unsigned int worst(struct set *set, void (*change)(struct set *), unsigned int rounds)
{
	unsigned int highest = cost(set);

	while (rounds--) {
		struct set next = *set;
		unsigned int price;

		for (unsigned int changes = 1 + random() % 3; changes; changes--)
			(random() % 3 ? change : reorder)(&next);
		price = cost(&next);
		if (price >= highest) {
			highest = price;
			*set = next;
		}
	}
	return highest;
}

int main(int argc, char **argv)
{
	int rounds = argc == 2 ? atoi(argv[1]) : 0;
	struct set set = first_set();
	unsigned int plain, real;

	if (rounds <= 0)
		errx(2, "give the number of sets to try");
	signal(SIGTRAP, count_step);

	plain = cost(&set);
	if (plain < NR_COUNTERS)
		errx(2, "single-stepping does not work here");
	real = worst(&set, change_event, rounds);
	printf("Instructions to fill %d counters (the target is under %d):\n", NR_COUNTERS, TARGET);
	printf("%6u  when no event has to move\n", plain);
	printf("%6u  worst found with the masks of real events\n", real);
	printf("%6u  worst found with any masks\n", worst(&set, change_mask, rounds));
	return real >= TARGET;
}
