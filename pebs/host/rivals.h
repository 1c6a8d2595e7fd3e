/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HOST_RIVALS_H
#define PEBS_HOST_RIVALS_H

int pebs_guest_check_counters(void);

#endif
