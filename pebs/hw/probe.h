/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HW_PROBE_H
#define PEBS_HW_PROBE_H

#include "../lib/caps.h"

void pebs_tsc_init(void);
const char *pebs_read_caps(struct pebs_caps *caps);

#endif
