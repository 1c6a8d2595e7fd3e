// SPDX-License-Identifier: GPL-2.0
/* Since 6.3: the core keeps the sample fields that a driver has supplied. */
#include <linux/perf_event.h>

static_assert(offsetof(struct perf_sample_data, dyn_size));
