/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_KUNIT_SUITE_H
#define PEBS_KUNIT_SUITE_H

#include <kunit/test.h>
#include <linux/prandom.h>

/* Registers the array ID_cases as the suite pebs-ID. */
#define PEBS_SUITE(id)					\
	static struct kunit_suite id##_suite = {	\
		.name = "pebs-" #id,			\
		.test_cases = id##_cases,		\
	};						\
	kunit_test_suite(id##_suite)

/* Each random case has a seed of its own, which a failure prints. */
static inline struct rnd_state seeded(u64 seed)
{
	struct rnd_state random;

	prandom_seed_state(&random, (seed + 1) * 0x9e3779b97f4a7c15);
	return random;
}

static inline u32 random_below(struct rnd_state *random, u32 bound)
{
	return (u64)prandom_u32_state(random) * bound >> 32;
}

static inline u64 random_word(struct rnd_state *random)
{
	u64 high = prandom_u32_state(random);

	return high << 32 | prandom_u32_state(random);
}

#endif
