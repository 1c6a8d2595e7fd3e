/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LIB_THROTTLE_H
#define PEBS_LIB_THROTTLE_H

#include <linux/minmax.h>
#include <linux/time64.h>
#include <linux/types.h>

/* An event may run this far ahead of each limit. */
#define PEBS_INTERRUPT_ALLOWANCE	(20 * NSEC_PER_MSEC)
#define PEBS_TIME_ALLOWANCE		(100 * NSEC_PER_MSEC)

/**
 * struct pebs_limits - the administrator's limits
 * @interrupt_ns: the mean time between an event's interrupts, at least
 * @percent: the share of a CPU that delivery may take, at most
 * @user_time_is_free: samples from user mode do not count towards @percent
 */
struct pebs_limits {
	u64 interrupt_ns;
	unsigned int percent;
	bool user_time_is_free;
};

/**
 * struct pebs_budget - what an event has used; starts zeroed
 * @interrupts: the running time that would pay for its interrupts
 * @time: likewise for the time spent on its samples
 * @burst: likewise for the records that were exempt as a burst
 */
struct pebs_budget {
	u64 interrupts;
	u64 time;
	u64 burst;
};

/**
 * struct pebs_cost - one delivery of an event's samples
 * @ns: how long it took
 * @samples: how many there were, at least 1
 * @user_samples: how many of them were from user mode
 * @sharers: how many sampling events share the CPU, at least 1
 * @interrupted: the event caused an interrupt for it
 * @batched: the samples were a batch
 */
struct pebs_cost {
	u64 ns;
	unsigned int samples;
	unsigned int user_samples;
	unsigned int sharers;
	bool interrupted;
	bool batched;
};

struct pebs_limits pebs_limits_from_sysctls(unsigned int max_rate, unsigned int max_percent);
void pebs_budget_charge(struct pebs_budget *budget, const struct pebs_limits *limits,
			const struct pebs_cost *cost);

/* The event has been on a counter for @ns more. */
static inline void pebs_budget_refill(struct pebs_budget *budget, u64 ns)
{
	budget->interrupts -= min(budget->interrupts, ns);
	budget->time -= min(budget->time, ns);
	budget->burst -= min(budget->burst, ns);
}

/* Exceeds the budget for about @ns of running time, whatever the limits are. */
static inline void pebs_throttle_force(struct pebs_budget *budget, u64 ns)
{
	budget->interrupts += ns;
}

static inline bool pebs_budget_is_exceeded(const struct pebs_budget *budget)
{
	return budget->interrupts > PEBS_INTERRUPT_ALLOWANCE || budget->time > PEBS_TIME_ALLOWANCE;
}

#endif
