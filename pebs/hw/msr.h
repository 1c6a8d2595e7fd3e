/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HW_MSR_H
#define PEBS_HW_MSR_H

#include <linux/math64.h>
#include <asm/apic.h>
#include <asm/msr.h>

#include "hw.h"

#define PEBS_STATUS_ARCH_THRESHOLD	BIT_ULL(54)
#define PEBS_STATUS_LBR_FROZEN		BIT_ULL(58)
#define PEBS_STATUS_DS_THRESHOLD	BIT_ULL(62)
#define PEBS_STATUS_THRESHOLD		(PEBS_STATUS_ARCH_THRESHOLD | PEBS_STATUS_DS_THRESHOLD)

/* The other bits are for Processor Trace and the built-in driver. */
#define PEBS_STATUS_OURS	(PEBS_GENERAL_COUNTERS | PEBS_FIXED_COUNTERS | \
				 PEBS_STATUS_THRESHOLD | PEBS_STATUS_LBR_FROZEN)

#define PEBS_TSC_SHIFT		28

extern u32 pebs_tsc_multiplier;

/* Paravirtualised guests have no PEBS, so the native accessors are always right. */
static __always_inline u64 pebs_rdmsr(u32 msr)
{
	return __rdmsr(msr);
}

static __always_inline void pebs_wrmsr(u32 msr, u64 value)
{
	native_wrmsr(msr, (u32)value, (u32)(value >> 32));
}

static __always_inline u64 pebs_tsc_to_ns(u64 ticks)
{
	return mul_u64_u32_shr(ticks, pebs_tsc_multiplier, PEBS_TSC_SHIFT);
}

/* Nanoseconds, for differences on one CPU. */
static __always_inline u64 pebs_now(void)
{
	return pebs_tsc_to_ns(rdtsc());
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

static __always_inline void pebs_set_control(struct pebs_hw *hw, unsigned int id, u64 value)
{
	struct pebs_control *control = &hw->controls[id];

	if (control->value != value) {
		control->value = value;
		pebs_wrmsr(control->msr, value);
	}
}

static __always_inline s64 pebs_read_counter(const struct pebs_caps *caps, unsigned int counter)
{
	int index = counter < PEBS_FIRST_FIXED ? counter : BIT(30) + counter - PEBS_FIRST_FIXED;

	return sign_extend64(native_read_pmc(index), caps->width - 1);
}

static inline u64 pebs_counter_bits(const struct pebs_caps *caps, s64 value)
{
	return value & (BIT_ULL(caps->width) - 1);
}

/*
 * Stops all counters at one instant, until the section closes, so that a group's
 * members cover the same stretch. Nothing may rely on it: see pebs_disable_counters().
 */
static __always_inline void pebs_halt(struct pebs_hw *hw)
{
	if (!hw->halted) {
		WRITE_ONCE(hw->halted, true);
		pebs_write_global_control(0);
	}
}

void pebs_registers_init(void);
const char *pebs_read_caps(struct pebs_caps *caps);
void pebs_write_counter(const struct pebs_caps *caps, unsigned int counter, s64 value);
u32 pebs_cfg_c_address(unsigned int counter);
void pebs_save_control(struct pebs_hw *hw, unsigned int id, u32 msr, u64 value);
void pebs_save_counters(struct pebs_hw *hw);
void pebs_restore_registers(struct pebs_hw *hw);
bool pebs_enables_changed(const struct pebs_hw *hw);
bool pebs_controls_changed(const struct pebs_hw *hw);
void pebs_rewrite_controls(const struct pebs_hw *hw);
void pebs_enable_counters(struct pebs_hw *hw, u64 counters);
void pebs_disable_counters(struct pebs_hw *hw, u64 counters);
void pebs_freeze_recording(struct pebs_hw *hw);
void pebs_thaw_recording(struct pebs_hw *hw);

#endif
