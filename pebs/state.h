/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of a PMU, a CPU and an event.
 *
 * Each member of struct pebs_cpu and struct pebs_event has an owner, which the
 * comment beside it names, and scripts/lint refuses a write from any other file.
 *
 * Which events are on which counters, their counts and the registers change only
 * on their own CPU, with interrupts off, between pebs_enter() and pebs_leave().
 * An NMI that finds such a section open only stops the counters and leaves a
 * note, so the sample path needs no lock. Documentation/design.rst has the
 * members that change outside a section, and walks through the races.
 */
#ifndef PEBS_STATE_H
#define PEBS_STATE_H

#include <linux/atomic.h>
#include <linux/cpumask.h>
#include <linux/hrtimer.h>
#include <linux/perf_event.h>

#include "assert.h"
#include "compat.h"
#include "hw/hw.h"
#include "lib/assign.h"
#include "lib/bits.h"
#include "lib/caps.h"
#include "lib/count.h"
#include "lib/encode.h"
#include "lib/frequency.h"
#include "lib/parse.h"
#include "lib/throttle.h"

/**
 * struct pebs_pmu - one type of core, as perf sees it
 * @pmu: what perf knows
 * @caps: what the cores can do
 * @registered: perf knows it
 * @cpus: those that we have seen online
 * @counters: those of @caps that the built-in driver leaves running
 * @no_buffer: page-table isolation leaves us no buffer to record into
 * @nr_events: how many events are open
 */
struct pebs_pmu {
	struct pmu pmu;
	struct pebs_caps caps;
	bool registered;
	struct cpumask cpus;
	u64 counters;
	bool no_buffer;
	atomic_t nr_events;
};

/**
 * struct pebs_event_out - an event's next sample
 * @sample: kept between records, so that only what varies is written
 * @record_only: the sample needs nothing but PEBS_RECORD_ONLY_FIELDS
 * @kernel_records: the records from kernel mode in the last drain that had any records
 * @fields: the sample fields that we always supply
 * @anchor_ns: the event's clock at the current or the last drain
 * @anchor_tsc: the time-stamp counter at that moment
 * @max_age: the time from the anchor before that one
 */
struct pebs_event_out {
	struct perf_sample_data sample;
	bool record_only;
	unsigned int kernel_records;
	u64 fields;
	u64 anchor_ns;
	u64 anchor_tsc;
	u64 max_age;
};

/**
 * struct pebs_event_rate - how fast an event samples
 * @hertz: the frequency asked for, or 0 with a fixed period
 * @frequency: the rate seen
 * @budget: what it has used of the rate limit
 * @since: when its running time was last added up
 * @throttled: it is over the limit, and only counts
 */
struct pebs_event_rate {
	u64 hertz;
	struct pebs_frequency frequency;
	struct pebs_budget budget;
	u64 since;
	bool throttled;
};

/* Our side of a perf event. The sample comes first, since it wants its own cache lines. */
struct pebs_event {
	struct pebs_event_out out;	/* owner: sample/output sample/pt_regs */
	struct pebs_count count;	/* owner: sample/period */
	struct pebs_event_rate rate;	/* owner: sample/period */
	/* It is NULL for mem-loads-aux, which perf does not see. */
	struct perf_event *event;	/* owner: perf/open */
	struct pebs_config config;	/* owner: perf/open perf/group */
	/* This is the counter that it has, or had last. */
	unsigned int counter;		/* owner: run/place */
	/* Its records may wait in the buffer. */
	bool batched;			/* owner: run/commit */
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

/**
 * struct pebs_cpu_section - what keeps an NMI from changing the state under other code
 * @depth: how many sections are open
 * @deferred: the overflow bits that NMIs have acknowledged during an open section
 */
struct pebs_cpu_section {
	unsigned int depth;
	atomic64_t deferred;
};

/**
 * struct pebs_cpu_commit - what the counters have been programmed to do
 * @programmed: the counters that hold their events' values
 * @interrupting: those of them in mode PEBS_INTERRUPTING
 * @host_only: those of them that must stop in guest mode
 * @guest_only: those of them that run only there
 * @in_guest: the CPU is between KVM's entry and exit
 */
struct pebs_cpu_commit {
	u64 programmed;
	u64 interrupting;
	u64 host_only;
	u64 guest_only;
	bool in_guest;
};

/**
 * struct pebs_cpu_slots - which event has which counter
 * @started: the counters whose events perf wants to run
 * @aux_users: how many events need @aux
 * @exclusive: the leader of the exclusive group that is on, or NULL
 * @events: by counter
 * @schedule: the counters and registers that are taken
 * @aux: mem-loads-aux, which counts beside mem-loads where the core needs that
 */
struct pebs_cpu_slots {
	u64 started;
	unsigned int aux_users;
	const struct perf_event *exclusive;
	struct pebs_event *events[PEBS_MAX_COUNTERS];
	struct pebs_schedule schedule;
	struct pebs_event aux;
};

/**
 * struct pebs_cpu_nmi - what the NMI handlers pass on
 * @unfinished: the first handler has left work for the last
 * @late_pmi: an interrupt may still come although the registers were given back
 * @status: the overflow bits that the current NMI is serving
 */
struct pebs_cpu_nmi {
	bool unfinished;
	bool late_pmi;
	u64 status;
};

/**
 * struct pebs_cpu_timer - bounds the age of a batch, and looks for lost interrupts
 * @running: it will fire
 * @late_interrupts: the interrupts that were served long after @punctual
 * @due: when it fires
 * @punctual: when it last fired on time, or was set
 * @audited: when the control registers were last read back
 * @hrtimer: the timer
 */
struct pebs_cpu_timer {
	bool running;
	unsigned int late_interrupts;
	u64 due;
	u64 punctual;
	u64 audited;
	struct hrtimer hrtimer;
};

/**
 * struct pebs_cpu_drain - the last drain
 * @drained: when it was
 * @delivered_at: when the buffer last had records
 * @batching: those records were batched
 * @layout: where the parts of the last record lay
 */
struct pebs_cpu_drain {
	u64 drained;
	u64 delivered_at;
	bool batching;
	struct pebs_layout layout;
};

#define PEBS_SOURCE_CACHE_BITS	7

/* This holds a data source that has been decoded before. The key is 0 while the entry is empty. */
struct pebs_cached_source {
	u32 key;
	u64 value;
};

/**
 * struct pebs_cpu_out - room for the sample that is being delivered
 * @delivering: the core is writing one of our samples, and may read its group
 * @sources: a workload has a few dozen, and decoding one costs as much as the rest of a record
 * @bare_regs: an IP and no more, for record-only samples from user and from kernel mode
 * @exact_regs: the current record's registers
 * @live_regs: those that the current sample's stacks are read from
 * @chain: a &struct perf_callchain_entry of two entries
 * @branch_stack: a &struct perf_branch_stack with its entries
 * @branches: the branch registers, as read for a sample without a record
 */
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

/**
 * struct pebs_cpu_hold - how far we hold this CPU's counters
 * @held: the registers are ours
 * @usable: the counters that may run; 0 unless @held
 * @placeholder: keeps the built-in driver off this CPU
 */
struct pebs_cpu_hold {
	bool held;
	u64 usable;
	struct perf_event *placeholder;
};

/* One CPU's counters. Each mask in here has a bit for each counter. */
struct pebs_cpu {
	/* This is its type of core, or NULL if we have not seen it or cannot use it. */
	struct pebs_pmu *pmu;			/* owner: perf/register */
	struct pebs_cpu_section section;	/* owner: run/commit */
	struct pebs_cpu_commit commit;		/* owner: run/commit */
	struct pebs_cpu_nmi nmi;		/* owner: run/nmi */
	struct pebs_cpu_hold hold;		/* owner: host/takeover */
	/* These counters must be programmed afresh when the section closes. */
	u64 needs_reload;			/* owner: state run/commit */
	/* The branch records belong to this task, which the scheduler chose last. */
	struct task_struct *lbr_task;		/* owner: run/lbr_stacks */
	struct pebs_cpu_drain drain;		/* owner: sample/drain */
	u64 stats[PEBS_NR_STATS];		/* owner: state */
	struct pebs_hw hw;			/* owner: hw/ */
	struct pebs_cpu_timer timer;		/* owner: run/timer */
	struct pebs_cpu_slots slots;		/* owner: state run/place */
	struct pebs_cpu_out out;		/* owner: sample/output sample/pt_regs */
};

extern struct pebs_cpu __percpu *pebs_cpus;

static __always_inline struct pebs_cpu *pebs_this_cpu(void)
{
	return this_cpu_ptr(pebs_cpus);
}

/* The caller runs on @cpu with interrupts off, so nothing but an NMI can come between. */
#define pebs_assert_local(cpu)	pebs_assert(irqs_disabled() && (cpu) == raw_cpu_ptr(pebs_cpus))

/* An NMI would also leave the state alone. */
#define pebs_assert_section(state) ({			\
	const struct pebs_cpu *__cpu = (state);		\
							\
	pebs_assert_local(__cpu);			\
	pebs_assert(READ_ONCE(__cpu->section.depth));	\
})

static inline struct pebs_pmu *to_pebs_pmu(struct pmu *pmu)
{
	return container_of(pmu, struct pebs_pmu, pmu);
}

/* Takes the lowest counter out of @counters, and returns the event on it. */
static __always_inline struct pebs_event *pebs_pop_event(struct pebs_cpu *cpu, u64 *counters)
{
	return cpu->slots.events[pebs_pop_bit(counters)];
}

/* Returns the event that user space has open. An inherited one reports through it. */
static inline struct perf_event *pebs_primary(struct perf_event *event)
{
	return event->parent ?: event;
}

static __always_inline void pebs_add_stat(struct pebs_cpu *cpu, enum pebs_stat stat, u64 number)
{
	cpu->stats[stat] += number;
}

static inline void pebs_request_reload(struct pebs_cpu *cpu, u64 counters)
{
	pebs_assert_section(cpu);
	cpu->needs_reload |= counters;
}

static inline bool pebs_slot_is_started(const struct pebs_cpu *cpu, const struct pebs_event *pe)
{
	return cpu->slots.started & BIT_ULL(pe->counter);
}

/* The event's counter follows when the section closes. */
static inline void pebs_slot_start(struct pebs_cpu *cpu, const struct pebs_event *pe)
{
	pebs_assert_section(cpu);
	cpu->slots.started |= BIT_ULL(pe->counter);
}

static inline void pebs_slot_stop(struct pebs_cpu *cpu, const struct pebs_event *pe)
{
	pebs_assert_section(cpu);
	cpu->slots.started &= ~BIT_ULL(pe->counter);
}

#endif
