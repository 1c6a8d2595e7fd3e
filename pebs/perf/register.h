/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_PERF_REGISTER_H
#define PEBS_PERF_REGISTER_H

int pebs_pmus_check(void);
int pebs_pmus_register(void);
void pebs_pmus_unregister(void);

#endif
