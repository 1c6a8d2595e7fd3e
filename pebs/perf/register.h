/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_PMU_H
#define PEBS_PMU_H

int pebs_pmus_check(void);
int pebs_pmus_register(void);
void pebs_pmus_unregister(void);

#endif
