/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_RUN_KVM_H
#define PEBS_RUN_KVM_H

int pebs_guest_attach(void);
void pebs_guest_detach(void);

#endif
