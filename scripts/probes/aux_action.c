// SPDX-License-Identifier: GPL-2.0
/* Since 6.13, and backported: an event can pause an AUX trace. */
#include <linux/perf_event.h>

static_assert(offsetof(struct perf_event_attr, aux_action));
