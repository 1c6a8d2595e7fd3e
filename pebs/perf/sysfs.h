/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_PERF_SYSFS_H
#define PEBS_PERF_SYSFS_H

#include <linux/sysfs.h>

extern const struct attribute_group *pebs_attribute_groups[];

#endif
