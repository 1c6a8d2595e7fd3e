// SPDX-License-Identifier: GPL-2.0
/* Counter assignment, against a search of every arrangement. */
#include <linux/sched.h>

#include "pebs/lib/assign.h"
#include "suite.h"

#define NR_CASES	100000
#define NR_ORDER_CASES	2000
#define MAX_EVENTS	16
#define IMPOSSIBLE	100
/* No event allows this counter. */
#define NO_PREFERENCE	PEBS_MAX_GENERAL

/* A schedule, and the events as its user sees them: by following the placements alone. */
struct cpu {
	struct kunit *test;
	unsigned int seed;
	struct pebs_schedule schedule;
	struct pebs_needs events[MAX_EVENTS];
	u8 counters[MAX_EVENTS];
	unsigned int count;
};

/* Costs nothing unless it fails, unlike KUnit's own assertions. */
#define REQUIRE(on, condition)									\
	({										\
		const struct cpu *__cpu = (on);					\
											\
		if (!(condition))							\
			KUNIT_FAIL_AND_ABORT(__cpu->test, "seed %u: %s", __cpu->seed,	\
					     #condition);				\
	})

/* The fewest running events that must move for events @i to cpu->count, the new one, to fit. */
static unsigned int fewest_moves(const struct cpu *cpu, unsigned int i, u64 taken)
{
	unsigned int best = IMPOSSIBLE;

	if (i > cpu->count)
		return 0;
	for (u64 left = cpu->events[i].counters & ~taken; left && best; left &= left - 1) {
		unsigned int counter = __ffs64(left);
		unsigned int moves = i < cpu->count && counter != cpu->counters[i];

		moves += fewest_moves(cpu, i + 1, taken | BIT_ULL(counter));
		best = min(best, moves);
	}
	return best;
}

/* Whether events @i to cpu->count can each have a register that holds its value. */
static bool extras_fit(const struct cpu *cpu, unsigned int i, u64 taken, u64 *values)
{
	const struct pebs_needs *needs = &cpu->events[i];

	if (i > cpu->count)
		return true;
	if (!needs->extras)
		return extras_fit(cpu, i + 1, taken, values);
	for (u64 left = needs->extras; left; left &= left - 1) {
		unsigned int extra = __ffs64(left);

		if ((taken & BIT_ULL(extra)) && values[extra] != needs->value)
			continue;
		values[extra] = needs->value;
		if (extras_fit(cpu, i + 1, taken | BIT_ULL(extra), values))
			return true;
	}
	return false;
}

static bool shared_registers_fit(const struct cpu *cpu)
{
	u64 control = cpu->events[cpu->count].branch_control, values[PEBS_MAX_EXTRAS];

	for (unsigned int i = 0; control && i < cpu->count; i++)
		if (cpu->events[i].branch_control && cpu->events[i].branch_control != control)
			return false;
	return extras_fit(cpu, 0, 0, values);
}

/* Each event has an allowed counter to itself and its value in place. Nothing else is held. */
static void check_schedule(const struct cpu *cpu)
{
	u64 counters = 0, extras = 0, control = 0;

	for (unsigned int i = 0; i < cpu->count; i++) {
		const struct pebs_needs *needs = &cpu->events[i];
		int extra = pebs_assigned_extra(&cpu->schedule, needs);

		REQUIRE(cpu, needs->counters & ~counters & BIT_ULL(cpu->counters[i]));
		counters |= BIT_ULL(cpu->counters[i]);
		control |= needs->branch_control;
		REQUIRE(cpu, (extra >= 0) == !!needs->extras);
		if (extra < 0)
			continue;
		REQUIRE(cpu, needs->extras & BIT_ULL(extra));
		REQUIRE(cpu, cpu->schedule.values[extra] == needs->value);
		extras |= BIT_ULL(extra);
	}
	REQUIRE(cpu, cpu->schedule.used == counters);
	REQUIRE(cpu, cpu->schedule.extras_used == extras);
	REQUIRE(cpu, cpu->schedule.branch_control == control);
}

static void follow_path(struct cpu *cpu, const struct pebs_placement *placement)
{
	for (unsigned int i = 0; i < cpu->count; i++) {
		for (unsigned int step = 0; step + 1 < placement->length; step++) {
			if (cpu->counters[i] == placement->path[step]) {
				cpu->counters[i] = placement->path[step + 1];
				break;
			}
		}
	}
	cpu->counters[cpu->count] = placement->path[0];
}

static bool extras_have_moved(const struct cpu *cpu, const struct pebs_schedule *before)
{
	for (const struct pebs_needs *c = cpu->events; c < cpu->events + cpu->count; c++)
		if (pebs_assigned_extra(before, c) != pebs_assigned_extra(&cpu->schedule, c))
			return true;
	return false;
}

/* Returns how many running events changed counters, or IMPOSSIBLE. */
static unsigned int add(struct cpu *cpu, struct pebs_needs needs, unsigned int preferred)
{
	struct pebs_schedule before = cpu->schedule;
	struct pebs_placement placement;

	if (!pebs_assign(&cpu->schedule, &needs, preferred, &placement)) {
		/* A refusal may be remembered, and changes nothing else. */
		before.saturated = cpu->schedule.saturated;
		REQUIRE(cpu, !memcmp(&before, &cpu->schedule, sizeof(before)));
		return IMPOSSIBLE;
	}
	if (needs.counters & ~before.used & BIT_ULL(preferred))
		REQUIRE(cpu, placement.length == 1 && placement.path[0] == preferred);
	if ((needs.extras & ~before.extras_used) || pebs_assigned_extra(&before, &needs) >= 0)
		REQUIRE(cpu, !placement.extras_moved);
	REQUIRE(cpu, placement.extras_moved == extras_have_moved(cpu, &before));

	follow_path(cpu, &placement);
	cpu->events[cpu->count++] = needs;
	check_schedule(cpu);
	return placement.length - 1;
}

static void drop(struct cpu *cpu, unsigned int i)
{
	pebs_unassign(&cpu->schedule, &cpu->events[i], cpu->counters[i]);
	cpu->count--;
	cpu->events[i] = cpu->events[cpu->count];
	cpu->counters[i] = cpu->counters[cpu->count];
	check_schedule(cpu);
}

/* Up to @most counters, with holes, general and fixed. */
static u64 random_counters(struct rnd_state *random, unsigned int most)
{
	u64 counters = 0;

	while (most--) {
		unsigned int n = random_below(random, 24);

		counters |= n < 16 ? BIT_ULL(n) : PEBS_FIXED(n - 16);
	}
	return counters;
}

/* A value decides which off-core registers can hold it: four bits of @valid each. */
static struct pebs_needs random_needs(struct rnd_state *random, u64 counters, u32 valid)
{
	struct pebs_needs needs = {};
	unsigned int kind = random_below(random, 8);

	while (!needs.counters)
		needs.counters = counters & random_word(random);
	if (kind < 4) {
		needs.value = random_below(random, 6);
		needs.extras = (valid >> 4 * needs.value & 0xf) ?: 0xf;
	} else if (kind == 4) {
		needs.value = random_below(random, 2);
		needs.extras = BIT_ULL(PEBS_LATENCY + random_below(random, 4));
	}
	if (!random_below(random, 8))
		needs.branch_control = 1 + random_below(random, 2);
	return needs;
}

/* Tallies the outcomes by the number of moves, from 0 to 3 or more, and then the refusals. */
static void run_random_case(struct cpu *cpu, unsigned int *outcomes)
{
	struct rnd_state random = seeded(cpu->seed);
	u64 counters = random_counters(&random, 7);
	u32 valid = random_word(&random);

	for (unsigned int step = 0; step < 10; step++) {
		struct pebs_needs needs = random_needs(&random, counters, valid);
		unsigned int moves, expected;

		if (cpu->count && !random_below(&random, 4))
			drop(cpu, random_below(&random, cpu->count));
		cpu->events[cpu->count] = needs;
		moves = fewest_moves(cpu, 0, 0);
		if (pebs_is_saturated(&cpu->schedule, needs.counters))
			REQUIRE(cpu, moves == IMPOSSIBLE);
		expected = shared_registers_fit(cpu) ? moves : IMPOSSIBLE;
		REQUIRE(cpu, add(cpu, needs, random_below(&random, PEBS_MAX_COUNTERS)) == expected);
		outcomes[expected == IMPOSSIBLE ? 4 : min(expected, 3)]++;
	}
	while (cpu->count)
		drop(cpu, 0);
}

static void grants_what_fits_with_the_fewest_moves(struct kunit *test)
{
	struct cpu cpu = { .test = test };
	unsigned int outcomes[5] = {};

	for (; cpu.seed < NR_CASES; cpu.seed++) {
		run_random_case(&cpu, outcomes);
		cond_resched();
	}
	kunit_info(test, "granted with 0, 1, 2, more moves: %u, %u, %u, %u; refused: %u\n",
		   outcomes[0], outcomes[1], outcomes[2], outcomes[3], outcomes[4]);
	for (unsigned int i = 0; i < ARRAY_SIZE(outcomes); i++)
		KUNIT_EXPECT_GE_MSG(test, outcomes[i], 20, "outcome %u is hardly tested", i);
}

static void shuffle(struct rnd_state *random, struct pebs_needs *events, unsigned int count)
{
	for (; count; count--) {
		unsigned int other = random_below(random, count);

		swap(events[count - 1], events[other]);
	}
}

/* Each event is built around a counter of its own, so the set is known to fit. */
static unsigned int full_set(struct rnd_state *random, u64 counters, struct pebs_needs *events)
{
	unsigned int count = 0;

	for (u64 left = counters; left; left &= left - 1, count++) {
		u64 others = random_word(random) & counters;

		others &= random_word(random);
		events[count] = (struct pebs_needs) { .counters = (left & -left) | others };
		if (count < PEBS_MAX_EXTRAS) {
			events[count].extras = BIT_ULL(count) | (random_word(random) & 0xf);
			events[count].value = count;
		}
	}
	return count;
}

static void full_set_fits_in_any_order(struct kunit *test)
{
	const u64 counters = 0xf000003ff;	/* Lion Cove's 14 */
	struct pebs_needs events[MAX_EVENTS];
	struct cpu *cpu = kunit_kzalloc(test, sizeof(*cpu), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, cpu);
	for (cpu->test = test; cpu->seed < NR_ORDER_CASES; cpu->seed++) {
		struct rnd_state random = seeded(cpu->seed);
		unsigned int count = full_set(&random, counters, events);

		for (unsigned int order = 0; order < 4; order++) {
			shuffle(&random, events, count);
			for (unsigned int i = 0; i < count; i++)
				REQUIRE(cpu, add(cpu, events[i], NO_PREFERENCE) != IMPOSSIBLE);
			REQUIRE(cpu, add(cpu, (struct pebs_needs) { counters }, 0) == IMPOSSIBLE);
			REQUIRE(cpu, pebs_is_saturated(&cpu->schedule, counters));
			while (cpu->count)
				drop(cpu, 0);
		}
		cond_resched();
	}
}

/* Claim n may have counter n or n + 1 and sits on the first; the last wants counter 0 alone. */
static void every_event_moves_if_it_must(struct kunit *test)
{
	struct cpu cpu = { .test = test };

	for (unsigned int n = 0; n < PEBS_MAX_GENERAL - 1; n++)
		KUNIT_ASSERT_EQ(test, add(&cpu, (struct pebs_needs) { 3ULL << n }, n), 0);
	KUNIT_EXPECT_EQ(test, add(&cpu, (struct pebs_needs) { 1 }, 0), PEBS_MAX_GENERAL - 1);
}

/* As at a task switch. Each event names its old counter, so no search is needed. */
static void unchanged_set_returns_to_its_counters(struct kunit *test)
{
	static const u64 masks[] = { 0xff, 0xf, 0xfc, 0x3, 0xf, 0x1, 0xfc, 0xff, 0x1000000ff };
	struct cpu cpu = { .test = test };
	u8 old[MAX_EVENTS];

	for (unsigned int i = 0; i < ARRAY_SIZE(masks); i++)
		KUNIT_ASSERT_NE(test, add(&cpu, (struct pebs_needs) { masks[i] }, 0), IMPOSSIBLE);
	memcpy(old, cpu.counters, sizeof(old));
	while (cpu.count)
		drop(&cpu, 0);
	for (unsigned int i = 0; i < ARRAY_SIZE(masks); i++)
		KUNIT_ASSERT_EQ(test, add(&cpu, (struct pebs_needs) { masks[i] }, old[i]), 0);
	KUNIT_EXPECT_MEMEQ(test, cpu.counters, old, ARRAY_SIZE(masks));
}

static void latency_register_is_shared_by_equal_thresholds(struct kunit *test)
{
	const struct pebs_needs thirty = { 0xfc, BIT(PEBS_LATENCY), 30 };
	const struct pebs_needs fifty = { 0xfc, BIT(PEBS_LATENCY), 50 };
	struct cpu cpu = { .test = test };

	KUNIT_ASSERT_EQ(test, add(&cpu, thirty, NO_PREFERENCE), 0);
	KUNIT_ASSERT_EQ(test, add(&cpu, thirty, NO_PREFERENCE), 0);
	drop(&cpu, 0);
	KUNIT_ASSERT_EQ(test, add(&cpu, fifty, NO_PREFERENCE), IMPOSSIBLE);
	drop(&cpu, 0);
	KUNIT_EXPECT_EQ(test, add(&cpu, fifty, NO_PREFERENCE), 0);
}

static struct kunit_case assign_cases[] = {
	KUNIT_CASE_SLOW(grants_what_fits_with_the_fewest_moves),
	KUNIT_CASE_SLOW(full_set_fits_in_any_order),
	KUNIT_CASE(every_event_moves_if_it_must),
	KUNIT_CASE(unchanged_set_returns_to_its_counters),
	KUNIT_CASE(latency_register_is_shared_by_equal_thresholds),
	{}
};

PEBS_SUITE(assign);
