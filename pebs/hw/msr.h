/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HW_MSR_H
#define PEBS_HW_MSR_H

#include <asm/apic.h>
#include <asm/msr.h>

#include "hw.h"

#define PEBS_MSR_SNOOP_RESPONSE		0x1328

/* From version 6 of the PMU, each counter has a block of four registers. */
#define PEBS_MSR_GENERAL_BLOCKS		0x1900
#define PEBS_MSR_FIXED_BLOCKS		0x1980

enum pebs_block_register {
	PEBS_BLOCK_COUNT,
	PEBS_BLOCK_SELECT,
	PEBS_BLOCK_CFG_B,
	PEBS_BLOCK_CFG_C,
	PEBS_BLOCK_LENGTH
};

#define PEBS_STATUS_ARCH_THRESHOLD	BIT_ULL(54)
#define PEBS_STATUS_LBR_FROZEN		BIT_ULL(58)
#define PEBS_STATUS_DS_THRESHOLD	BIT_ULL(62)
#define PEBS_STATUS_THRESHOLD		(PEBS_STATUS_ARCH_THRESHOLD | PEBS_STATUS_DS_THRESHOLD)

/* The other bits are for Processor Trace and the built-in driver. */
#define PEBS_STATUS_OURS	(PEBS_GENERAL_COUNTERS | PEBS_FIXED_COUNTERS | \
				 PEBS_STATUS_THRESHOLD | PEBS_STATUS_LBR_FROZEN)

/* Paravirtualised guests have no PEBS, so the native accessors are always right. */
static __always_inline u64 pebs_rdmsr(u32 msr)
{
	return __rdmsr(msr);
}

static __always_inline void pebs_wrmsr(u32 msr, u64 value)
{
	native_wrmsr(msr, (u32)value, (u32)(value >> 32));
}

static inline u64 pebs_read_global_control(void)
{
	return pebs_rdmsr(MSR_CORE_PERF_GLOBAL_CTRL);
}

static __always_inline void pebs_write_global_control(u64 counters)
{
	pebs_wrmsr(MSR_CORE_PERF_GLOBAL_CTRL, counters);
}

static __always_inline u64 pebs_read_status(void)
{
	return pebs_rdmsr(MSR_CORE_PERF_GLOBAL_STATUS) & PEBS_STATUS_OURS;
}

static __always_inline void pebs_acknowledge(u64 status)
{
	pebs_wrmsr(MSR_CORE_PERF_GLOBAL_OVF_CTRL, status);
}

/* The APIC masks the entry when it delivers a counter's interrupt. */
static inline bool pebs_pmi_is_masked(void)
{
	return apic->read(APIC_LVTPC) & APIC_LVT_MASKED;
}

/* apic_write() uses a static call that is not exported. */
static inline void pebs_unmask_pmi(void)
{
	apic->write(APIC_LVTPC, APIC_DM_NMI);
}

static inline u32 pebs_block_address(unsigned int counter, enum pebs_block_register offset)
{
	if (counter < PEBS_FIRST_FIXED)
		return PEBS_MSR_GENERAL_BLOCKS + PEBS_BLOCK_LENGTH * counter + offset;
	return PEBS_MSR_FIXED_BLOCKS + PEBS_BLOCK_LENGTH * (counter - PEBS_FIRST_FIXED) + offset;
}

static inline u32 pebs_extra_address(const struct pebs_caps *caps, enum pebs_extra extra)
{
	if (extra <= PEBS_OFFCORE_3)
		return caps->core->events->offcore_msr + extra;
	if (extra >= PEBS_SNOOP_0)
		return PEBS_MSR_SNOOP_RESPONSE + extra - PEBS_SNOOP_0;
	return extra == PEBS_LATENCY ? MSR_PEBS_LD_LAT_THRESHOLD : MSR_PEBS_FRONTEND;
}

#endif
