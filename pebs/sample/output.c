// SPDX-License-Identifier: GPL-2.0
/*
 * From records and overflows to perf's samples.
 *
 * perf_event_overflow() is not exported, so samples go straight to the event's
 * overflow handler, and the refresh limit and signals are our job.
 */
#include <linux/bitfield.h>
#include <linux/pid_namespace.h>
#include <linux/uaccess.h>

#include "../hw/lbr.h"
#include "output.h"
#include "pt_regs.h"

#define LATENCY_INSTRUCTION	GENMASK_ULL(15, 0)
#define LATENCY_CACHE		GENMASK_ULL(47, 32)

#define TSX_CYCLES	GENMASK_ULL(31, 0)
#define TSX_FLAGS	GENMASK_ULL(39, 32)
#define TSX_EXPLICIT	BIT(0)
#define TSX_ABORT_CODE	GENMASK(31, 24)

/* Reading a clock takes far fewer time-stamp ticks than this, unless something came between. */
#define MAX_CLOCK_TICKS	4096
#define CLOCK_ATTEMPTS	3

/* Fills in what is the same in all of a new event's samples. */
void pebs_output_init(struct pebs_event *pe)
{
	struct perf_event *event = pe->event;

	pe->out.sample.id = pebs_primary(event)->id;
	pe->out.sample.stream_id = event->id;
	pe->out.fields = PEBS_RECORD_ONLY_FIELDS & ~PERF_SAMPLE_WEIGHT_TYPE;
	if (event->attr.sample_type & PERF_SAMPLE_WEIGHT_TYPE)
		pe->out.fields |= PERF_SAMPLE_WEIGHT_TYPE;
}

/* This follows the core, except for a task that has been reaped while its records waited. */
static u32 task_id(struct pid_namespace *namespace, enum pid_type type)
{
	if (namespace == &init_pid_ns)
		return type == PIDTYPE_TGID ? task_tgid_nr(current) : task_pid_nr(current);
	return __task_pid_nr_ns(current, type, namespace) ?: pid_alive(current) ? 0 : -1;
}

/*
 * A record's time is the event's clock now, less the record's age. No record is
 * older than the last drain, which keeps times in order whatever the clock does.
 */
static void anchor_time(struct pebs_event *pe)
{
	unsigned int attempts = CLOCK_ATTEMPTS;
	u64 before, after, ns;

	do {
		before = rdtsc();
		ns = pe->event->clock();
		after = rdtsc();
	} while (after - before > MAX_CLOCK_TICKS && --attempts);

	pe->out.max_age = ns > pe->out.anchor_ns ? ns - pe->out.anchor_ns : 0;
	pe->out.anchor_ns = ns;
	pe->out.anchor_tsc = before + (after - before) / 2;
}

/* Fills in what is the same in an event's samples of one drain. */
void pebs_output_begin(struct pebs_event *pe)
{
	struct perf_event *event = pe->event;
	struct pid_namespace *namespace = pebs_primary(event)->ns;

	pe->out.sample.tid_entry.pid = task_id(namespace, PIDTYPE_TGID);
	pe->out.sample.tid_entry.tid = task_id(namespace, PIDTYPE_PID);
	pe->out.sample.cpu_entry.cpu = smp_processor_id();
	pebs_sample_reset(&pe->out.sample, pe->out.fields);
	anchor_time(pe);
	pe->out.kernel_records = 0;
	pe->out.record_only = !(event->attr.sample_type & ~PEBS_RECORD_ONLY_FIELDS) &&
			      !pebs_output_is_watched(pe);
}

/* Returns a record's latencies for either kind of weight, as the built-in driver lays them out. */
u64 pebs_output_weight(const struct pebs_cpu *cpu, const struct pebs_event *pe, const void *record)
{
	const struct pebs_layout *layout = &cpu->drain.layout;
	const struct pebs_record_access *access = record + layout->access;
	const struct pebs_caps *caps = cpu->hw.caps;
	union perf_sample_weight weight = {};

	if (caps->latency == PEBS_LATENCY_SPLIT) {
		weight.var1_dw = FIELD_GET(LATENCY_CACHE, access->latency);
		weight.var2_w = FIELD_GET(LATENCY_INSTRUCTION, access->latency);
	} else if (caps->latency == PEBS_LATENCY_LOAD) {
		weight.var1_dw = access->latency;
	}
	if (!weight.var1_dw)
		weight.var1_dw = FIELD_GET(TSX_CYCLES, access->tsx);

	if (pe->event->attr.sample_type & PERF_SAMPLE_WEIGHT)
		return weight.var1_dw;
	if (pebs_is_architectural(caps) || caps->retire_latency)
		weight.var3_w = pebs_retire_latency(caps->format, record, layout);
	return weight.full;
}

static void add_transaction(struct pebs_event *pe, const void *record,
			    const struct pebs_layout *layout)
{
	const struct pebs_record_access *access = record + layout->access;
	const struct pebs_record_gprs *gprs = record + layout->gprs;
	u64 txn = FIELD_GET(TSX_FLAGS, access->tsx);

	if ((txn & PERF_TXN_TRANSACTION) && layout->gprs && (gprs->ax & TSX_EXPLICIT))
		txn |= (u64)FIELD_GET(TSX_ABORT_CODE, gprs->ax) << PERF_TXN_ABORT_SHIFT;
	pe->out.sample.txn = txn;
	pebs_sample_add(&pe->out.sample, PERF_SAMPLE_TRANSACTION, 0);
}

static size_t read_code(u64 address, u8 *code, size_t size)
{
	if (!pebs_is_kernel_address(address))
		return size - copy_from_user_nmi(code, u64_to_user_ptr(address), size);
	/* Anywhere but in the kernel's and the modules' text, a read could reach a device. */
	if (address < __START_KERNEL_map || address >= MODULES_END)
		return 0;
	return copy_from_kernel_nofault(code, (void *)address, size) ? 0 : size;
}

/* The branch records go to the next task a little before it becomes current. */
static inline bool pebs_lbr_belongs_to_current(const struct pebs_cpu *cpu)
{
	return READ_ONCE(cpu->lbr_task) == current;
}

static void add_branches(struct pebs_cpu *cpu, struct pebs_event *pe,
			 const struct pebs_record_branch *branches, unsigned int count)
{
	const struct pebs_branch_filter *filter = &pe->config.branches;
	struct perf_branch_stack *stack = (void *)cpu->out.branch_stack;
	size_t size = sizeof(stack->nr);

	BUILD_BUG_ON(sizeof(cpu->out.branch_stack) !=
		     sizeof(*stack) + PEBS_MAX_BRANCHES * sizeof(stack->entries[0]));

	if (!pebs_lbr_belongs_to_current(cpu))
		count = 0;
	stack->nr = pebs_branch_decode(&cpu->hw.caps->lbr, filter, branches, count, read_code,
				       stack->entries);
	stack->hw_idx = -1;
	if (branch_sample_hw_index(pe->event))
		size += sizeof(stack->hw_idx);
	pe->out.sample.br_stack = stack;
	pebs_sample_add(&pe->out.sample, PERF_SAMPLE_BRANCH_STACK,
			size + stack->nr * sizeof(stack->entries[0]));
}

/*
 * Spares the core a walk where the callers come from elsewhere: from a stack
 * dump, or from the branches, for which perf needs a user part in the chain.
 */
static void add_known_chain(struct pebs_cpu *cpu, struct pebs_event *pe)
{
	if (pe->config.chain_in_branches) {
		cpu->out.chain[0] = ARRAY_SIZE(cpu->out.chain) - 1;
		cpu->out.chain[1] = PERF_CONTEXT_USER;
		cpu->out.chain[2] = pe->out.sample.ip;
	} else if (pe->event->attr.exclude_callchain_user &&
		   !pebs_is_kernel_address(pe->out.sample.ip)) {
		cpu->out.chain[0] = 0;
	} else {
		return;
	}
	pe->out.sample.callchain = (void *)cpu->out.chain;
	pebs_sample_add(&pe->out.sample, PERF_SAMPLE_CALLCHAIN,
			(1 + cpu->out.chain[0]) * sizeof(u64));
}

static void emit(struct pebs_cpu *cpu, struct pebs_event *pe, struct pt_regs *regs)
{
	struct perf_event *event = pe->event;

	event->pending_kill = POLL_IN;
	if (atomic_read(&event->event_limit) && atomic_dec_and_test(&event->event_limit)) {
		event->pending_kill = POLL_HUP;
		pebs_slot_stop(cpu, pe);
		pebs_disable_inatomic(event);
	}

	pebs_output_sample(pe, regs);

	if (READ_ONCE(pebs_primary(event)->fasync)) {
		event->pending_wakeup = 1;
		irq_work_queue(&event->pending_irq);
	}
}

/*
 * Completes and delivers a sample that needs more than its record, and returns
 * what became of it. @regs are the registers at the buffer's interrupt, or NULL.
 */
enum pebs_stat pebs_output_rich(struct pebs_cpu *cpu, struct pebs_event *pe, const void *record,
				struct pt_regs *regs)
{
	const struct pebs_layout *layout = &cpu->drain.layout;
	u64 fields = pe->event->attr.sample_type;

	/* Its refresh limit ran out earlier in this drain. */
	if (!pebs_slot_is_started(cpu, pe))
		return PEBS_DROPPED_STOPPED;

	pebs_sample_reset(&pe->out.sample, pe->out.fields);
	if (fields & PERF_SAMPLE_READ)
		pebs_period_publish(pe);
	if (fields & PERF_SAMPLE_TRANSACTION)
		add_transaction(pe, record, layout);
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		add_branches(cpu, pe, record + layout->branches, layout->nr_branches);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		add_known_chain(cpu, pe);
	emit(cpu, pe, pebs_regs_for_record(cpu, pe, record, regs));
	return PEBS_DELIVERED;
}

/* Delivers the sample of an imprecise event, in NMI context. */
void pebs_output_overflow(struct pebs_cpu *cpu, struct pebs_event *pe, struct pt_regs *regs)
{
	perf_sample_data_init(&pe->out.sample, 0, pe->count.this_period);
	if (pe->config.needs.branch_control)
		add_branches(cpu, pe, cpu->out.branches,
			     pebs_lbr_read(&cpu->hw, cpu->out.branches));

	pebs_output_set_delivering(cpu, true);
	emit(cpu, pe, pebs_regs_for_overflow(cpu, pe, regs));
	pebs_output_set_delivering(cpu, false);
}
