/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the filter inside "perf script" sends to the command. For each sample:
 *
 *	struct stream_sample
 *	with STREAM_NAMES: the thread's name and the function's
 *	with STREAM_BRANCHES, oldest first, for each branch:
 *		struct stream_branch, and the names of the functions at both ends
 *
 * A name ends in a zero byte.
 */
#ifndef PEBS_STREAM_H
#define PEBS_STREAM_H

#include <linux/types.h>

#define STREAM_FD	9

/* The filter's one argument. Looking symbols up takes most of perf's time. */
#define STREAM_PLAIN	"plain"
#define STREAM_NAMES	"names"
#define STREAM_BRANCHES	"branches"

struct stream_sample {
	__u64 fields;		/* PERF_SAMPLE_* */
	__u64 branch_filter;	/* PERF_SAMPLE_BRANCH_* */
	__u64 data_src;
	__u64 latency;
	__u64 address;
	__u64 nr_branches;
	__s32 pid;
	__s32 tid;
};

struct stream_branch {
	__u64 from;
	__u64 to;
	__u32 cycles;		/* since the branch before */
	__u16 type;		/* PERF_BR_* */
	__u16 to_entry;		/* the target is a function's first instruction */
};

#endif
