/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_PERF_CALLBACKS_H
#define PEBS_PERF_CALLBACKS_H

#include <linux/perf_event.h>

/* Every one of our PMUs starts as a copy of this. */
extern const struct pmu pebs_pmu_template;

#endif
