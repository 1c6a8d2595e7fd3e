/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HEADER_H
#define PEBS_HEADER_H

#include "lib/cursor.h"
#include "lib/table.h"

#define MAX_BUILD_ID	20

struct build_id {
	u8 bytes[MAX_BUILD_ID];
	u32 size;		/* 0 if it is not known */
};

struct event {
	struct perf_event_attr attr;
	const char *name;
	size_t index;		/* in the header's list */
	u64 nr_samples;
};

/* perf adds a dummy event that only carries mappings and names, and a group has counters. */
static inline bool event_takes_samples(const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	return event->nr_samples || (attr->sample_period && (attr->type != PERF_TYPE_SOFTWARE ||
							     attr->config != PERF_COUNT_SW_DUMMY));
}

/* What a recording says about itself. The counts are whole once it has been read. */
struct header {
	const char *name;	/* its path, fit for messages */
	const char *cpu;	/* the model's name, or NULL */
	struct list events;
	u64 nr_samples;
	u64 first_time;		/* of any record, in nanoseconds; 0 if none has a time */
	u64 last_time;
	u64 lost_in_rings;	/* records, as the rings told */
	u64 lost_by_events;	/* samples, as the events told at the end */
	u64 nr_throttles;
	u64 modified;		/* when its file was, in nanoseconds; 0 for a pipe */
	struct list notes;	/* what makes the results less than whole, as sentences */

	struct table ids;
	struct table pmus;
	struct table build_ids;
	struct list nodes;
};

/* Each of these returns false if what @cursor holds is damaged. */
bool header_add_event(struct header *header, struct cursor attr, struct cursor ids);
bool header_add_feature(struct header *header, u64 feature, struct cursor cursor);
/* Takes one of the records in which a pipe carries its header, and ignores any other. */
bool header_add_record(struct header *header, const struct perf_event_header *record);

__printf(2, 3) void header_note(struct header *header, const char *template, ...);

/* NULL if no event has this ID. */
struct event *header_event(const struct header *header, u64 id);
/* The name of the event's PMU, or NULL. */
const char *header_pmu(const struct header *header, const struct event *event);
/* The NUMA node, or -1. */
int header_node(const struct header *header, int cpu);
/* @path must be interned. */
struct build_id header_build_id(const struct header *header, const char *path);

double header_seconds(const struct header *header);
u64 header_lost(const struct header *header);

static inline struct cursor record_body(const struct perf_event_header *record)
{
	return (struct cursor) { (const u8 *)(record + 1), record->size - sizeof(*record), false };
}

#endif
