/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_RUN_KVM_H
#define PEBS_RUN_KVM_H

int pebs_kvm_attach(void);
void pebs_kvm_detach(void);

#endif
