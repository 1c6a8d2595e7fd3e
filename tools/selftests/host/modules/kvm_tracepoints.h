/* SPDX-License-Identifier: GPL-2.0 */
/* KVM exports these, but keeps their header to itself. */
#ifndef KVM_TRACEPOINTS_H
#define KVM_TRACEPOINTS_H

#include <linux/tracepoint.h>

struct kvm_vcpu;
typedef void entry_probe(void *data, struct kvm_vcpu *vcpu, bool force_immediate_exit);
typedef void exit_probe(void *data, struct kvm_vcpu *vcpu, u32 isa);

extern struct tracepoint __tracepoint_kvm_entry, __tracepoint_kvm_exit;

#endif
