/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_RUN_SWITCH_H
#define PEBS_RUN_SWITCH_H

int pebs_tasks_init(void);
int pebs_tasks_attach(void);
void pebs_tasks_detach(void);

#endif
