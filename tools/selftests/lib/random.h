/* SPDX-License-Identifier: GPL-2.0 */
/* Seeded choices, and events made of them. */
#ifndef SELFTEST_RANDOM_H
#define SELFTEST_RANDOM_H

#include <linux/perf_event.h>

#include "pmu.h"

#define PICK(array)	(*({ __auto_type all = &(array); &(*all)[below(ARRAY_SIZE(*all))]; }))

void random_seed(u64 seed);
u64 below(u64 limit);
bool one_in(u64 cases);
/* Valid more often than not. The mistakes are of the kind that only the module can see. */
struct perf_event_attr random_attr(const struct pmu *pmu);

#endif
