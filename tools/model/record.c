// SPDX-License-Identifier: GPL-2.0
/* Builds the groups of a record from the instruction that has just retired, and damages it. */
#include "qemu/osdep.h"
#include "record.h"
#include "exec/helper-proto.h"

#define METRICS_PRESENT	3

void record_begin(struct record *record, struct pmu *pmu, u64 counters,
		  const struct access *access)
{
	memset(record, 0, offsetof(struct record, words));
	record->pmu = pmu;
	record->counters = counters;
	record->access = access;
}

void put_poison(struct record *record, int words)
{
	while (words--)
		put(record, MODEL_POISON);
}

/* The eventing IP, the applicable counters and the TSC. */
void put_origin(struct record *record)
{
	put(record, record->pmu->insn.ip);
	record->counters_word = record->length;
	put(record, record->counters);
	put(record, clock_tsc(record->pmu));
}

bool record_retire_latency(const struct record *record, u16 *latency)
{
	const struct features *has = &record->pmu->has;

	*latency = record->access ? record->access->retire_latency : 1;
	if (has->hybrid && !has->core->atom && record->counters == BIT_ULL(FIXED))
		*latency = 0;
	return has->retire_latency && *latency;
}

void put_data_address(struct record *record)
{
	put(record, record->access ? record->access->address : 0);
}

static u64 source_word(const struct record *record)
{
	struct pmu *pmu = record->pmu;
	const struct plan *plan = &pmu->plan;
	enum event event = plan->event[ctz64(record->counters)];

	if (event == EVENT_SLOW_LOADS && pmu->has.core->needs_load_helper &&
	    !(plan->counting[0][EVENT_LOAD_HELPER] | plan->counting[1][EVENT_LOAD_HELPER]))
		pmu_flag(pmu, "load latency gave a data source while no counter ran event 0x8203");
	if (event == EVENT_STORES && !pmu->has.core->atom && !knob(MODEL_SWEEP))
		return record->access->l1_hit;
	return record->access->source;
}

/* The data source, the latencies and the TSX word. */
void put_data_source(struct record *record)
{
	const struct access *access = record->access;

	put(record, access ? source_word(record) : 0);
	if (!access)
		put(record, 0);
	else if (record->pmu->has.core->source->one_latency)
		put(record, access->latency);
	else
		put(record, access->insn_latency | (MODEL_POISON & 0xffff0000) |
			    (u64)access->latency << 32);
	put(record, 0);
}

/* QEMU computes flags lazily, and in mid-block only the translator knows how. */
static u64 flags(const struct pmu *pmu)
{
	CPUX86State *env = pmu->env;
	bool known = pmu->block && pmu->next_info.cc_op != CC_OP_DYNAMIC;

	return env->eflags | (env->df & DF_MASK) |
	       helper_cc_compute_all(env->cc_dst, env->cc_src, env->cc_src2,
				     known ? pmu->next_info.cc_op : env->cc_op);
}

void put_gprs(struct record *record)
{
	put(record, flags(record->pmu));
	put(record, record->pmu->next_ip);
	for (int i = 0; i < 16; i++)
		put(record, record->pmu->env->regs[i]);
}

void put_xmms(struct record *record)
{
	for (int i = 0; i < 32; i++)
		put(record, record->pmu->env->xmm_regs[i / 2].ZMM_Q(i % 2));
}

void put_lbrs(struct record *record, unsigned int entries)
{
	for (unsigned int age = 0; age < entries; age++) {
		struct lbr_entry entry = {};

		if (age < record->pmu->reg.lbr_depth)
			entry = *lbr_by_age(record->pmu, age);
		put(record, entry.from);
		put(record, entry.to);
		put(record, entry.info);
	}
}

/* The counter that made the record shows its value before the reload. */
void put_counters(struct record *record, u64 counters, bool metrics)
{
	struct pmu *pmu = record->pmu;

	clock_catch_up(pmu);
	put(record, counters);
	put(record, (metrics ? METRICS_PRESENT : 0) | MODEL_POISON << 32);
	while (counters)
		put(record, pmu->value[pop_counter(&counters)]);
	if (metrics) {
		put(record, pmu->value[FIXED + 3]);
		put(record, pmu->metrics);
	}
}

static u64 lowest(u64 set)
{
	return set & -set;
}

static void scramble(struct record *record)
{
	static u64 scrambled;
	GRand *random = g_rand_new_with_seed(qatomic_fetch_inc(&scrambled));

	for (unsigned int i = 0; i < record->length; i++) {
		record->words[i] = g_rand_int(random);
		record->words[i] |= (u64)g_rand_int(random) << 32;
	}
	g_rand_free(random);
}

static void damage(struct record *record, enum model_damage kind)
{
	const struct pmu *pmu = record->pmu;
	u64 *counters = &record->words[record->counters_word];
	u64 *size = &record->words[record->size_word];
	u64 idle = lowest(pmu->has.counters & ~pmu->plan.running);

	switch (kind) {
	case MODEL_DAMAGE_NO_COUNTER:
		*counters = 0;
		break;
	case MODEL_DAMAGE_IDLE_COUNTER:
		*counters = idle;
		break;
	case MODEL_DAMAGE_TWO_COUNTERS:
		*counters |= lowest(pmu->plan.precise & ~*counters) ?: idle;
		break;
	case MODEL_DAMAGE_SIZE_ZERO:
		*size = deposit64(*size, record->size_shift, 16, 0);
		break;
	case MODEL_DAMAGE_SIZE_PAST_END:
		*size = deposit64(*size, record->size_shift, 16, 0xfff0);
		break;
	default:
		scramble(record);
	}
}

/* For a record that fits, just before it is written. */
void record_finish(struct record *record)
{
	struct pmu *pmu = record->pmu;
	enum model_damage kind = knob_take(MODEL_DAMAGE);

	pmu->counts[MODEL_RECORDS]++;
	if (kind) {
		pmu->counts[MODEL_DAMAGED]++;
		damage(record, kind);
	}
	if (pmu->guest_mode) {
		pmu->counts[MODEL_GUEST_RECORDS]++;
		pmu_flag(pmu, "a PEBS record was written in guest mode");
	}
}
