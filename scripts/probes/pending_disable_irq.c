// SPDX-License-Identifier: GPL-2.0
/* Since 6.11: disabling an event from NMI has a work item of its own. */
#include <linux/perf_event.h>

static_assert(offsetof(struct perf_event, pending_disable_irq));
