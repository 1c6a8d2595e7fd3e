/* SPDX-License-Identifier: GPL-2.0 */
/* The module's statistics over a stretch of time, checked against the model's own counts. */
#ifndef SELFTEST_STATS_H
#define SELFTEST_STATS_H

#include "base.h"

/* Summed over the module's PMUs. */
struct stats {
	u64 records, delivered, filtered, stopped, unowned, damaged, full;
	u64 missed, interrupts, throttles, repairs;
	/* By the model: records written, records dropped, and accesses that faulted. */
	u64 written, dropped, faults;
};

/* A line of "stats", summed over the module's PMUs. */
u64 total_stat(const char *name);
struct stats stats_open(void);
/* What has happened since @opened, once nothing records. Fails the case unless it balances. */
struct stats stats_close(const struct stats *opened);

#endif
