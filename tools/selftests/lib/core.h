/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each kind of core can do, by Intel's event lists. The tests keep their own table, so
 * that no expected value comes from the module.
 */
#ifndef SELFTEST_CORE_H
#define SELFTEST_CORE_H

#include "event.h"
#include "ring.h"

#define LOADS_HELPER	0x8203

struct core {
	const char *name;
	const char *vectors;		/* its file in tools/vectors/data-source */
	bool server_differs;		/* if so, a server's file ends in "-server" */
	int counters;			/* general ones */
	u32 fixed;			/* masks of counters: the fixed ones that exist, */
	u32 loads, stores;		/* those for precise "loads" and "stores" */
	u32 all_loads;			/* and those for ALL_LOADS and ALL_STORES */
	bool needs_helper;		/* for the data source of loads */
	bool one_latency;		/* it has no instruction latency */
	bool plain_stores;		/* its stores have no latency */
	u16 response[5];		/* an event for each response register, then 0 */
	u64 response_bits;		/* those valid in the first */
	u16 front_end;			/* the event of the front-end register, or 0 */
};

/* The core on which the pinned caller runs. Skips the case if it is not in the table. */
const struct core *this_core(void);

/* What Linux 7.3 reports as data_src. Both are 0 for a word that the file leaves out. */
struct vector {
	u64 load, store;
};

/* Those of this_core(), indexed by the 16-bit word. */
const struct vector *read_vectors(void);

/* ring_open() for "loads", with the leader that the built-in driver demands on some cores. */
struct ring loads_ring_open(const struct pmu *pmu, const struct perf_event_attr *attr, pid_t pid,
			    int cpu, size_t bytes);

#endif
