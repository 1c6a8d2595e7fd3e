/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_SAMPLE_H
#define PEBS_SAMPLE_H

#include "input/header.h"

struct thread;

/*
 * What the event's sample_type lacks is 0, except that @cpu, @pid and @tid are
 * then -1. The pointers hold only until the next sample is read.
 */
struct sample {
	struct event *event;
	struct thread *thread;	/* with its process's mappings as they were at the time */
	u64 time;		/* in nanoseconds, by the event's clock */
	u64 ip;
	u64 address;
	u64 physical_address;
	u64 period;		/* the events that it stands for; never 0 */
	u64 latency;
	u64 data_src;
	int cpu;
	int pid;
	int tid;
	bool in_guest;
	/* Innermost first, with the PERF_CONTEXT_* marks. These two may be unaligned. */
	struct cursor callchain;
	/* struct perf_branch_entry, newest first. */
	struct cursor branches;
};

/* Fills in all but the thread. Returns false if the record is damaged. */
bool parse_sample(const struct header *header, const struct perf_event_header *record,
		  struct sample *sample);

/* The time of any of the kernel's records, or 0 if it has none. */
u64 record_time(const struct header *header, const struct perf_event_header *record);

/* The upper half of the address space is the same in every process. */
static inline bool is_kernel_address(u64 address)
{
	return (__s64)address < 0;
}

#endif
