/* SPDX-License-Identifier: GPL-2.0 */
/* Reads perf's ring buffer. */
#ifndef SELFTEST_RING_H
#define SELFTEST_RING_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "base.h"

struct sample_regs {
	u64 abi;
	u64 value[64];		/* indexed by PERF_REG_X86_* */
};

/* Fields that were not asked for are zero. The pointers last until the ring is read again. */
struct sample {
	const struct perf_event_header *header;
	u16 misc;
	u64 id, ip;
	u32 pid, tid;
	u64 time, addr, stream_id;
	u32 cpu;
	u64 period;
	u64 nr_values;
	u64 values[32];		/* PERF_SAMPLE_READ: the count of each member */
	u64 nr_ips;
	const u64 *ips;
	u32 raw_size;
	const void *raw;
	u64 nr_branches, hw_idx;
	const struct perf_branch_entry *branches;
	struct sample_regs user_regs;
	u64 stack_size, stack_used;
	const void *stack;
	union perf_sample_weight weight;
	u64 data_src, transaction;
	struct sample_regs intr_regs;
	u64 phys_addr, cgroup, data_page_size, code_page_size;
};

struct ring {
	int fd;
	struct perf_event_attr attr;
	struct perf_event_mmap_page *control;
	u64 lost;		/* the sum of the PERF_RECORD_LOST records read so far */
	void *copy;		/* of the last record read */
};

/* Maps at least @bytes for an open event. */
struct ring ring_map(int fd, const struct perf_event_attr *attr, size_t bytes);
/* Opens an event that is in no group, and maps it. */
struct ring ring_open(const struct perf_event_attr *attr, pid_t pid, int cpu, size_t bytes);
/* Unmaps the ring and closes its event. */
void ring_close(struct ring *ring);

/* The next record of any type, or NULL. */
const struct perf_event_header *ring_next_record(struct ring *ring);
/* The next sample, passing over other records. */
bool ring_next(struct ring *ring, struct sample *sample);
/* Reads all that is there and returns the number of samples. */
u64 ring_count(struct ring *ring);
/* Fails the case unless the fields fill the record exactly. */
void sample_parse(const struct perf_event_attr *attr, const struct perf_event_header *header,
		  struct sample *sample);

#endif
