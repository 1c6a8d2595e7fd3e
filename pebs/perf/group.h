/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_PERF_GROUP_H
#define PEBS_PERF_GROUP_H

#include "../state.h"

int pebs_group_validate(struct pebs_event *pe);

#endif
