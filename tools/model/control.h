/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a guest steers the PMU model, from user space or from a test module.
 *
 * A request is a CPUID, so it needs no privilege. EAX holds MODEL_LEAF plus the
 * operation, ECX an index and EDX:EBX a value. The answer is in EDX:EBX, and EAX
 * reads MODEL_DONE if the model understood.
 */
#ifndef PMU_MODEL_CONTROL_H
#define PMU_MODEL_CONTROL_H

#include <linux/types.h>

#define MODEL_LEAF		0x4d500000
#define MODEL_DONE		0x21554d50

/* Both follow the virtual clock. Reference cycles run at the TSC's rate. */
#define MODEL_TSC_KHZ		2400000
#define MODEL_CYCLES_KHZ	1000000

/* Fills the reserved fields of records, and those that this CPU lacks. */
#define MODEL_POISON		0xdeadbeefdeadbeefULL

enum model_op {
	MODEL_OP_SET,
	MODEL_OP_GET,
	MODEL_OP_COUNT,
	MODEL_OP_RESET,
	MODEL_OP_PMI,
	MODEL_OP_NMI,
	MODEL_OP_GUEST_MODE,
	MODEL_OP_PEEK,
	MODEL_OP_POKE,
	MODEL_OP_CHECKSUM,
	MODEL_OP_ARMED,
	MODEL_OP_PROFILE_ADDRESS,
	MODEL_OP_PROFILE_COUNT,
	MODEL_NR_OPS
};

/* Knobs hold for all CPUs and start at 0, which is off. They survive a kexec. */
enum model_knob {
	/* Count misuses of the PMU without printing them, so that the run passes. */
	MODEL_QUIET,
	/* Instructions that retire between the cause of a PMI and its delivery. */
	MODEL_SKID,
	/* Lose this many PMIs. Counts down. */
	MODEL_LOSE_PMIS,
	/*
	 * Hold this many PMIs back, each until just after the write that stops its
	 * counter, by the counter's own enable bits or by GLOBAL_CTRL. Counts down.
	 */
	MODEL_HOLD_PMIS,
	/*
	 * Raise one PMI (with the buffer's status bit), or one foreign NMI, this many
	 * instructions into the next drain. A drain starts outside an NMI, on a CPU
	 * with records in its buffer, at a read of PEBS_INDEX or a write of 0 to
	 * GLOBAL_CTRL. Reads 0 once used.
	 */
	MODEL_DRAIN_PMI,
	MODEL_DRAIN_NMI,
	/* While set, no record fits in any buffer. */
	MODEL_FULL,
	/* An enum model_damage for the next record. Reads 0 once used. */
	MODEL_DAMAGE,
	/* Give each group of an architectural record its own fragment, with padding. */
	MODEL_FRAGMENT,
	/* If the end is set, memory events see only linear addresses in [start, end). */
	MODEL_RANGE_START,
	MODEL_RANGE_END,
	/* Take the data source and latencies from model_sweep_*(), not the cache model. */
	MODEL_SWEEP,
	/*
	 * Linear addresses in [start, end) lie in a memory tier: a region from 0 to 7,
	 * remote or not, whose misses take this many cycles (600 if left at 0). Other
	 * memory is local, in region 0.
	 */
	MODEL_TIER_START,
	MODEL_TIER_END,
	MODEL_TIER_REGION,
	MODEL_TIER_REMOTE,
	MODEL_TIER_LATENCY,
	/* Keep the counts of instructions and REP rounds. */
	MODEL_MEASURE,
	/* Count ring-0 instructions by address. */
	MODEL_PROFILE,
	MODEL_NR_KNOBS
};

enum model_damage {
	MODEL_DAMAGE_NONE,
	MODEL_DAMAGE_NO_COUNTER,	/* names no counter */
	MODEL_DAMAGE_IDLE_COUNTER,	/* names only a counter that is off */
	MODEL_DAMAGE_TWO_COUNTERS,	/* also names another: a PEBS one if there is one */
	MODEL_DAMAGE_SIZE_ZERO,
	MODEL_DAMAGE_SIZE_PAST_END,
	MODEL_DAMAGE_RANDOM,		/* every byte, from a fixed seed */
	MODEL_NR_DAMAGES
};

/* Counts are summed over all CPUs. They survive a kexec. */
enum model_count {
	MODEL_RECORDS,		/* written, the damaged ones too */
	MODEL_DROPPED,		/* not written, because the buffer was full */
	MODEL_DAMAGED,
	MODEL_GUEST_RECORDS,	/* written in guest mode; each is a misuse too */
	MODEL_PMIS,		/* delivered, the spurious ones too */
	MODEL_LOST_PMIS,
	MODEL_NMIS,		/* foreign NMIs sent */
	MODEL_RDMSR,		/* of PMU registers only */
	MODEL_WRMSR,
	MODEL_RDPMC,
	MODEL_LVTPC_WRITES,
	MODEL_FAULTS,		/* accesses to PMU registers that raised #GP */
	MODEL_FLAGS,		/* misuses */
	MODEL_ARMED_AT_RESET,	/* CPUs with PEBS armed at a reset, an INIT or a kexec */
	MODEL_KERNEL_INSNS,	/* these four need MODEL_MEASURE; a REP counts once */
	MODEL_USER_INSNS,
	MODEL_KERNEL_REP_ROUNDS,
	MODEL_USER_REP_ROUNDS,
	MODEL_NR_COUNTS
};

/* Under MODEL_SWEEP, any 512 KiB read 8 bytes apart gives each 16-bit word once. */
#define MODEL_SWEEP_STRIDE	8

static inline __u64 model_sweep_word(__u64 address)
{
	return address / MODEL_SWEEP_STRIDE & 0xffff;
}

/* The cache latency; on Sunny Cove, the only one. */
static inline __u64 model_sweep_latency(__u64 address)
{
	return 100 + model_sweep_word(address) % 997;
}

static inline __u64 model_sweep_insn_latency(__u64 address)
{
	return 2000 + model_sweep_word(address) % 499;
}

static inline __u64 model_sweep_retire_latency(__u64 address)
{
	return 3000 + model_sweep_word(address) % 251;
}

/* Returns 0, or -1 for a bad request or a machine that is not the model. */
static inline int model_request(enum model_op op, __u32 index, __u64 *value)
{
	__u32 eax = MODEL_LEAF + op, low = *value, high = *value >> 32;

	__asm__ volatile("cpuid" : "+a"(eax), "+b"(low), "+c"(index), "+d"(high) : : "memory");
	*value = (__u64)high << 32 | low;
	return eax == MODEL_DONE ? 0 : -1;
}

static inline __u64 model_call(enum model_op op, __u32 index, __u64 value)
{
	model_request(op, index, &value);
	return value;
}

static inline int model_present(void)
{
	__u64 value = 0;

	return !model_request(MODEL_OP_GET, MODEL_QUIET, &value);
}

static inline void model_set(enum model_knob knob, __u64 value)
{
	model_call(MODEL_OP_SET, knob, value);
}

static inline __u64 model_get(enum model_knob knob)
{
	return model_call(MODEL_OP_GET, knob, 0);
}

static inline __u64 model_count(enum model_count count)
{
	return model_call(MODEL_OP_COUNT, count, 0);
}

/* Zeroes every count and the profile. Knobs stay. */
static inline void model_reset(void)
{
	model_call(MODEL_OP_RESET, 0, 0);
}

/* Sends the calling CPU a PMI with no status bit, after @delay instructions. */
static inline void model_spurious_pmi(__u64 delay)
{
	model_call(MODEL_OP_PMI, 0, delay);
}

/* Sends the calling CPU an NMI that bypasses LVTPC, after @delay instructions. */
static inline void model_foreign_nmi(__u64 delay)
{
	model_call(MODEL_OP_NMI, 0, delay);
}

/* Marks the calling CPU as running a virtual machine, or no longer. */
static inline void model_guest_mode(int on)
{
	model_call(MODEL_OP_GUEST_MODE, 0, on);
}

/* Reads a PMU register of the calling CPU, uncounted and without side effects. */
static inline __u64 model_peek(__u32 msr)
{
	return model_call(MODEL_OP_PEEK, msr, 0);
}

/* Writes one behind the driver's back, uncounted. Fails where WRMSR would fault. */
static inline int model_poke(__u32 msr, __u64 value)
{
	return model_request(MODEL_OP_POKE, msr, &value);
}

/*
 * A hash of the control registers of all CPUs. It leaves out what moves by itself
 * (counts, status, LBR entries) and what a running NMI watchdog changes
 * (GLOBAL_CTRL); of DS_AREA it takes only whether it is set.
 */
static inline __u64 model_checksum(void)
{
	return model_call(MODEL_OP_CHECKSUM, 0, 0);
}

/* The number of CPUs on which an enabled counter has PEBS armed. */
static inline __u64 model_armed(void)
{
	return model_call(MODEL_OP_ARMED, 0, 0);
}

/* Entry @index of the profile, in no order. Returns its count, or 0 past the last. */
static inline __u64 model_profile_entry(__u32 index, __u64 *address)
{
	*address = model_call(MODEL_OP_PROFILE_ADDRESS, index, 0);
	return model_call(MODEL_OP_PROFILE_COUNT, index, 0);
}

#endif
