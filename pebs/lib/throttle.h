/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LIMIT_H
#define PEBS_LIMIT_H

#include <linux/minmax.h>
#include <linux/time64.h>
#include <linux/types.h>

/* How far an event may run ahead of each limit. */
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
 * struct pebs_debt - what an event has used; starts zeroed
 * @interrupts: the running time that would pay for its interrupts
 * @time: likewise for the time spent on its samples
 * @burst: likewise for the records that were excused as a burst
 */
struct pebs_debt {
	u64 interrupts;
	u64 time;
	u64 burst;
};

/**
 * struct pebs_expense - one delivery of an event's samples
 * @ns: how long it took
 * @samples: how many there were, at least 1
 * @user_samples: how many of them were from user mode
 * @sharers: how many sampling events share the CPU, at least 1
 * @interrupted: the event caused an interrupt for it
 * @batched: the samples were a batch
 */
struct pebs_expense {
	u64 ns;
	unsigned int samples;
	unsigned int user_samples;
	unsigned int sharers;
	bool interrupted;
	bool batched;
};

struct pebs_limits pebs_limits_from_sysctls(unsigned int max_rate, unsigned int max_percent);
void pebs_debt_charge(struct pebs_debt *debt, const struct pebs_limits *limits,
		      const struct pebs_expense *expense);

/* The event has been on a counter for @ns more. */
static inline void pebs_debt_repay(struct pebs_debt *debt, u64 ns)
{
	debt->interrupts -= min(debt->interrupts, ns);
	debt->time -= min(debt->time, ns);
	debt->burst -= min(debt->burst, ns);
}

static inline bool pebs_debt_is_excessive(const struct pebs_debt *debt)
{
	return debt->interrupts > PEBS_INTERRUPT_ALLOWANCE || debt->time > PEBS_TIME_ALLOWANCE;
}

#endif
