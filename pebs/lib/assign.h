/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LIB_ASSIGN_H
#define PEBS_LIB_ASSIGN_H

#include <linux/bits.h>
#include <linux/types.h>

/* Counters are numbered by their bit in GLOBAL_CTRL: general from 0, fixed from 32. */
#define PEBS_MAX_GENERAL	16
#define PEBS_FIRST_FIXED	32
#define PEBS_MAX_COUNTERS	40
#define PEBS_GENERAL_COUNTERS	GENMASK_ULL(PEBS_MAX_GENERAL - 1, 0)
#define PEBS_FIXED_COUNTERS	GENMASK_ULL(PEBS_MAX_COUNTERS - 1, PEBS_FIRST_FIXED)
#define PEBS_FIXED(n)		BIT_ULL(PEBS_FIRST_FIXED + (n))

/* These registers hold an event's config1. Each logical CPU has one set. */
enum pebs_extra {
	PEBS_OFFCORE_0,
	PEBS_OFFCORE_1,
	PEBS_OFFCORE_2,
	PEBS_OFFCORE_3,
	PEBS_LATENCY,
	PEBS_FRONTEND,
	PEBS_SNOOP_0,
	PEBS_SNOOP_1,
	PEBS_MAX_EXTRAS
};

/**
 * struct pebs_needs - what an event needs in order to run
 * @counters: one of these counters
 * @extras: unless 0, one of these extra registers. Events whose masks overlap
 *	and whose values are equal have equal masks.
 * @value: what that register must hold
 * @branch_control: unless 0, the CPU's one branch filter, set to this
 */
struct pebs_needs {
	u64 counters;
	u64 extras;
	u64 value;
	u64 branch_control;
};

/**
 * struct pebs_schedule - the events that are placed on one CPU; empty when zeroed
 * @used: the counters taken
 * @saturated: counters that a search has found no way out of, until one is given up
 * @extras_used: the extra registers taken
 * @branch_control: the branch filter, or 0
 * @branch_users: how many events share it
 * @counters: by counter, where its event could also go
 * @extras: by extra register, where its value could also go
 * @values: by extra register, its value
 * @users: by extra register, how many events share it
 */
struct pebs_schedule {
	u64 used;
	u64 saturated;
	u64 extras_used;
	u64 branch_control;
	unsigned int branch_users;
	u64 counters[PEBS_MAX_COUNTERS];
	u64 extras[PEBS_MAX_EXTRAS];
	u64 values[PEBS_MAX_EXTRAS];
	u8 users[PEBS_MAX_EXTRAS];
};

/**
 * struct pebs_placement - how room was made for an event
 * @length: the number of counters in @path; 1 if nothing moved
 * @extras_moved: a value went to another extra register
 * @path: the new event has the first counter, whose holder has moved to the
 *	second, and so on. The last one was free.
 */
struct pebs_placement {
	unsigned int length;
	bool extras_moved;
	u8 path[PEBS_MAX_COUNTERS];
};

bool pebs_assign(struct pebs_schedule *schedule, const struct pebs_needs *needs,
		 unsigned int preferred, struct pebs_placement *placement);
void pebs_unassign(struct pebs_schedule *schedule, const struct pebs_needs *needs,
		   unsigned int counter);
int pebs_assigned_extra(const struct pebs_schedule *schedule, const struct pebs_needs *needs);

/* Returns whether a search has already found that none of @counters can be freed. */
static inline bool pebs_is_saturated(const struct pebs_schedule *schedule, u64 counters)
{
	return !(counters & ~schedule->saturated);
}

#endif
