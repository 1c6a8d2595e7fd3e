/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HW_TSC_H
#define PEBS_HW_TSC_H

#include <linux/math64.h>
#include <asm/tsc.h>

#define PEBS_TSC_SHIFT	28

extern u32 pebs_tsc_multiplier;

static __always_inline u64 pebs_tsc_to_ns(u64 ticks)
{
	return mul_u64_u32_shr(ticks, pebs_tsc_multiplier, PEBS_TSC_SHIFT);
}

/* Returns nanoseconds, which are good only for differences on one CPU. */
static __always_inline u64 pebs_now(void)
{
	return pebs_tsc_to_ns(rdtsc());
}

#endif
