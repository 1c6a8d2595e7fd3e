/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_SAMPLE_PERIOD_H
#define PEBS_SAMPLE_PERIOD_H

#include "../state.h"

/* These are set while we hold the PMU. */
extern struct pebs_limits pebs_limits;

void pebs_period_init(struct pebs_event *pe, const struct pebs_caps *caps);
void pebs_period_inherit(struct pebs_event *pe, const struct pebs_caps *caps,
			 const struct pebs_event *parent);
void pebs_period_follow_attr(struct pebs_event *pe, const struct pebs_caps *caps);
void pebs_period_resume(struct pebs_event *pe);
void pebs_period_program(struct pebs_cpu *cpu, struct pebs_event *pe);
void pebs_period_read(struct pebs_cpu *cpu, struct pebs_event *pe);
void pebs_period_update(struct pebs_cpu *cpu, struct pebs_event *pe);
void pebs_period_read_in_sample(struct pebs_cpu *cpu, struct pebs_event *pe);
void pebs_period_next(struct pebs_cpu *cpu, struct pebs_event *pe);
u64 pebs_period_finish_drain(struct pebs_cpu *cpu, struct pebs_event *pe);
void pebs_period_update_throttle(struct pebs_cpu *cpu, struct pebs_event *pe, u64 now,
				 struct pebs_cost *cost);
void pebs_period_force_throttle(struct pebs_cpu *cpu, struct pebs_event *pe, u64 ns);

/* Returns the period that the record stands for. */
static __always_inline u64 pebs_period_add_record(struct pebs_event *pe)
{
	return pebs_count_add_record(&pe->count);
}

/* Counts the events behind @records of this event that gave no sample. */
static inline void pebs_period_add_lost(struct pebs_event *pe, u64 records)
{
	pebs_count_add_lost(&pe->count, records);
}

/* Adds what has been read, and a period for each record so far, to perf's count. */
static inline void pebs_period_publish(struct pebs_event *pe)
{
	u64 events = pebs_count_take_events(&pe->count);

	if (events) {
		local64_add(events, &pe->event->count);
		pe->rate.frequency.events += events;
	}
}

/* Shows @samples as lost in PERF_FORMAT_LOST. */
static inline void pebs_report_loss(struct pebs_event *pe, u64 samples)
{
	atomic64_add(samples, &pebs_primary(pe->event)->lost_samples);
}

#endif
