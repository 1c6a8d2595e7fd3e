/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of a PMU, a CPU and an event.
 *
 * A CPU's state, and that of the events on it, is changed only by that CPU, with
 * interrupts off, between pebs_enter() and pebs_leave(). An NMI that finds such
 * a section open touches nothing and leaves a note for pebs_leave(). So the
 * sample path needs no lock.
 */
#ifndef PEBS_STATE_H
#define PEBS_STATE_H

#include <linux/atomic.h>
#include <linux/cpumask.h>
#include <linux/hrtimer.h>
#include <linux/perf_event.h>

#include "lib/assign.h"
#include "lib/bits.h"
#include "lib/caps.h"
#include "compat.h"
#include "lib/encode.h"
#include "lib/frequency.h"
#include "hw/hw.h"
#include "lib/throttle.h"
#include "lib/parse.h"

/**
 * struct pebs_pmu - one type of core, as perf sees it
 * @pmu: what perf knows
 * @caps: what the cores can do
 * @buffer: their kind of buffer
 * @cpus: those that we have seen online
 * @counters: those of @caps that the built-in driver leaves running
 * @no_buffer: page-table isolation leaves us no buffer to record into
 * @nr_events: how many events are open
 */
struct pebs_pmu {
	struct pmu pmu;
	struct pebs_caps caps;
	const struct pebs_buffer_ops *buffer;
	struct cpumask cpus;
	u64 counters;
	bool no_buffer;
	atomic_t nr_events;
};

enum pebs_mode {
	PEBS_COUNTING,		/* never reaches zero; a throttled event too */
	PEBS_INTERRUPTING,	/* interrupts at zero */
	PEBS_RECORDING,		/* writes a record at zero */
};

struct pebs_event_count {
	enum pebs_mode mode;
	s64 value;
	s64 uncounted;
	bool zeroed;
};

struct pebs_event_per {
	u64 length;
	u64 current_length;
	s64 left;
	u64 reload;
	u64 hertz;
	struct pebs_frequency frequency;
};

struct pebs_event_throttle {
	struct pebs_budget budget;
	u64 since;
	bool throttled;
};

struct pebs_event_batch {
	unsigned int records;
	unsigned int counted_records;
	unsigned int kernel_records;
};

struct pebs_event_out {
	struct perf_sample_data sample;
	bool plain;
	u64 fields;
	u64 anchor_ns;
	u64 anchor_tsc;
	u64 max_age;
};

struct pebs_event {
	struct pebs_event_out out;
	struct pebs_event_count count;
	struct pebs_event_per per;
	struct pebs_event_throttle throttle;
	struct pebs_event_batch batch;
	struct perf_event *event;
	struct pebs_config config;
	unsigned int counter;
	bool batched;
};

/* The first four are what can become of a good record, the best first. */
enum pebs_stat {
	PEBS_DELIVERED,
	PEBS_DROPPED_FILTERED,
	PEBS_DROPPED_STOPPED,
	PEBS_DROPPED_UNOWNED,
	PEBS_DROPPED_DAMAGED,
	PEBS_RECORDS,
	PEBS_DROPPED_FULL,
	PEBS_MISSED_THROTTLED,
	PEBS_MISSED_LATE,
	PEBS_INTERRUPTS,
	PEBS_THROTTLES,
	PEBS_DRAINS,
	PEBS_SEARCHES,
	PEBS_REPAIRS,
	PEBS_NR_STATS
};

#define PEBS_SOURCE_CACHE_BITS	7

/**
 * struct pebs_cached_source - a data source that has been decoded before
 * @key: the word and the kind of access; 0 while the entry is empty
 * @value: the result
 */
struct pebs_cached_source {
	u32 key;
	u64 value;
};

struct pebs_cpu_section {
	unsigned int busy;
	atomic64_t deferred;
};

struct pebs_cpu_nmi {
	bool in_nmi;
	bool late_pmi;
	u64 status;
};

struct pebs_cpu_hold {
	bool owned;
	u64 usable;
	struct perf_event *placeholder;
};

struct pebs_cpu_load {
	u64 loaded;
	u64 interrupting;
	u64 host_only;
	u64 guest_only;
	bool in_guest;
};

struct pebs_cpu_drain {
	u64 drained;
	u64 delivered_at;
	bool batching;
};

struct pebs_cpu_slots {
	u64 started;
	unsigned int aux_users;
	const struct perf_event *exclusive;
	struct pebs_event *events[PEBS_MAX_COUNTERS];
	struct pebs_schedule schedule;
	struct pebs_event helper;
};

struct pebs_cpu_timer {
	bool running;
	u64 due;
	u64 punctual;
	unsigned int late_interrupts;
	u64 audited;
	struct hrtimer hrtimer;
};

struct pebs_cpu_out {
	bool delivering;
	struct pebs_cached_source sources[1 << PEBS_SOURCE_CACHE_BITS];
	struct pt_regs bare_regs[2];
	struct x86_perf_regs exact_regs;
	struct pt_regs live_regs;
	u64 chain[3];
	u64 branch_stack[2 + 3 * PEBS_MAX_BRANCHES];
	struct pebs_record_branch branches[PEBS_MAX_BRANCHES];
};

struct pebs_cpu {
	struct pebs_hw hw;
	struct pebs_cpu_section section;
	struct pebs_cpu_nmi nmi;
	struct pebs_cpu_hold hold;
	struct pebs_cpu_load load;
	struct pebs_cpu_drain drain;
	struct pebs_cpu_slots slots;
	struct pebs_cpu_timer timer;
	struct pebs_cpu_out out;
	struct pebs_pmu *pmu;
	u64 stale;
	struct task_struct *lbr_task;
	u64 stats[PEBS_NR_STATS];
};

extern struct pebs_cpu __percpu *pebs_cpus;

static __always_inline struct pebs_cpu *pebs_this_cpu(void)
{
	return this_cpu_ptr(pebs_cpus);
}

static inline struct pebs_pmu *to_pebs_pmu(struct pmu *pmu)
{
	return container_of(pmu, struct pebs_pmu, pmu);
}

/* Takes the lowest counter out of @counters, and returns the event on it. */
static __always_inline struct pebs_event *pebs_pop_event(struct pebs_cpu *cpu, u64 *counters)
{
	return cpu->slots.events[pebs_pop_bit(counters)];
}

/* The event that user space has open: an inherited one reports through it. */
static inline struct perf_event *pebs_primary(struct perf_event *event)
{
	return event->parent ?: event;
}

#endif
