/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_SAMPLE_PERIOD_H
#define PEBS_SAMPLE_PERIOD_H

#include "../state.h"

/* Set while we hold the PMU. */
extern struct pebs_limits pebs_limits;

void pebs_count_set_period(struct pebs_event *pe, const struct pebs_caps *caps, u64 period);
void pebs_count_load(struct pebs_cpu *cpu, struct pebs_event *pe);
void pebs_count_read(struct pebs_cpu *cpu, struct pebs_event *pe);
void pebs_count_update(struct pebs_cpu *cpu, struct pebs_event *pe);
void pebs_count_next_period(struct pebs_cpu *cpu, struct pebs_event *pe);
u64 pebs_count_settle(struct pebs_cpu *cpu, struct pebs_event *pe);
void pebs_count_review(struct pebs_cpu *cpu, struct pebs_event *pe, u64 now,
		       struct pebs_cost *cost);

/* Adds what has been read, and a period for each record so far, to perf's count. */
static inline void pebs_count_publish(struct pebs_event *pe)
{
	s64 events = pe->count.uncounted + (pe->batch.records - pe->batch.counted_records) * pe->per.reload;

	pe->batch.counted_records = pe->batch.records;
	pe->count.uncounted = min_t(s64, events, 0);
	if (events > 0) {
		local64_add(events, &pe->event->count);
		pe->per.frequency.events += events;
	}
}

/* Shows @samples as lost in PERF_FORMAT_LOST. */
static inline void pebs_count_loss(struct pebs_event *pe, u64 samples)
{
	atomic64_add(samples, &pebs_primary(pe->event)->lost_samples);
}

#endif
