// SPDX-License-Identifier: GPL-2.0
/* Compiles on every kernel. If it does not, the other probes mean nothing. */
#include <linux/perf_event.h>

static_assert(offsetof(struct perf_event, overflow_handler));
