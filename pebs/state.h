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

#include "assign.h"
#include "bits.h"
#include "caps.h"
#include "compat.h"
#include "encode.h"
#include "frequency.h"
#include "limit.h"
#include "record.h"

struct pebs_buffer_ops;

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

/**
 * struct pebs_event - our side of a perf event
 * @sample: kept between records, so that only what varies is written
 * @event: perf's side; NULL for the helper of mem-loads
 * @config: what it asks of the hardware
 * @counter: the counter that it has, or had last
 * @mode: how that counter was loaded
 * @select: its event select on that counter, without the enable bit
 * @value: the counter's signed value when last read or written
 * @uncounted: events not yet in the count. Negative while a reload has been
 *	seen but its record has not.
 * @zeroed: the counter was found zeroed, so the last reading is a lower bound
 * @period: between samples; 0 if it does not sample
 * @this_period: the length of the period under way
 * @left: the events until that ends
 * @reload: the period that the hardware reloads by itself, or 0
 * @hertz: the frequency asked for, or 0
 * @frequency: the rate seen
 * @debt: what it has used of the rate limit
 * @since: when its running time was last added up
 * @throttled: it is over the limit, and only counts
 * @batched: its records may wait in the buffer
 * @plain: its samples need nothing but PEBS_PLAIN_FIELDS
 * @fields: the sample fields that we always supply
 * @records: its records in the current drain
 * @counted_records: those of them whose periods are in the count
 * @kernel_records: those of them from kernel mode
 * @anchor_ns: its clock at the current or the last drain
 * @anchor_tsc: the time-stamp counter at that moment
 * @max_age: the time from the anchor before that one
 */
struct pebs_event {
	struct perf_sample_data sample;
	struct perf_event *event;
	struct pebs_config config;
	unsigned int counter;
	enum pebs_mode mode;
	u64 select;

	s64 value;
	s64 uncounted;
	bool zeroed;
	u64 period;
	u64 this_period;
	s64 left;
	u64 reload;

	u64 hertz;
	struct pebs_frequency frequency;
	struct pebs_debt debt;
	u64 since;
	bool throttled;

	bool batched;
	bool plain;
	u64 fields;
	unsigned int records;
	unsigned int counted_records;
	unsigned int kernel_records;
	u64 anchor_ns;
	u64 anchor_tsc;
	u64 max_age;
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

/* Control registers, in the order in which they are restored. */
enum pebs_control_id {
	PEBS_CONTROL_SELECT,
	PEBS_CONTROL_FIXED = PEBS_CONTROL_SELECT + PEBS_MAX_GENERAL,
	PEBS_CONTROL_CFG_B,
	PEBS_CONTROL_CFG_C = PEBS_CONTROL_CFG_B + PEBS_MAX_COUNTERS,
	PEBS_CONTROL_EXTRA = PEBS_CONTROL_CFG_C + PEBS_MAX_COUNTERS,
	PEBS_CONTROL_DS_ENABLE = PEBS_CONTROL_EXTRA + PEBS_MAX_EXTRAS,
	PEBS_CONTROL_DS_GROUPS,
	PEBS_CONTROL_BUFFER,
	PEBS_CONTROL_LBR_FILTER,
	PEBS_CONTROL_LBR_DEPTH,
	PEBS_NR_CONTROLS
};

/**
 * struct pebs_control - a control register that we have taken over
 * @value: what we last wrote
 * @found: what it held before, which the built-in driver may have cached
 * @msr: its address; 0 if it is not ours
 */
struct pebs_control {
	u64 value;
	u64 found;
	u32 msr;
};

/**
 * struct pebs_buffer - where a CPU writes its records
 * @base: its start; NULL if there is none
 * @size: in bytes
 * @threshold: how full it gets before an interrupt
 * @groups: the PEBS_GROUP_* of every record in it
 * @record_size: the size of such a record in one piece
 * @armed: the counters that can write to it
 * @full: the last drain found no room left
 * @layout: of the last record
 * @area: the DS area
 * @found: the index register, or the DS area's four PEBS fields, as they were
 * @own_pages: the buffer, if we allocated it
 * @own_area: the DS area, if we allocated it
 */
struct pebs_buffer {
	void *base;
	size_t size;
	size_t threshold;
	unsigned int groups;
	size_t record_size;
	u64 armed;
	bool full;
	struct pebs_layout layout;
	struct pebs_ds_area *area;
	u64 found[4];
	struct page *own_pages;
	struct page *own_area;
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

/**
 * struct pebs_cpu - one CPU's counters. Masks are of counters.
 * @pmu: its type of core; NULL if we have not seen it or cannot use it
 * @busy: how many sections are open
 * @halted: GLOBAL_CTRL is meant to be 0
 * @owned: the registers are ours
 * @in_nmi: the first NMI handler has left work for the last
 * @late_pmi: an interrupt may still come although the registers were given back
 * @delivering: the core is writing one of our samples, and may read its group
 * @in_guest: between KVM's entry and exit
 * @timer_running: @timer will fire
 * @usable: what may run; 0 unless we hold this CPU
 * @started: what perf wants to run
 * @loaded: what holds its event's value
 * @stale: what must be loaded afresh
 * @enabled: what has its own enable bit set
 * @interrupting: what is loaded as PEBS_INTERRUPTING
 * @recording: what is loaded as PEBS_RECORDING
 * @host_only: what is loaded and must stop in guest mode
 * @guest_only: what is loaded and runs only there
 * @frozen: what the current NMI has stopped for its own duration
 * @frozen_fixed: the fixed counters' control register before that
 * @status: the overflow bits that the current NMI is serving
 * @deferred: those that NMIs have acknowledged during an open section
 * @global_control: GLOBAL_CTRL as the built-in driver sets it
 * @lbr_control: the branch filter in force, or 0
 * @lbr_task: the task that the scheduler chose last, which the branch records belong to
 * @debug_control: DEBUGCTL's branch bits as they were
 * @drained: when the buffer was last drained
 * @delivered_at: when it last had records
 * @timer_due: when @timer fires
 * @timer_punctual: when it last fired on time, or was set
 * @late_interrupts: the interrupts served long after that
 * @audited: when the control registers were last read back
 * @batching: the last records delivered were batched
 * @helper_users: how many events need @helper
 * @exclusive: the leader of the exclusive group that is on, or NULL
 * @buffer: the records
 * @events: by counter
 * @schedule: the counters and registers granted
 * @stats: since loading
 * @sources: a workload has a few dozen, and decoding one costs as much as the rest of a record
 * @bare_regs: for plain samples from user and from kernel mode: an IP and no more
 * @exact_regs: the current record's registers
 * @live_regs: those that the current sample's stacks are read from
 * @chain: a &struct perf_callchain_entry of two entries
 * @branch_stack: a &struct perf_branch_stack with its entries
 * @branches: the branch registers, as read for a sample without a record
 * @controls: by &enum pebs_control_id
 * @helper: counts beside mem-loads where the core needs that
 * @timer: bounds the age of a batch, and looks for lost interrupts
 * @placeholder: keeps the built-in driver off this CPU
 */
struct pebs_cpu {
	struct pebs_pmu *pmu;
	unsigned int busy;
	bool halted;
	bool owned;
	bool in_nmi;
	bool late_pmi;
	bool delivering;
	bool in_guest;
	bool timer_running;

	u64 usable;
	u64 started;
	u64 loaded;
	u64 stale;
	u64 enabled;
	u64 interrupting;
	u64 recording;
	u64 host_only;
	u64 guest_only;
	u64 frozen;
	u64 frozen_fixed;
	u64 status;
	atomic64_t deferred;
	u64 global_control;
	u64 lbr_control;
	struct task_struct *lbr_task;
	u64 debug_control;

	u64 drained;
	u64 delivered_at;
	u64 timer_due;
	u64 timer_punctual;
	unsigned int late_interrupts;
	u64 audited;
	bool batching;
	unsigned int helper_users;
	const struct perf_event *exclusive;

	struct pebs_buffer buffer;
	struct pebs_event *events[PEBS_MAX_COUNTERS];
	struct pebs_schedule schedule;
	u64 stats[PEBS_NR_STATS];

	struct pebs_cached_source sources[1 << PEBS_SOURCE_CACHE_BITS];
	struct pt_regs bare_regs[2];
	struct x86_perf_regs exact_regs;
	struct pt_regs live_regs;
	u64 chain[3];
	u64 branch_stack[2 + 3 * PEBS_MAX_BRANCHES];
	struct pebs_record_branch branches[PEBS_MAX_BRANCHES];

	struct pebs_control controls[PEBS_NR_CONTROLS];
	struct pebs_event helper;
	struct hrtimer timer;
	struct perf_event *placeholder;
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
	return cpu->events[pebs_pop_bit(counters)];
}

/* The event that user space has open: an inherited one reports through it. */
static inline struct perf_event *pebs_primary(struct perf_event *event)
{
	return event->parent ?: event;
}

#endif
