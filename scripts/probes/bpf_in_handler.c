// SPDX-License-Identifier: GPL-2.0
/* Until 6.9: attaching a BPF program replaces the overflow handler. */
#include <linux/perf_event.h>

static_assert(offsetof(struct perf_event, orig_overflow_handler));
