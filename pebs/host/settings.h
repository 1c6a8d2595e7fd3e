/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HOST_SETTINGS_H
#define PEBS_HOST_SETTINGS_H

#include <linux/perf_event.h>

#include "../lib/throttle.h"

int pebs_settings_init(void);
void pebs_settings_exit(void);
int pebs_read_limits(struct pebs_limits *limits);
int pebs_pause_watchdog(void);
void pebs_resume_watchdog(void);
int pebs_clear_dirty_counters(const struct pmu *driver);

#endif
