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
 * kernel, so 262,144 of them are excused. That credit returns in 8.6 seconds.
 */
#define BURST_RECORD_NS		32768ULL
#define BURST_ALLOWANCE		(BURST_RECORD_NS * 262144)

/* Left for the host to make progress in when the administrator has set no limit. */
#define UNLIMITED_PERCENT	90

/* Any longer, and the time went to a hypervisor or to firmware. */
#define MAX_DELIVERY_NS		NSEC_PER_MSEC
#define MAX_SAMPLE_NS		(100 * NSEC_PER_USEC)

/**
 * pebs_limits_from_sysctls() - take over the kernel's own limits
 * @max_rate: kernel.perf_event_max_sample_rate
 * @max_percent: kernel.perf_cpu_time_max_percent, for which 0 and 100 mean none
 *
 * Return: the limits.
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

static unsigned int excuse(struct pebs_debt *debt, const struct pebs_limits *limits,
			   const struct pebs_expense *expense)
{
	u64 burst = debt->burst + expense->user_samples * BURST_RECORD_NS;

	if (limits->user_time_is_free)
		return expense->user_samples;
	if (!expense->batched || burst > BURST_ALLOWANCE)
		return 0;
	debt->burst = burst;
	return expense->user_samples;
}

/**
 * pebs_debt_charge() - charge an event for a delivery
 * @debt: the event's
 * @limits: the administrator's
 * @expense: the delivery
 *
 * Each event may interrupt at the full rate, as with the built-in driver. The
 * time is shared out equally, so that a slow event never pays for a fast one.
 */
void pebs_debt_charge(struct pebs_debt *debt, const struct pebs_limits *limits,
		      const struct pebs_expense *expense)
{
	u64 ns = min_t(u64, expense->ns, MAX_DELIVERY_NS + expense->samples * MAX_SAMPLE_NS);
	unsigned int charged = expense->samples - excuse(debt, limits, expense);

	if (expense->interrupted)
		debt->interrupts += limits->interrupt_ns;
	if (charged)
		debt->time += div64_u64(ns * charged * expense->sharers * 100,
					(u64)expense->samples * limits->percent);
}
