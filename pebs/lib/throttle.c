// SPDX-License-Identifier: GPL-2.0
/*
 * The rate limit that keeps a tiny period from hanging the host. Pure.
 *
 * The perf core's throttle is out of a module's reach. Ours limits what hurts,
 * interrupts and time, and not samples: a batch may hold any number.
 */
#include <linux/math64.h>

#include "throttle.h"

/*
 * Batched records from user mode slow their own task but cannot starve the
 * kernel, so 262,144 of them are exempt. That credit returns in 8.6 seconds.
 */
#define BURST_RECORD_NS		32768ULL
#define BURST_ALLOWANCE		(BURST_RECORD_NS * 262144)

/* Even if the administrator has set no limit, the host needs some time to make progress. */
#define UNLIMITED_PERCENT	90

/* If a delivery seems to take longer than this, the time went to a hypervisor or to firmware. */
#define MAX_DELIVERY_NS		NSEC_PER_MSEC
#define MAX_SAMPLE_NS		(100 * NSEC_PER_USEC)

/*
 * The arguments are kernel.perf_event_max_sample_rate and
 * kernel.perf_cpu_time_max_percent, for which 0 and 100 mean no limit.
 */
struct pebs_limits pebs_limits_from_sysctls(unsigned int max_rate, unsigned int max_percent)
{
	bool unlimited = !max_percent || max_percent >= 100;

	return (struct pebs_limits) {
		.interrupt_ns = NSEC_PER_SEC / (max_rate ?: 1),
		.percent = unlimited ? UNLIMITED_PERCENT : max_percent,
		.user_time_is_free = unlimited,
	};
}

static unsigned int exempt_samples(struct pebs_budget *budget, const struct pebs_limits *limits,
				   const struct pebs_cost *cost)
{
	u64 burst = budget->burst + cost->user_samples * BURST_RECORD_NS;

	if (limits->user_time_is_free)
		return cost->user_samples;
	if (!cost->batched || burst > BURST_ALLOWANCE)
		return 0;
	budget->burst = burst;
	return cost->user_samples;
}

/*
 * Each event may interrupt at the full rate, as with the built-in driver. The
 * time is shared out equally, so that a slow event never pays for a fast one.
 */
void pebs_budget_charge(struct pebs_budget *budget, const struct pebs_limits *limits,
			const struct pebs_cost *cost)
{
	u64 ns = min_t(u64, cost->ns, MAX_DELIVERY_NS + cost->samples * MAX_SAMPLE_NS);
	unsigned int charged = cost->samples - exempt_samples(budget, limits, cost);

	if (cost->interrupted)
		budget->interrupts += limits->interrupt_ns;
	if (charged)
		budget->time += div64_u64(ns * charged * cost->sharers * 100,
					(u64)cost->samples * limits->percent);
}
