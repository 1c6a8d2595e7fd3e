// SPDX-License-Identifier: GPL-2.0
/* Checking of an event's attributes, and their translation for the hardware. Pure. */
#include <linux/bitops.h>
#include <linux/errno.h>

#include "encode.h"

/* Raw codes often have these set. The built-in driver ignores them too. */
#define IGNORED_BITS	(PEBS_SELECT_USER | PEBS_SELECT_KERNEL | PEBS_SELECT_PIN | \
			 PEBS_SELECT_INTERRUPT | PEBS_SELECT_ENABLE)
#define TX_BITS		(PEBS_SELECT_IN_TX | PEBS_SELECT_CHECKPOINT)
#define MODIFIERS	(PEBS_SELECT_EDGE | PEBS_SELECT_INVERT | PEBS_SELECT_CMASK | TX_BITS)

#define CHECKPOINT_COUNTER	BIT_ULL(2)
#define CODE_TX_ABORTS		0x04c9
#define XMM_REGISTERS		GENMASK_ULL(63, 32)

#define MEMORY_FIELDS	(PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE | \
			 PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_TRANSACTION)
#define REGISTER_FIELDS	(PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER)

#define ACCEPTED	((struct pebs_refusal) {})

static struct pebs_refusal malformed(const char *reason)
{
	return (struct pebs_refusal) { -EINVAL, reason };
}

static struct pebs_refusal unsupported(const char *reason)
{
	return (struct pebs_refusal) { -EOPNOTSUPP, reason };
}

static struct pebs_refusal check_attributes(const struct pebs_caps *caps,
					    const struct perf_event_attr *attr)
{
	bool xmm = (attr->sample_type & PERF_SAMPLE_REGS_INTR) &&
		   (attr->sample_regs_intr & XMM_REGISTERS);

	if (attr->config & ~(caps->select_bits | IGNORED_BITS))
		return malformed("config has bits that this CPU lacks: see the PMU's format/");
	if (attr->config2)
		return unsupported("automatic counter reload is not supported: clear config2");
	if (attr->sigtrap)
		return unsupported("sigtrap is not supported: use O_ASYNC for signals");
	if (attr->aux_output || (attr->sample_type & PERF_SAMPLE_AUX))
		return unsupported("AUX areas are not supported: use the built-in driver");
	if (attr->precise_ip && !attr->sample_period)
		return malformed("a precise event must sample: give a period, or drop :p");
	if (attr->exclude_host && attr->exclude_guest)
		return malformed("the event excludes both host and guest: drop one");
	if (attr->precise_ip && attr->exclude_host)
		return unsupported("PEBS is off in guest mode: drop :p or :G");
	if ((attr->sample_regs_user & XMM_REGISTERS) || (xmm && !attr->precise_ip))
		return malformed("XMM registers come only from a record: add :p and use -I");
	if (attr->precise_ip && (attr->config & TX_BITS))
		return unsupported("in_tx and in_tx_cp cannot be precise: drop :p");
	/* The overflow would abort the transaction, and the abort undo the overflow. */
	if (attr->sample_period && (attr->config & PEBS_SELECT_CHECKPOINT))
		return unsupported("in_tx_cp cannot sample: count it with perf stat");
	return ACCEPTED;
}

static const struct pebs_constraint *find_constraint(const struct pebs_constraint *row, u16 code)
{
	for (; row->mask; row++) {
		if ((code & row->mask) >= row->first && (code & row->mask) <= row->last)
			return row;
	}
	return NULL;
}

/* A fixed counter has no event select, so the code must come with nothing else. */
static u64 fixed_counters(const struct pebs_events *events, u64 select)
{
	const struct pebs_fixed_event *fixed;

	/* Event 0 with unit mask n + 1 is perf's name for fixed counter n. */
	if (select && !(select & ~GENMASK_ULL(11, 8)))
		return PEBS_FIXED((select >> 8) - 1);
	for (fixed = events->fixed; fixed->code; fixed++) {
		if (fixed->code == select)
			return PEBS_FIXED(fixed->number);
	}
	return 0;
}

static u64 general_counters(const struct pebs_events *events, u64 select,
			    struct pebs_config *config)
{
	u16 code = select & PEBS_SELECT_CODE;
	const struct pebs_constraint *constraint = NULL;
	u64 counters = PEBS_GENERAL_COUNTERS;

	if (code && !(select & PEBS_SELECT_NUMBER))
		return 0;
	if (config->precise && !(select & MODIFIERS))
		constraint = find_constraint(events->precise_constraints, code);
	constraint = constraint ?: find_constraint(events->constraints, code);
	if (constraint) {
		counters = constraint->counters;
		config->access = constraint->access;
	}
	return select & PEBS_SELECT_CHECKPOINT ? counters & CHECKPOINT_COUNTER : counters;
}

static u64 precise_counters(const struct pebs_caps *caps, const struct perf_event_attr *attr,
			    u64 select)
{
	u64 counters = attr->precise_ip == 3 ? caps->pdist : caps->precise;

	if (select != PEBS_CODE_INSTRUCTIONS)
		return counters;
	if (attr->precise_ip == 3 && !(caps->core->flags & PEBS_CORE_ATOM))
		counters &= PEBS_FIXED(0);
	if ((attr->sample_type & PERF_SAMPLE_WEIGHT_TYPE) &&
	    (caps->core->flags & PEBS_CORE_FIXED_UNTIMED))
		counters &= ~PEBS_FIXED(0);
	return counters;
}

static struct pebs_refusal encode_counters(const struct pebs_caps *caps,
					   const struct perf_event_attr *attr,
					   struct pebs_config *config)
{
	const struct pebs_events *events = caps->core->events;
	u64 select = attr->config & caps->select_bits;
	u64 counters = general_counters(events, select, config) | fixed_counters(events, select);

	counters &= caps->counters;
	if (!counters)
		return malformed("no counter of this CPU counts that event: check its code");
	if (config->precise)
		counters &= precise_counters(caps, attr, select);
	if (!counters)
		return unsupported("no counter samples that event so precisely: try :pp or :P");

	config->needs.counters = counters;
	config->min_period = attr->precise_ip == 3 ? events->pdist_period : 1;
	config->select = select | (attr->exclude_user ? 0 : PEBS_SELECT_USER) |
			 (attr->exclude_kernel ? 0 : PEBS_SELECT_KERNEL);
	return ACCEPTED;
}

static struct pebs_refusal encode_extra(const struct pebs_caps *caps, u64 value,
					struct pebs_config *config)
{
	const struct pebs_core *core = caps->core;
	const struct pebs_extra_event *row = core->extras;
	struct pebs_needs *needs = &config->needs;
	unsigned int choices = 1;
	bool by_counter = false;

	if (value && config->limits_unknown)
		return unsupported("this CPU's extra registers are not known: clear config1");
	while (row->code && row->code != (config->select & PEBS_SELECT_CODE))
		row++;
	if (!row->code)
		return ACCEPTED;

	if (row->extra <= PEBS_OFFCORE_3) {
		row -= row->extra;
		choices = core->events->nr_offcore;
		by_counter = core->flags & PEBS_CORE_OFFCORE_BY_COUNTER;
	}
	/* The default is not in the alias, where perf would OR it with the user's ldlat. */
	if (row->extra == PEBS_LATENCY && !value)
		value = PEBS_DEFAULT_LATENCY;
	config->extra = row;
	needs->value = value;
	for (; choices--; row++) {
		if (!(value & ~row->valid))
			needs->extras |= BIT_ULL(row->extra);
	}
	if (!needs->extras)
		return malformed("config1 has bits that this event's register lacks: clear them");
	needs->extras &= caps->extras;
	if (by_counter)
		needs->counters &= needs->extras;
	if (!needs->extras || !needs->counters)
		return unsupported("the hypervisor hides the event's register: record on the host");
	if (by_counter)
		needs->extras = 0;
	return ACCEPTED;
}

static struct pebs_refusal encode_branches(const struct pebs_caps *caps,
					   const struct perf_event_attr *attr,
					   struct pebs_config *config)
{
	const char *reason;

	if (!(attr->sample_type & PERF_SAMPLE_BRANCH_STACK) || !attr->sample_period)
		return ACCEPTED;
	reason = pebs_branch_encode(&caps->lbr, attr->branch_sample_type, &config->branches);
	if (reason)
		return unsupported(reason);
	config->needs.branch_control = config->branches.control;
	return ACCEPTED;
}

static unsigned int needed_parts(const struct perf_event_attr *attr)
{
	u64 fields = attr->sample_type;
	unsigned int parts = 0;

	if (fields & MEMORY_FIELDS)
		parts |= PEBS_PART_MEMORY;
	if (fields & REGISTER_FIELDS)
		parts |= PEBS_PART_GPRS;
	if ((fields & PERF_SAMPLE_REGS_INTR) && (attr->sample_regs_intr & XMM_REGISTERS))
		parts |= PEBS_PART_XMM;
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		parts |= PEBS_PART_BRANCHES;
	return parts;
}

/*
 * The core reads stacks, counts, page tables and the cgroup at delivery, and
 * the user registers too unless the sample is from user mode.
 */
static bool is_batchable(const struct perf_event_attr *attr, const struct pebs_config *config)
{
	u64 timeless = PEBS_RECORD_ONLY_FIELDS | PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_REGS_INTR |
		       PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_RAW;

	if (attr->exclude_kernel)
		timeless |= PERF_SAMPLE_REGS_USER;
	if (config->chain_in_branches)
		timeless |= PERF_SAMPLE_CALLCHAIN;
	return !(attr->sample_type & ~timeless) && (attr->watermark || !attr->wakeup_events);
}

static struct pebs_refusal encode_records(const struct pebs_caps *caps,
					  const struct perf_event_attr *attr,
					  struct pebs_config *config)
{
	u64 fields = attr->sample_type;
	u16 code = config->select & PEBS_SELECT_CODE;

	config->parts = needed_parts(attr);
	if (config->parts & ~caps->parts)
		return unsupported("this CPU's records lack a field asked for: ask for fewer");

	config->chain_in_branches = (fields & PERF_SAMPLE_CALLCHAIN) && attr->exclude_kernel &&
				    !attr->exclude_callchain_user &&
				    (config->branches.wanted & PERF_SAMPLE_BRANCH_CALL_STACK);
	config->unwinds = (fields & PERF_SAMPLE_STACK_USER) ||
			  ((fields & PERF_SAMPLE_CALLCHAIN) && !config->chain_in_branches);
	/* The record's registers may have to stand in for the interrupt's. AX has abort codes. */
	if (config->unwinds || (code == CODE_TX_ABORTS && (fields & PERF_SAMPLE_TRANSACTION)))
		config->parts |= caps->parts & PEBS_PART_GPRS;

	config->batchable = is_batchable(attr, config);
	config->needs_aux = (caps->core->flags & PEBS_CORE_MEM_LOADS_AUX) &&
			       code == caps->core->events->loads && (fields & PERF_SAMPLE_DATA_SRC);
	return ACCEPTED;
}

/*
 * Checks an event that the perf core has let through, and translates it for a
 * type of core. The refusal's error is 0 if the event is accepted.
 */
struct pebs_refusal pebs_encode(const struct pebs_caps *caps, const struct perf_event_attr *attr,
				struct pebs_config *config)
{
	struct pebs_refusal refusal = check_attributes(caps, attr);

	*config = (struct pebs_config) {
		.limits_unknown = caps->core == &pebs_unknown_core,
		.precise = attr->precise_ip,
		.exclusive = attr->exclusive,
		.host_only = attr->precise_ip || attr->exclude_guest,
		.guest_only = attr->exclude_host,
	};
	if (!refusal.error)
		refusal = encode_counters(caps, attr, config);
	if (!refusal.error)
		refusal = encode_extra(caps, attr->config1, config);
	if (!refusal.error)
		refusal = encode_branches(caps, attr, config);
	if (!refusal.error && config->precise)
		refusal = encode_records(caps, attr, config);
	return refusal;
}
