/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_SAMPLE_OUTPUT_H
#define PEBS_SAMPLE_OUTPUT_H

#include <linux/hash.h>

#include "../../omr/omr.h"
#include "../hw/tsc.h"
#include "../state.h"
#include "period.h"

void pebs_output_init(struct pebs_event *pe);
void pebs_output_begin(struct pebs_event *pe);
u64 pebs_output_weight(const struct pebs_cpu *cpu, const struct pebs_event *pe, const void *record);
enum pebs_stat pebs_output_rich(struct pebs_cpu *cpu, struct pebs_event *pe, const void *record,
				struct pt_regs *regs);
void pebs_output_overflow(struct pebs_cpu *cpu, struct pebs_event *pe, struct pt_regs *regs);

static inline void pebs_output_set_delivering(struct pebs_cpu *cpu, bool delivering)
{
	WRITE_ONCE(cpu->out.delivering, delivering);
}

/*
 * A refresh limit, signals and BPF programs want to see each sample as it is made.
 * They come after the open, with no callback.
 */
static inline bool pebs_output_is_watched(const struct pebs_event *pe)
{
	struct perf_event *event = pe->event;

	return atomic_read(&event->event_limit) || READ_ONCE(pebs_primary(event)->fasync) ||
	       pebs_has_bpf(event);
}

static inline bool pebs_output_may_batch(const struct pebs_event *pe)
{
	return pe->config.batchable && !pebs_output_is_watched(pe);
}

/* Writes the event's sample to its ring. */
static __always_inline void pebs_output_sample(struct pebs_event *pe, struct pt_regs *regs)
{
	perf_overflow_handler_t handler = READ_ONCE(pe->event->overflow_handler);

	handler(pe->event, &pe->out.sample, regs);
}

/* Decodes a data-source word, which has no field above bit 15 on any core. */
static __always_inline u64 pebs_output_source(struct pebs_cpu *cpu, enum omr_access access,
					      u16 word)
{
	u32 key = (access + 1) << 16 | word;
	struct pebs_cached_source *cached = &cpu->out.sources[hash_32(key, PEBS_SOURCE_CACHE_BITS)];

	if (unlikely(cached->key != key)) {
		cached->key = key;
		cached->value = omr_decode(cpu->hw.caps->core->source, access, word);
	}
	return cached->value;
}

static __always_inline void pebs_output_access(struct pebs_cpu *cpu, struct pebs_event *pe,
					       const void *record)
{
	const struct pebs_layout *layout = &cpu->drain.layout;
	const struct pebs_record_access *access = record + layout->access;
	u64 address = *(const u64 *)(record + layout->address);

	/* A user instruction can touch a descriptor table. */
	if (unlikely(pebs_is_kernel_address(address)) && pe->event->attr.exclude_kernel)
		address = 0;
	pe->out.sample.addr = address;
	pe->out.sample.data_src.val = pebs_output_source(cpu, pe->config.access, access->source);
	if (pe->out.fields & PERF_SAMPLE_WEIGHT_TYPE)
		pe->out.sample.weight.full = pebs_output_weight(cpu, pe, record);
}

/*
 * Turns a record into a sample of @pe, and returns what became of it. This is
 * most of our cost: with every field supplied, the core skips its own preparation.
 */
static __always_inline enum pebs_stat
pebs_output_record(struct pebs_cpu *cpu, struct pebs_event *pe, const void *record,
		   const struct pebs_record_basic *basic, struct pt_regs *regs)
{
	struct perf_sample_data *sample = &pe->out.sample;
	struct pt_regs *bare = &cpu->out.bare_regs[0];
	u64 level = PEBS_SELECT_USER, age;

	if (unlikely(!pe->count.records))
		pebs_output_begin(pe);
	sample->period = pebs_period_add_record(pe);

	if (pebs_is_kernel_address(basic->ip)) {
		pe->out.kernel_records++;
		bare = &cpu->out.bare_regs[1];
		level = PEBS_SELECT_KERNEL;
	}
	if (unlikely(!(pe->config.select & level)))
		return PEBS_DROPPED_FILTERED;

	sample->ip = basic->ip;
	age = pebs_tsc_to_ns(pe->out.anchor_tsc - basic->tsc);
	sample->time = pe->out.anchor_ns - min(age, pe->out.max_age);
	if (pe->config.parts & PEBS_PART_MEMORY)
		pebs_output_access(cpu, pe, record);
	if (unlikely(!pe->out.record_only))
		return pebs_output_rich(cpu, pe, record, regs);

	bare->ip = sample->ip;
	pebs_output_sample(pe, bare);
	return PEBS_DELIVERED;
}

#endif
