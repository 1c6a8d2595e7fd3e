// SPDX-License-Identifier: GPL-2.0
/* Frequency mode, in a closed loop with a simulated counter. */
#include "pebs/lib/frequency.h"
#include "suite.h"

#define STEP_NS		(20 * NSEC_PER_USEC)
#define TICK_NS		(4 * NSEC_PER_MSEC)

struct sampler {
	struct pebs_frequency frequency;
	u64 hertz;
	u64 period;
	u64 counted;		/* since the last sample */
	u64 now;
};

static struct sampler new_sampler(u64 hertz)
{
	return (struct sampler) { .hertz = hertz, .period = pebs_frequency_first_period(hertz) };
}

/* The module looks at the window at each tick, and between ticks when it drains. */
static u64 step(struct sampler *s, u64 events)
{
	u64 samples = (s->counted + events) / s->period;
	bool ends;

	s->counted = (s->counted + events) % s->period;
	s->now += STEP_NS;
	s->frequency.events += events;
	s->frequency.ns += STEP_NS;
	if (s->now % TICK_NS)
		ends = samples &&
		       pebs_frequency_window_must_end(&s->frequency, s->hertz, s->period);
	else
		ends = pebs_frequency_window_may_end(&s->frequency, s->hertz, s->period);
	if (ends) {
		s->period = pebs_frequency_next_period(&s->frequency, s->hertz, s->period);
		s->counted = min(s->counted, s->period - 1);
	}
	return samples;
}

/* Runs the event at @rate a second for @ms, and returns the samples. */
static u64 run(struct sampler *s, u64 rate, unsigned int ms)
{
	u64 samples = 0;

	for (u64 ns = 0; ns < ms * NSEC_PER_MSEC; ns += STEP_NS)
		samples += step(s, rate * STEP_NS / NSEC_PER_SEC);
	return samples;
}

static void expect_near(struct kunit *test, u64 samples, u64 wanted, unsigned int percent, u64 rate)
{
	KUNIT_EXPECT_LE_MSG(test, abs((s64)(samples - wanted)) * 100, wanted * percent,
			    "%llu samples for %llu, at %llu events/s", samples, wanted, rate);
}

static const u64 frequencies[] = { 99, 1000, 4000, 25000 };

static void describe(const u64 *hertz, char *text)
{
	snprintf(text, KUNIT_PARAM_DESC_SIZE, "%llu Hz", *hertz);
}

KUNIT_ARRAY_PARAM(hertz, frequencies, describe);

static void first_300_ms_are_within_a_fifth(struct kunit *test)
{
	u64 hertz = *(const u64 *)test->param_value;

	for (u64 rate = 100000; rate <= 1000000000; rate *= 10) {
		struct sampler s = new_sampler(hertz);

		expect_near(test, run(&s, rate, 300), hertz * 3 / 10, 20, rate);
		expect_near(test, run(&s, rate, 700), hertz * 7 / 10, 3, rate);
	}
}

static void change_of_pace_is_followed(struct kunit *test)
{
	static const u64 rates[] = { 1000000, 1000000000, 100000, 50000000, 10000000 };
	struct sampler s = new_sampler(*(const u64 *)test->param_value);

	for (unsigned int i = 0; i < ARRAY_SIZE(rates); i++)
		expect_near(test, run(&s, rates[i], 500), s.hertz / 2, 20, rates[i]);
}

static void silence_is_not_paid_back_as_a_flood(struct kunit *test)
{
	struct sampler s = new_sampler(4000);

	KUNIT_EXPECT_EQ(test, run(&s, 0, 2000), 0);
	expect_near(test, run(&s, 1000000, 300), 1200, 20, 1000000);
}

static void rare_event_is_sampled_every_time(struct kunit *test)
{
	struct sampler s = new_sampler(100000);

	run(&s, 50000, 20);
	KUNIT_EXPECT_EQ(test, run(&s, 50000, 100), 5000);
}

/* One window of a steady event that was on target gives events a second over the frequency. */
static void steady_period_is_the_quotient(struct kunit *test)
{
	static const u64 periods[] = { 1, 7, 1000, 250000 };

	for (unsigned int i = 0; i < ARRAY_SIZE(periods); i++) {
		struct pebs_frequency frequency = { .events = 16 * periods[i], .ns = TICK_NS };

		KUNIT_EXPECT_EQ(test, pebs_frequency_next_period(&frequency, 4000, periods[i]),
				periods[i]);
		KUNIT_EXPECT_EQ(test, frequency.events | frequency.ns, 0);
	}
}

/* At 4000 Hz a tick of 4 ms has 16 samples. Twice that is a burst, and 4 are for a first guess. */
static void window_ends_by_time_or_at_a_burst(struct kunit *test)
{
	static const struct {
		struct pebs_frequency window;
		bool may_end, must_end;
	} rows[] = {
		{ { .ns = 999999, .events = 31999, .past_ns = TICK_NS }, false, false },
		{ { .ns = 1000000, .past_ns = TICK_NS }, true, false },
		{ { .ns = 7999999, .events = 31999, .past_ns = TICK_NS }, true, false },
		{ { .ns = 8000000, .past_ns = TICK_NS }, true, true },
		{ { .ns = 1, .events = 32000, .past_ns = TICK_NS }, true, true },
		{ { .ns = 1, .events = 3999 }, false, false },
		{ { .ns = 1, .events = 4000 }, true, true },
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct pebs_frequency *window = &rows[i].window;

		KUNIT_EXPECT_EQ_MSG(test, pebs_frequency_window_may_end(window, 4000, 1000),
				    rows[i].may_end, "row %u", i);
		KUNIT_EXPECT_EQ_MSG(test, pebs_frequency_window_must_end(window, 4000, 1000),
				    rows[i].must_end, "row %u", i);
	}
}

/* More events in the same time never give a shorter period, as an overflow would. */
static void check_monotonic(struct kunit *test, u64 hertz, u64 ns, u64 period)
{
	u64 last = 1;

	for (unsigned int bits = 0; bits <= 64; bits++) {
		struct pebs_frequency frequency = {};
		u64 next;

		for (unsigned int window = 0; window < 4; window++) {
			frequency.events = bits ? GENMASK_ULL(bits - 1, 0) : 0;
			frequency.ns = ns;
			next = pebs_frequency_next_period(&frequency, hertz, period);
		}
		KUNIT_ASSERT_GE_MSG(test, next, last, "%llu Hz, %llu ns, period %llu, %u bits",
				    hertz, ns, period, bits);
		last = next;
	}
}

static void extreme_values_do_not_overflow(struct kunit *test)
{
	static const u64 values[] = { 1, 4000, NSEC_PER_SEC, 1ULL << 40 };

	for (u64 hertz = 1; hertz; hertz <<= 1)
		KUNIT_EXPECT_GT(test, (s32)pebs_frequency_first_period(hertz), 0);
	for (const u64 *hertz = values; hertz < values + ARRAY_SIZE(values); hertz++) {
		for (unsigned int i = 0; i < ARRAY_SIZE(values); i++) {
			check_monotonic(test, *hertz, 0, values[i]);
			check_monotonic(test, *hertz, TICK_NS, values[i]);
			check_monotonic(test, *hertz, 3600ULL * NSEC_PER_SEC, values[i]);
		}
	}
}

static struct kunit_case frequency_cases[] = {
	KUNIT_CASE_PARAM(first_300_ms_are_within_a_fifth, hertz_gen_params),
	KUNIT_CASE_PARAM(change_of_pace_is_followed, hertz_gen_params),
	KUNIT_CASE(silence_is_not_paid_back_as_a_flood),
	KUNIT_CASE(rare_event_is_sampled_every_time),
	KUNIT_CASE(steady_period_is_the_quotient),
	KUNIT_CASE(window_ends_by_time_or_at_a_burst),
	KUNIT_CASE(extreme_values_do_not_overflow),
	{}
};

PEBS_SUITE(frequency);
