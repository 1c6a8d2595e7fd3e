/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HOST_PLACEHOLDER_H
#define PEBS_HOST_PLACEHOLDER_H

#include <linux/perf_event.h>

struct perf_event *pebs_placeholder_create(unsigned int cpu);

#endif
