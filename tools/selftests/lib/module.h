/* SPDX-License-Identifier: GPL-2.0 */
/* Loading the module and the test modules, and what the module must leave behind. */
#ifndef SELFTEST_MODULE_H
#define SELFTEST_MODULE_H

#include "pmu.h"

/* Each returns 0 or -errno. The module is $PEBS_KO, so only the lab has it. */
int try_load(void);
int try_unload(void);

/* Loads a module of host/modules, unless it is loaded. */
void load_test_module(const char *name);
/* How many NMIs no handler has claimed. From the first call on, they do not reach the log. */
u64 unclaimed_nmis(void);

/* Waits until no event is open and the PMU is given back. The core frees some events late. */
void check_idle(void);
/* Records a known workload on @cpu, to which it pins the caller. Call workload_buffer() first. */
void check_records_on(int cpu);

/* Whether the PMU has architectural PEBS, and no DS area. */
bool is_architectural(const struct pmu *pmu);

#endif
