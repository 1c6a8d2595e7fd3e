// SPDX-License-Identifier: GPL-2.0
/* The rate limit, in a closed loop with an event that stops while its debt is excessive. */
#include "pebs/lib/throttle.h"
#include "suite.h"

#define RUN_NS		(2 * NSEC_PER_SEC)
#define TICK_NS		NSEC_PER_MSEC

/* The kernel's defaults. */
#define MAX_RATE	100000
#define MAX_PERCENT	25

struct outcome {
	u64 deliveries;
	u64 throttles;
	u64 percent;	/* of the time, spent delivering */
};

/* The event runs for @gap_ns between deliveries, and is looked at each tick while throttled. */
static struct outcome run(unsigned int max_rate, unsigned int max_percent,
			  struct pebs_expense expense, u64 gap_ns)
{
	struct pebs_limits limits = pebs_limits_from_sysctls(max_rate, max_percent);
	struct outcome outcome = {};
	struct pebs_debt debt = {};
	u64 now = 0;

	while (now < RUN_NS) {
		now += gap_ns + expense.ns;
		pebs_debt_repay(&debt, gap_ns + expense.ns);
		pebs_debt_charge(&debt, &limits, &expense);
		outcome.deliveries++;
		outcome.throttles += pebs_debt_is_excessive(&debt);
		for (; pebs_debt_is_excessive(&debt); now += TICK_NS)
			pebs_debt_repay(&debt, TICK_NS);
	}
	outcome.percent = outcome.deliveries * expense.ns * 100 / now;
	return outcome;
}

/* One interrupt for one sample. */
static struct pebs_expense single(u64 ns, bool user)
{
	return (struct pebs_expense) {
		.ns = ns, .samples = 1, .user_samples = user, .sharers = 1, .interrupted = true,
	};
}

/* A full buffer, at a microsecond a record. */
static struct pebs_expense batch(bool user)
{
	return (struct pebs_expense) {
		.ns = 500000, .samples = 500, .user_samples = user ? 500 : 0, .sharers = 1,
		.interrupted = true, .batched = true,
	};
}

static void expect_between(struct kunit *test, u64 value, u64 least, u64 most)
{
	KUNIT_EXPECT_GE(test, value, least);
	KUNIT_EXPECT_LE(test, value, most);
}

static void event_within_the_limits_is_never_throttled(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, run(MAX_RATE, MAX_PERCENT, single(2400, false), 7600).throttles, 0);
	KUNIT_EXPECT_EQ(test, run(1000, MAX_PERCENT, single(2000, true), 998000).throttles, 0);
	KUNIT_EXPECT_EQ(test, run(1000, MAX_PERCENT, batch(false), 1500000).throttles, 0);
}

static void interrupts_follow_the_sample_rate_sysctl(struct kunit *test)
{
	for (unsigned int rate = 1; rate <= MAX_RATE; rate *= 10)
		expect_between(test, run(rate, 0, single(100, true), 100).deliveries,
			       2 * rate, 2 * rate * 102 / 100 + 2);
}

static void time_follows_the_percent_sysctl(struct kunit *test)
{
	for (unsigned int percent = 5; percent < 90; percent += 20) {
		expect_between(test, run(MAX_RATE, percent, single(50000, true), 100).percent,
			       percent - 1, percent * 106 / 100);
		expect_between(test, run(MAX_RATE, percent, batch(false), 100).percent,
			       percent - 1, percent * 106 / 100);
	}
}

static void host_keeps_some_time_without_a_limit(struct kunit *test)
{
	expect_between(test, run(MAX_RATE, 0, single(50000, false), 100).percent, 80, 95);
	expect_between(test, run(MAX_RATE, 100, batch(false), 100).percent, 80, 95);
	KUNIT_EXPECT_EQ(test, run(MAX_RATE, 0, batch(true), 100).throttles, 0);
}

static void sharers_split_the_time(struct kunit *test)
{
	struct pebs_expense expense = single(50000, false);

	expense.sharers = 4;
	expect_between(test, run(MAX_RATE, 40, expense, 100).percent, 9, 10);
}

/* Returns how many records in batches from user mode pass before the first throttle. */
static u64 burst(struct pebs_debt *debt)
{
	struct pebs_limits limits = pebs_limits_from_sysctls(MAX_RATE, MAX_PERCENT);
	struct pebs_expense expense = batch(true);
	u64 records = 0;

	for (; records < 10000000 && !pebs_debt_is_excessive(debt); records += expense.samples) {
		pebs_debt_repay(debt, expense.ns);
		pebs_debt_charge(debt, &limits, &expense);
	}
	return records;
}

static void burst_of_200000_records_passes_but_not_forever(struct kunit *test)
{
	struct pebs_debt debt = {};

	expect_between(test, burst(&debt), 200000, 400000);
	pebs_debt_repay(&debt, 200 * NSEC_PER_MSEC);
	expect_between(test, burst(&debt), 1, 100000);
	pebs_debt_repay(&debt, 10ULL * NSEC_PER_SEC);
	expect_between(test, burst(&debt), 200000, 400000);
}

static void drain_for_another_event_costs_no_interrupt(struct kunit *test)
{
	struct pebs_expense expense = single(1000, true);

	expense.interrupted = false;
	KUNIT_EXPECT_EQ(test, run(1, MAX_PERCENT, expense, 100000).throttles, 0);
}

static void time_lost_to_a_hypervisor_is_not_charged(struct kunit *test)
{
	struct pebs_limits limits = pebs_limits_from_sysctls(MAX_RATE, MAX_PERCENT);
	struct pebs_expense expense = single(U64_MAX, false);
	struct pebs_debt debt = {};

	pebs_debt_charge(&debt, &limits, &expense);
	KUNIT_EXPECT_FALSE(test, pebs_debt_is_excessive(&debt));
}

static void idle_time_earns_no_credit(struct kunit *test)
{
	struct pebs_debt debt = { 1, 2, 3 };

	pebs_debt_repay(&debt, U64_MAX);
	KUNIT_EXPECT_EQ(test, debt.interrupts | debt.time | debt.burst, 0);
}

static void sample_rate_of_zero_is_the_lowest(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, pebs_limits_from_sysctls(0, 0).interrupt_ns, NSEC_PER_SEC);
}

static struct kunit_case limit_cases[] = {
	KUNIT_CASE(event_within_the_limits_is_never_throttled),
	KUNIT_CASE(interrupts_follow_the_sample_rate_sysctl),
	KUNIT_CASE(time_follows_the_percent_sysctl),
	KUNIT_CASE(host_keeps_some_time_without_a_limit),
	KUNIT_CASE(sharers_split_the_time),
	KUNIT_CASE(burst_of_200000_records_passes_but_not_forever),
	KUNIT_CASE(drain_for_another_event_costs_no_interrupt),
	KUNIT_CASE(time_lost_to_a_hypervisor_is_not_charged),
	KUNIT_CASE(idle_time_earns_no_credit),
	KUNIT_CASE(sample_rate_of_zero_is_the_lowest),
	{}
};

PEBS_SUITE(limit);
