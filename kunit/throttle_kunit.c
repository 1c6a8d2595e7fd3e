// SPDX-License-Identifier: GPL-2.0
/* The rate limit, in a closed loop with an event that stops while its budget is exceeded. */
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
			  struct pebs_cost cost, u64 gap_ns)
{
	struct pebs_limits limits = pebs_limits_from_sysctls(max_rate, max_percent);
	struct outcome outcome = {};
	struct pebs_budget budget = {};
	u64 now = 0;

	while (now < RUN_NS) {
		now += gap_ns + cost.ns;
		pebs_budget_refill(&budget, gap_ns + cost.ns);
		pebs_budget_charge(&budget, &limits, &cost);
		outcome.deliveries++;
		outcome.throttles += pebs_budget_is_exceeded(&budget);
		for (; pebs_budget_is_exceeded(&budget); now += TICK_NS)
			pebs_budget_refill(&budget, TICK_NS);
	}
	outcome.percent = outcome.deliveries * cost.ns * 100 / now;
	return outcome;
}

/* One interrupt for one sample. */
static struct pebs_cost single(u64 ns, bool user)
{
	return (struct pebs_cost) {
		.ns = ns, .samples = 1, .user_samples = user, .sharers = 1, .interrupted = true,
	};
}

/* A full buffer, at a microsecond a record. */
static struct pebs_cost batch(bool user)
{
	return (struct pebs_cost) {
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
	struct pebs_cost cost = single(50000, false);

	cost.sharers = 4;
	expect_between(test, run(MAX_RATE, 40, cost, 100).percent, 9, 10);
}

/* Returns how many records in batches from user mode pass before the first throttle. */
static u64 burst(struct pebs_budget *budget)
{
	struct pebs_limits limits = pebs_limits_from_sysctls(MAX_RATE, MAX_PERCENT);
	struct pebs_cost cost = batch(true);
	u64 records = 0;

	for (; records < 10000000 && !pebs_budget_is_exceeded(budget); records += cost.samples) {
		pebs_budget_refill(budget, cost.ns);
		pebs_budget_charge(budget, &limits, &cost);
	}
	return records;
}

static void burst_of_200000_records_passes_but_not_forever(struct kunit *test)
{
	struct pebs_budget budget = {};

	expect_between(test, burst(&budget), 200000, 400000);
	pebs_budget_refill(&budget, 200 * NSEC_PER_MSEC);
	expect_between(test, burst(&budget), 1, 100000);
	pebs_budget_refill(&budget, 10ULL * NSEC_PER_SEC);
	expect_between(test, burst(&budget), 200000, 400000);
}

static void drain_for_another_event_costs_no_interrupt(struct kunit *test)
{
	struct pebs_cost cost = single(1000, true);

	cost.interrupted = false;
	KUNIT_EXPECT_EQ(test, run(1, MAX_PERCENT, cost, 100000).throttles, 0);
}

static void time_lost_to_a_hypervisor_is_not_charged(struct kunit *test)
{
	struct pebs_limits limits = pebs_limits_from_sysctls(MAX_RATE, MAX_PERCENT);
	struct pebs_cost cost = single(U64_MAX, false);
	struct pebs_budget budget = {};

	pebs_budget_charge(&budget, &limits, &cost);
	KUNIT_EXPECT_FALSE(test, pebs_budget_is_exceeded(&budget));
}

static void idle_time_earns_no_credit(struct kunit *test)
{
	struct pebs_budget budget = { 1, 2, 3 };

	pebs_budget_refill(&budget, U64_MAX);
	KUNIT_EXPECT_EQ(test, budget.interrupts | budget.time | budget.burst, 0);
}

static void sample_rate_of_zero_is_the_lowest(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, pebs_limits_from_sysctls(0, 0).interrupt_ns, NSEC_PER_SEC);
}

static struct kunit_case throttle_cases[] = {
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

PEBS_SUITE(throttle);
