/* SPDX-License-Identifier: GPL-2.0 */
/* Finds PMUs in sysfs. */
#ifndef SELFTEST_PMU_H
#define SELFTEST_PMU_H

#include <sched.h>

#include "base.h"

#define PMU_DIRECTORY	"/sys/bus/event_source/devices/"

struct pmu {
	const char *name;
	u32 type;
	bool builtin;
	cpu_set_t cpus;
};

/* The PMU that serves @cpu. The case is skipped if there is none. */
struct pmu module_pmu(int cpu);
struct pmu builtin_pmu(int cpu);
/* The module's, or the built-in driver's under "run --builtin". */
struct pmu tested_pmu(int cpu);
/* Pins the caller to test_cpu() and returns the tested PMU. Most cases start with it. */
struct pmu pin_to_pmu(void);
/* The first CPU that @pmu does not serve, or -1. */
int cpu_of_other_type(const struct pmu *pmu);

/* A line of the module's "stats" file. */
u64 pmu_stat(const struct pmu *pmu, const char *name);

#endif
