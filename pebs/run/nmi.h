/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_RUN_NMI_H
#define PEBS_RUN_NMI_H

int pebs_nmi_init(void);
void pebs_nmi_exit(void);

#endif
