// SPDX-License-Identifier: GPL-2.0
/*
 * The counters' registers: where they are, and how they are taken over, written
 * and given back. All of it runs on the CPU concerned, with interrupts off.
 */
#include <asm/processor.h>
#include <asm/tsc.h>

#include "msr.h"

/* From version 6, each counter has a block of four registers. */
#define MSR_GENERAL_BLOCKS	0x1900
#define MSR_FIXED_BLOCKS	0x1980
enum { BLOCK_COUNT, BLOCK_SELECT, BLOCK_CFG_B, BLOCK_CFG_C, BLOCK_SIZE_IN_MSRS };

#define MSR_SNOOP_RESPONSE	0x1328

/* A fixed counter's field of MSR_CORE_PERF_FIXED_CTR_CTRL. */
#define FIXED_KERNEL		BIT_ULL(0)
#define FIXED_USER		BIT_ULL(1)
#define FIXED_INTERRUPT		BIT_ULL(3)
#define FIXED_ADAPTIVE		BIT_ULL(32)
#define FIXED_FIELD_WIDTH	4

u32 pebs_tsc_multiplier __read_mostly;

/**
 * pebs_registers_init() - learn the rate of the time-stamp counter
 */
void __init pebs_registers_init(void)
{
	pebs_tsc_multiplier = div_u64((u64)NSEC_PER_MSEC << PEBS_TSC_SHIFT, tsc_khz ?: 1);
}

static struct pebs_leaf read_leaf(unsigned int number, unsigned int subleaf)
{
	struct pebs_leaf leaf = {};

	if (number <= cpuid_eax(0))
		cpuid_count(number, subleaf, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
	return leaf;
}

/* Leaves @value alone if the register does not exist. */
static bool try_rdmsr(u32 msr, u64 *value)
{
	u32 low, high;

	if (rdmsr_safe(msr, &low, &high))
		return false;
	*value = (u64)high << 32 | low;
	return true;
}

static u32 extra_address(const struct pebs_caps *caps, enum pebs_extra extra)
{
	if (extra <= PEBS_OFFCORE_3)
		return caps->core->events->offcore_msr + extra;
	if (extra >= PEBS_SNOOP_0)
		return MSR_SNOOP_RESPONSE + extra - PEBS_SNOOP_0;
	return extra == PEBS_LATENCY ? MSR_PEBS_LD_LAT_THRESHOLD : MSR_PEBS_FRONTEND;
}

/**
 * pebs_read_caps() - find out what this CPU offers
 * @caps: receives the result
 *
 * Return: NULL, or in one line what the CPU lacks.
 */
const char *pebs_read_caps(struct pebs_caps *caps)
{
	struct pebs_cpuid cpuid = {
		.intel = boot_cpu_data.x86_vendor == X86_VENDOR_INTEL,
		.family = boot_cpu_data.x86,
		.model = boot_cpu_data.x86_model,
		.features = read_leaf(0x1, 0),
		.extended = { read_leaf(0x7, 0), read_leaf(0x7, 1) },
		.perfmon = read_leaf(0xa, 0),
		.core_type = read_leaf(0x1a, 0),
		.lbr = read_leaf(0x1c, 0),
	};
	const char *lack;
	u64 extras, unused;
	unsigned int i;

	for (i = 0; i < PEBS_NR_SUBLEAVES; i++)
		cpuid.perfmon_ext[i] = read_leaf(0x23, i);
	if (boot_cpu_has(X86_FEATURE_PDCM))
		try_rdmsr(MSR_IA32_PERF_CAPABILITIES, &cpuid.capabilities);
	try_rdmsr(MSR_IA32_MISC_ENABLE, &cpuid.misc_enable);
	cpuid.legacy_lbr = try_rdmsr(MSR_LBR_TOS, &unused);

	lack = pebs_identify(&cpuid, caps);
	/* CPUID does not list the extra registers, and hypervisors leave them out. */
	for (extras = caps->extras; extras && !lack;) {
		i = pebs_pop_bit(&extras);
		if (!try_rdmsr(extra_address(caps, i), &unused))
			caps->extras &= ~BIT_ULL(i);
	}
	return lack;
}

static u32 block_address(unsigned int counter)
{
	if (counter < PEBS_FIRST_FIXED)
		return MSR_GENERAL_BLOCKS + BLOCK_SIZE_IN_MSRS * counter;
	return MSR_FIXED_BLOCKS + BLOCK_SIZE_IN_MSRS * (counter - PEBS_FIRST_FIXED);
}

static u32 select_address(const struct pebs_caps *caps, unsigned int counter)
{
	return caps->version >= 6 ? block_address(counter) + BLOCK_SELECT :
				    MSR_ARCH_PERFMON_EVENTSEL0 + counter;
}

/**
 * pebs_cfg_c_address() - the register that arms architectural PEBS on a counter
 * @counter: the counter
 *
 * Return: its address.
 */
u32 pebs_cfg_c_address(unsigned int counter)
{
	return block_address(counter) + BLOCK_CFG_C;
}

/**
 * pebs_write_counter() - set a counter
 * @caps: this CPU's
 * @counter: one that is not running
 * @value: minus the number of events until it overflows
 */
void pebs_write_counter(const struct pebs_caps *caps, unsigned int counter, s64 value)
{
	u32 msr;

	if (caps->version >= 6)
		msr = block_address(counter) + BLOCK_COUNT;
	else if (counter < PEBS_FIRST_FIXED)
		msr = MSR_IA32_PMC0 + counter;
	else
		msr = MSR_CORE_PERF_FIXED_CTR0 + counter - PEBS_FIRST_FIXED;
	pebs_wrmsr(msr, pebs_counter_bits(caps, value));
}

/**
 * pebs_save_control() - take a control register over
 * @hw: this CPU
 * @id: the &enum pebs_control_id to know it by
 * @msr: its address
 * @value: what it should hold now
 */
void pebs_save_control(struct pebs_hw *hw, unsigned int id, u32 msr, u64 value)
{
	u64 found = pebs_rdmsr(msr);

	hw->controls[id] = (struct pebs_control) { .value = found, .found = found, .msr = msr };
	pebs_set_control(hw, id, value);
}

/**
 * pebs_save_counters() - take over the registers that control the counters
 * @hw: this CPU, on which the built-in driver has nothing running
 */
void pebs_save_counters(struct pebs_hw *hw)
{
	const struct pebs_caps *caps = hw->caps;
	unsigned int i;
	u64 mask;

	for (mask = caps->counters & PEBS_GENERAL_COUNTERS; mask;) {
		i = pebs_pop_bit(&mask);
		pebs_save_control(hw, PEBS_CONTROL_SELECT + i, select_address(caps, i), 0);
	}
	pebs_save_control(hw, PEBS_CONTROL_FIXED, MSR_CORE_PERF_FIXED_CTR_CTRL, 0);

	/* The built-in driver leaves a stopped event's automatic reload set up. */
	for (mask = caps->reloadable; mask;) {
		i = pebs_pop_bit(&mask);
		pebs_save_control(hw, PEBS_CONTROL_CFG_B + i, block_address(i) + BLOCK_CFG_B, 0);
	}
	for (mask = caps->extras; mask;) {
		i = pebs_pop_bit(&mask);
		pebs_save_control(hw, PEBS_CONTROL_EXTRA + i, extra_address(caps, i), 0);
	}
}

/**
 * pebs_restore_registers() - put back all that was claimed
 * @hw: this CPU, with nothing loaded
 *
 * The counts are zeroed, since tasks that may use RDPMC could read them.
 */
void pebs_restore_registers(struct pebs_hw *hw)
{
	const struct pebs_caps *caps = hw->caps;
	u64 counters = caps->counters;
	unsigned int id;

	while (counters)
		pebs_write_counter(caps, pebs_pop_bit(&counters), 0);
	for (id = 0; id < PEBS_NR_CONTROLS; id++) {
		struct pebs_control *control = &hw->controls[id];

		if (control->msr && pebs_rdmsr(control->msr) != control->found)
			pebs_wrmsr(control->msr, control->found);
		*control = (struct pebs_control) {};
	}
}

static bool has_changed(const struct pebs_control *control)
{
	return control->msr && pebs_rdmsr(control->msr) != control->value;
}

/**
 * pebs_enables_changed() - read back what keeps the enabled counters running
 * @hw: this CPU, in an interrupt
 *
 * Return: true if someone else has written any of it.
 */
bool pebs_enables_changed(const struct pebs_hw *hw)
{
	u64 general = hw->enabled & PEBS_GENERAL_COUNTERS;

	while (general) {
		if (has_changed(&hw->controls[PEBS_CONTROL_SELECT + pebs_pop_bit(&general)]))
			return true;
	}
	if ((hw->enabled & PEBS_FIXED_COUNTERS) && has_changed(&hw->controls[PEBS_CONTROL_FIXED]))
		return true;
	return !hw->halted && (hw->enabled & ~pebs_rdmsr(MSR_CORE_PERF_GLOBAL_CTRL));
}

/**
 * pebs_controls_changed() - read the control registers back
 * @hw: this CPU
 *
 * Return: true if someone else has written one.
 */
bool pebs_controls_changed(const struct pebs_hw *hw)
{
	unsigned int id;

	for (id = 0; id < PEBS_NR_CONTROLS; id++) {
		if (has_changed(&hw->controls[id]))
			return true;
	}
	return false;
}

/**
 * pebs_rewrite_controls() - undo someone else's writes
 * @hw: this CPU, with nothing loaded
 */
void pebs_rewrite_controls(const struct pebs_hw *hw)
{
	const struct pebs_control *control;

	for (control = hw->controls; control < hw->controls + PEBS_NR_CONTROLS; control++) {
		if (has_changed(control))
			pebs_wrmsr(control->msr, control->value);
	}
}

static u64 fixed_field(u64 select)
{
	return (select & PEBS_SELECT_KERNEL ? FIXED_KERNEL : 0) |
	       (select & PEBS_SELECT_USER ? FIXED_USER : 0) |
	       (select & PEBS_SELECT_INTERRUPT ? FIXED_INTERRUPT : 0) |
	       (select & PEBS_SELECT_ADAPTIVE ? FIXED_ADAPTIVE : 0);
}

static void write_fixed_control(struct pebs_hw *hw)
{
	u64 counters = hw->enabled & PEBS_FIXED_COUNTERS, control = 0;

	while (counters) {
		unsigned int counter = pebs_pop_bit(&counters);

		control |= fixed_field(hw->select[counter]) <<
			   FIXED_FIELD_WIDTH * (counter - PEBS_FIRST_FIXED);
	}
	pebs_set_control(hw, PEBS_CONTROL_FIXED, control);
}

static __always_inline void write_selects(struct pebs_hw *hw, u64 counters, u64 enable)
{
	u64 general = counters & PEBS_GENERAL_COUNTERS;

	while (general) {
		unsigned int counter = pebs_pop_bit(&general);

		pebs_set_control(hw, PEBS_CONTROL_SELECT + counter,
				 hw->select[counter] | enable);
	}
	if (counters & PEBS_FIXED_COUNTERS)
		write_fixed_control(hw);
}

/**
 * pebs_enable_counters() - set counters' own enable bits
 * @hw: this CPU
 * @counters: loaded ones
 */
void pebs_enable_counters(struct pebs_hw *hw, u64 counters)
{
	hw->enabled |= counters;
	write_selects(hw, counters, PEBS_SELECT_ENABLE);
}

/**
 * pebs_disable_counters() - clear counters' own enable bits
 * @hw: this CPU
 * @counters: enabled ones
 *
 * Only this stops a counter for sure: the built-in driver sets all of
 * GLOBAL_CTRL at every NMI, and whenever perf schedules its waiting events.
 */
void pebs_disable_counters(struct pebs_hw *hw, u64 counters)
{
	hw->enabled &= ~counters;
	write_selects(hw, counters, 0);
}

/**
 * pebs_freeze_recording() - keep records from being written during this NMI
 * @hw: this CPU, interrupted in an open section
 *
 * The interrupted code may be halfway through a write, so this goes by what the
 * registers hold, and pebs_thaw_recording() puts exactly that back.
 */
void pebs_freeze_recording(struct pebs_hw *hw)
{
	u64 recording = READ_ONCE(hw->recording), general = recording & PEBS_GENERAL_COUNTERS;

	hw->frozen = recording & PEBS_FIXED_COUNTERS;
	if (hw->frozen) {
		hw->frozen_fixed = pebs_rdmsr(MSR_CORE_PERF_FIXED_CTR_CTRL);
		pebs_wrmsr(MSR_CORE_PERF_FIXED_CTR_CTRL, 0);
	}
	while (general) {
		unsigned int counter = pebs_pop_bit(&general);
		u32 msr = hw->controls[PEBS_CONTROL_SELECT + counter].msr;
		u64 select = pebs_rdmsr(msr);

		if (select & PEBS_SELECT_ENABLE) {
			pebs_wrmsr(msr, select & ~PEBS_SELECT_ENABLE);
			hw->frozen |= BIT_ULL(counter);
		}
	}
}

/**
 * pebs_thaw_recording() - undo pebs_freeze_recording()
 * @hw: this CPU, in the same NMI
 */
void pebs_thaw_recording(struct pebs_hw *hw)
{
	u64 general = hw->frozen & PEBS_GENERAL_COUNTERS;

	if (hw->frozen & PEBS_FIXED_COUNTERS)
		pebs_wrmsr(MSR_CORE_PERF_FIXED_CTR_CTRL, hw->frozen_fixed);
	while (general) {
		u32 msr = hw->controls[PEBS_CONTROL_SELECT + pebs_pop_bit(&general)].msr;

		pebs_wrmsr(msr, pebs_rdmsr(msr) | PEBS_SELECT_ENABLE);
	}
	hw->frozen = 0;
}
