/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HOST_RIVALS_H
#define PEBS_HOST_RIVALS_H

int pebs_check_guest_counters(void);

#endif
