// SPDX-License-Identifier: GPL-2.0
/* The counting arithmetic, against a simulated counter that knows the truth. */
#include "pebs/lib/count.h"
#include "suite.h"

#define WIDTH	48
#define SEEDS	2000
#define STEPS	50

/**
 * struct rig - a counter, and the module's view of it
 * @count: the code under test
 * @value: the counter
 * @waiting: its records in the buffer
 * @events: how many events there have really been
 * @counted: how many the code has reported
 * @sampled: the sum of the samples' periods
 * @samples: their number
 */
struct rig {
	struct pebs_count count;
	s64 value;
	u64 waiting;
	u64 events;
	u64 counted;
	u64 sampled;
	u64 samples;
};

static void start(struct rig *rig, enum pebs_mode mode)
{
	rig->value = pebs_count_start(&rig->count, mode, WIDTH);
}

static struct rig new_rig(u64 period, enum pebs_mode mode)
{
	struct rig rig = {};

	pebs_count_set_period(&rig.count, period);
	start(&rig, mode);
	return rig;
}

/* The counter runs on past zero, as it does without PEBS or with no room for a record. */
static void run_on(struct rig *rig, u64 events)
{
	rig->events += events;
	rig->value += events;
}

/* At each zero the counter writes a record, and takes the reload value that it was given. */
static void record(struct rig *rig, u64 events)
{
	run_on(rig, events);
	for (; rig->value >= 0; rig->value -= rig->count.reload)
		rig->waiting++;
}

static void read_counter(struct rig *rig)
{
	pebs_count_advance(&rig->count, rig->value);
	rig->counted += pebs_count_take_events(&rig->count);
}

/* Returns the records found missing. */
static u64 drain(struct kunit *test, struct rig *rig, bool full, bool expect_reload)
{
	bool explained, needs_reload;
	u64 missing;

	pebs_count_advance(&rig->count, rig->value);
	for (; rig->waiting; rig->waiting--, rig->samples++)
		rig->sampled += pebs_count_add_record(&rig->count);
	rig->counted += pebs_count_take_events(&rig->count);
	explained = pebs_count_is_explained(&rig->count);
	missing = pebs_count_find_missing(&rig->count, full, &needs_reload);
	rig->counted += pebs_count_take_events(&rig->count);
	pebs_count_end_drain(&rig->count);

	KUNIT_ASSERT_EQ(test, needs_reload, expect_reload);
	KUNIT_ASSERT_FALSE(test, explained && (missing || needs_reload));
	return missing;
}

static void serve_interrupt(struct rig *rig)
{
	rig->sampled += rig->count.this_period;
	rig->samples++;
	pebs_count_add_overflow(&rig->count);
	start(rig, PEBS_INTERRUPTING);
}

/* Whatever happens in between, the count is exact and the periods add up to the last record. */
static void records_add_up_to_the_count(struct kunit *test)
{
	for (u64 seed = 0; seed < SEEDS; seed++) {
		struct rnd_state random = seeded(seed);
		struct rig rig = new_rig(1 + random_below(&random, 1000), PEBS_RECORDING);

		for (unsigned int step = 0; step < STEPS; step++) {
			record(&rig, random_below(&random, 5 * rig.count.period));
			if (random_below(&random, 2)) {
				read_counter(&rig);
				KUNIT_ASSERT_LE_MSG(test, rig.counted, rig.events, "seed %llu",
						    seed);
				continue;
			}
			KUNIT_ASSERT_EQ_MSG(test, drain(test, &rig, false, false), 0, "seed %llu",
					    seed);
			KUNIT_ASSERT_EQ_MSG(test, rig.counted, rig.events, "seed %llu", seed);
			KUNIT_ASSERT_EQ_MSG(test, rig.sampled + rig.count.this_period + rig.value,
					    rig.events, "seed %llu", seed);
			if (random_below(&random, 2))
				pebs_count_change_period(&rig.count,
							 1 + random_below(&random, 1000));
			start(&rig, PEBS_RECORDING);
		}
	}
}

/* Each period ends in a sample or is counted as missed, however late or throttled. */
static void every_period_is_sampled_or_missed(struct kunit *test)
{
	for (u64 seed = 0; seed < SEEDS; seed++) {
		struct rnd_state random = seeded(seed);
		u64 period = 1 + random_below(&random, 100), missed = 0;
		struct rig rig = new_rig(period, PEBS_INTERRUPTING);

		for (unsigned int step = 0; step < STEPS; step++) {
			run_on(&rig, random_below(&random, 4 * period));
			read_counter(&rig);
			if (pebs_count_has_missed(&rig.count))
				missed += pebs_count_skip_missed(&rig.count, false);
			if (rig.count.left <= 0)
				serve_interrupt(&rig);
			KUNIT_ASSERT_EQ_MSG(test, rig.counted, rig.events, "seed %llu", seed);
			KUNIT_ASSERT_EQ_MSG(test, rig.samples + missed, rig.events / period,
					    "seed %llu", seed);
			start(&rig, random_below(&random, 3) ? PEBS_INTERRUPTING : PEBS_COUNTING);
			KUNIT_ASSERT_LE(test, rig.value, -2);
		}
	}
}

/* Loses the samples of some periods, in one of the ways that the module knows. */
static void lose_samples(struct kunit *test, struct rig *rig, unsigned int way, u64 events)
{
	start(rig, way ? PEBS_RECORDING : PEBS_COUNTING);
	events += rig->count.left;
	if (way == 0) {
		run_on(rig, events);
		read_counter(rig);
		pebs_count_skip_missed(&rig->count, true);
	} else if (way == 1) {
		run_on(rig, events);
		drain(test, rig, true, true);
	} else {
		record(rig, events);
		pebs_count_add_lost(&rig->count, rig->waiting);
		rig->waiting = 0;
		drain(test, rig, false, false);
	}
}

/* After a loss, the next sample stands for the events since the last period that was lost. */
static void sample_after_a_loss_has_its_own_period(struct kunit *test)
{
	for (u64 seed = 0; seed < SEEDS; seed++) {
		struct rnd_state random = seeded(seed);
		u64 second = 1 + random_below(&random, 1000), beyond = random_below(&random, 5000);
		struct rig rig = new_rig(1 + random_below(&random, 1000), PEBS_RECORDING);
		u64 rest;

		pebs_count_change_period(&rig.count, second);
		lose_samples(test, &rig, seed % 3, beyond);
		pebs_count_change_period(&rig.count, 1 + random_below(&random, 1000));
		start(&rig, PEBS_RECORDING);
		rest = -rig.value;
		record(&rig, rest);
		drain(test, &rig, false, false);
		KUNIT_ASSERT_EQ_MSG(test, rig.sampled, beyond % second + rest, "seed %llu", seed);
	}
}

static void late_sample_can_stand_for_the_missed_ones(struct kunit *test)
{
	struct rig rig = new_rig(100, PEBS_INTERRUPTING);

	run_on(&rig, 350);
	read_counter(&rig);
	KUNIT_EXPECT_EQ(test, pebs_count_skip_missed(&rig.count, true), 0);
	serve_interrupt(&rig);
	KUNIT_EXPECT_EQ(test, rig.sampled, 300);
	KUNIT_EXPECT_EQ(test, rig.value, -50);

	start(&rig, PEBS_COUNTING);
	run_on(&rig, 350);
	read_counter(&rig);
	KUNIT_EXPECT_EQ(test, pebs_count_skip_missed(&rig.count, true), 4);
}

static void counter_that_ran_on_shows_its_missing_records(struct kunit *test)
{
	struct rig rig = new_rig(100, PEBS_RECORDING);

	record(&rig, 200);
	run_on(&rig, 130);
	KUNIT_EXPECT_EQ(test, drain(test, &rig, true, true), 1);
	start(&rig, PEBS_RECORDING);
	KUNIT_EXPECT_EQ(test, rig.value, -70);
	run_on(&rig, 1000);
	KUNIT_EXPECT_EQ(test, drain(test, &rig, false, true), 10);
	KUNIT_EXPECT_EQ(test, rig.counted, 1330);
}

static void record_that_is_on_its_way_is_not_missing(struct kunit *test)
{
	struct rig rig = new_rig(1000, PEBS_RECORDING);

	run_on(&rig, 1003);
	KUNIT_EXPECT_EQ(test, drain(test, &rig, false, false), 0);
	start(&rig, PEBS_RECORDING);
	record(&rig, 1);
	KUNIT_EXPECT_EQ(test, drain(test, &rig, false, false), 0);
	KUNIT_EXPECT_EQ(test, rig.sampled, 1004);
	KUNIT_EXPECT_EQ(test, rig.counted, 1004);
}

static void reload_without_a_record_is_missing(struct kunit *test)
{
	struct rig rig = new_rig(100, PEBS_RECORDING);

	record(&rig, 90);
	drain(test, &rig, false, false);
	record(&rig, 30);
	rig.waiting = 0;
	KUNIT_EXPECT_EQ(test, drain(test, &rig, true, false), 1);
	KUNIT_EXPECT_EQ(test, rig.counted, 120);
}

static void lost_records_are_in_the_count(struct kunit *test)
{
	struct rig rig = new_rig(100, PEBS_RECORDING);

	record(&rig, 1050);
	rig.waiting -= 3;
	pebs_count_add_lost(&rig.count, 3);
	KUNIT_EXPECT_EQ(test, drain(test, &rig, false, false), 0);
	KUNIT_EXPECT_EQ(test, rig.counted, 1050);
}

/* Architectural PEBS reloads a counter from 32 bits, which it extends by their sign. */
static void long_period_is_reloaded_by_hand(struct kunit *test)
{
	const u64 period = BIT_ULL(31) + 1;
	struct rig rig = new_rig(period, PEBS_RECORDING);

	KUNIT_EXPECT_EQ(test, new_rig(period - 1, PEBS_RECORDING).count.reload, period - 1);
	KUNIT_EXPECT_EQ(test, rig.count.reload, 0);
	run_on(&rig, period + 500);
	rig.waiting = 1;
	KUNIT_EXPECT_EQ(test, drain(test, &rig, false, true), 0);
	start(&rig, PEBS_RECORDING);
	KUNIT_EXPECT_EQ(test, rig.value, 500 - (s64)period);
	KUNIT_EXPECT_EQ(test, rig.counted, period + 500);
}

static void counting_event_is_rewritten_before_it_overflows(struct kunit *test)
{
	struct rig rig = new_rig(0, PEBS_COUNTING);

	KUNIT_EXPECT_GE(test, rig.value, -(1LL << (WIDTH - 1)));
	while (!pebs_count_is_spent(&rig.count, WIDTH)) {
		run_on(&rig, BIT_ULL(WIDTH - 4));
		read_counter(&rig);
		KUNIT_ASSERT_LT(test, rig.value, 0);
		KUNIT_ASSERT_FALSE(test, pebs_count_has_missed(&rig.count));
	}
	KUNIT_EXPECT_GE(test, rig.events, BIT_ULL(WIDTH - 3));
	KUNIT_EXPECT_EQ(test, rig.counted, rig.events);
}

/* The count keeps what came after the zeroing, and never invents an event. */
static void zeroed_counter_loses_only_what_it_held(struct kunit *test)
{
	for (enum pebs_mode mode = PEBS_COUNTING; mode <= PEBS_RECORDING; mode++) {
		struct rig rig = new_rig(1000, mode);

		run_on(&rig, 300);
		rig.value = 0;
		run_on(&rig, 700);
		KUNIT_EXPECT_TRUE(test, pebs_count_looks_zeroed(&rig.count, rig.value, false));
		pebs_count_recover_zeroed(&rig.count, rig.value);
		KUNIT_EXPECT_EQ(test, pebs_count_take_events(&rig.count), 700);
		KUNIT_EXPECT_EQ(test, rig.count.left, 1000);
	}
}

static void overflow_is_not_taken_for_zeroing(struct kunit *test)
{
	struct rig rig = new_rig(1000, PEBS_RECORDING);

	KUNIT_EXPECT_FALSE(test, pebs_count_looks_zeroed(&rig.count, 3, false));
	KUNIT_EXPECT_FALSE(test, pebs_count_looks_zeroed(&rig.count, 700, true));
	rig = new_rig(BIT_ULL(40), PEBS_RECORDING);
	KUNIT_EXPECT_FALSE(test, pebs_count_looks_zeroed(&rig.count, 700, false));
}

static void dropped_records_keep_the_pace(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, pebs_estimate_dropped(500, 1000000, 9000000), 4500);
	KUNIT_EXPECT_EQ(test, pebs_estimate_dropped(500, 1000000, 0), 0);
	KUNIT_EXPECT_EQ(test, pebs_estimate_dropped(500, 0, 9000000), 0);
}

static struct kunit_case count_cases[] = {
	KUNIT_CASE(records_add_up_to_the_count),
	KUNIT_CASE(every_period_is_sampled_or_missed),
	KUNIT_CASE(sample_after_a_loss_has_its_own_period),
	KUNIT_CASE(late_sample_can_stand_for_the_missed_ones),
	KUNIT_CASE(counter_that_ran_on_shows_its_missing_records),
	KUNIT_CASE(record_that_is_on_its_way_is_not_missing),
	KUNIT_CASE(reload_without_a_record_is_missing),
	KUNIT_CASE(lost_records_are_in_the_count),
	KUNIT_CASE(long_period_is_reloaded_by_hand),
	KUNIT_CASE(counting_event_is_rewritten_before_it_overflows),
	KUNIT_CASE(zeroed_counter_loses_only_what_it_held),
	KUNIT_CASE(overflow_is_not_taken_for_zeroing),
	KUNIT_CASE(dropped_records_keep_the_pace),
	{}
};

PEBS_SUITE(count);
