/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_PERF_OPEN_H
#define PEBS_PERF_OPEN_H

#include <linux/perf_event.h>

int pebs_event_init(struct perf_event *event);
int pebs_check_period(struct perf_event *event, u64 period);

#endif
