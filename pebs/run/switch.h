/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_RUN_SWITCH_H
#define PEBS_RUN_SWITCH_H

int pebs_switch_init(void);
int pebs_switch_attach(void);
void pebs_switch_detach(void);

#endif
