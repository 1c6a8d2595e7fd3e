/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LIB_ENCODE_H
#define PEBS_LIB_ENCODE_H

#include <linux/types.h>
#include <uapi/linux/perf_event.h>

#include "assign.h"
#include "lbr_format.h"
#include "caps.h"

#define PEBS_DEFAULT_LATENCY	30

/* These fields are in the record, or stay the same until the next drain. */
#define PEBS_RECORD_ONLY_FIELDS							\
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |	\
	 PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_STREAM_ID |		\
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_DATA_SRC |			\
	 PERF_SAMPLE_WEIGHT_TYPE)

/**
 * struct pebs_config - an event's attributes in the hardware's terms
 * @select: its event select, without the enable, interrupt and adaptive bits
 * @needs: what it needs in order to run
 * @extra: its row if it has an extra register; for an off-core event, the first
 *	register's row
 * @branches: its branch filter, if @needs has one
 * @access: how its records are decoded
 * @parts: the PEBS_PART_* that its records need
 * @min_period: the shortest period that it may have
 * @limits_unknown: its core has no row, so @needs may allow too many counters
 * @precise: it samples through PEBS
 * @exclusive: its group wants the counters to itself
 * @host_only: it stops while a guest runs, as PEBS always must
 * @guest_only: it runs only then
 * @needs_aux: PEBS_CODE_MEM_LOADS_AUX must count beside it
 * @batchable: its samples are the same however late they are delivered
 * @unwinds: the core walks or copies a stack at delivery
 * @chain_in_branches: its call chain is the branch call stack, so no stack is walked
 */
struct pebs_config {
	u64 select;
	struct pebs_needs needs;
	const struct pebs_extra_event *extra;
	struct pebs_branch_filter branches;
	enum omr_access access;
	unsigned int parts;
	unsigned int min_period;
	bool limits_unknown;
	bool precise;
	bool exclusive;
	bool host_only;
	bool guest_only;
	bool needs_aux;
	bool batchable;
	bool unwinds;
	bool chain_in_branches;
};

/**
 * struct pebs_refusal - why an event cannot be opened
 * @error: -EINVAL if it is malformed, -EOPNOTSUPP if it is beyond us; else 0
 * @reason: the cause and the remedy, for the kernel log
 */
struct pebs_refusal {
	int error;
	const char *reason;
};

struct pebs_refusal pebs_encode(const struct pebs_caps *caps, const struct perf_event_attr *attr,
				struct pebs_config *config);

#endif
