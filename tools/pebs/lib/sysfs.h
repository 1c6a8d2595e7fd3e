/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_SYSFS_H
#define PEBS_SYSFS_H

#include "lib/util.h"

/* The names of the module's PMUs: none if it is not loaded, several on a hybrid CPU. */
const struct list *pmu_names(void);

/* Returns one of a PMU's sysfs files, or NULL. The caller frees it. */
char *pmu_read(const char *pmu, const char *file);
bool pmu_has(const char *pmu, const char *file);

#endif
