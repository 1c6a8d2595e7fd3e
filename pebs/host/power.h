/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HOST_POWER_H
#define PEBS_HOST_POWER_H

int pebs_power_init(void);
void pebs_power_exit(void);

#endif
