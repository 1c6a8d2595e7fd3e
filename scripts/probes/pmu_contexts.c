// SPDX-License-Identifier: GPL-2.0
/* Since 6.2: a task has one perf context, with a part for each PMU. */
#include <linux/perf_event.h>

static_assert(offsetof(struct pmu, filter));
