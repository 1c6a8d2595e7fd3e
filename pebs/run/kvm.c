// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping out of KVM's guests.
 *
 * KVM switches only the counters that the built-in driver knows. Ours would run
 * on in guest mode, where the CPU takes the buffer's address as the guest's and
 * writes records into its memory. KVM's entry and exit tracepoints bracket guest
 * mode with interrupts off, so we stop and restart there.
 */
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/tracepoint.h>

#include "commit.h"
#include "kvm.h"

struct kvm_vcpu;

/* KVM exports these. A reference by name works whether it is built in, loaded or absent. */
#define ENTRY_SYMBOL	"__tracepoint_kvm_entry"
#define EXIT_SYMBOL	"__tracepoint_kvm_exit"

static DEFINE_MUTEX(probes_mutex);
static struct tracepoint *entry_tracepoint, *exit_tracepoint;

static void set_guest_mode(bool in_guest)
{
	struct pebs_cpu *cpu = pebs_this_cpu();

	/* An NMI in guest mode can have stopped the last such counter. */
	if (!cpu->commit.in_guest &&
	    !(cpu->commit.host_only | cpu->commit.guest_only | cpu->hw.lbr_control))
		return;
	pebs_enter(cpu);
	pebs_set_guest_mode(cpu, in_guest);
	pebs_leave(cpu);
}

static void on_entry(void *data, struct kvm_vcpu *vcpu, bool force_immediate_exit)
{
	set_guest_mode(true);
}

static void on_exit(void *data, struct kvm_vcpu *vcpu, u32 isa)
{
	set_guest_mode(false);
}

static int attach_probe(struct tracepoint **attached, const char *symbol, void *probe)
{
	struct tracepoint *tracepoint = *attached ? NULL : __symbol_get(symbol);
	int err;

	if (!tracepoint)
		return 0;
	err = tracepoint_probe_register(tracepoint, probe, NULL);
	if (err)
		__symbol_put(symbol);
	else
		*attached = tracepoint;
	return err;
}

static void detach_probe(struct tracepoint **attached, const char *symbol, void *probe)
{
	if (*attached) {
		tracepoint_probe_unregister(*attached, probe, NULL);
		__symbol_put(symbol);
		*attached = NULL;
	}
}

/* Does nothing if KVM is not loaded, or the probes are in place. */
static int attach_probes(void)
{
	int err;

	mutex_lock(&probes_mutex);
	err = attach_probe(&exit_tracepoint, EXIT_SYMBOL, on_exit) ?:
	      attach_probe(&entry_tracepoint, ENTRY_SYMBOL, on_entry);
	mutex_unlock(&probes_mutex);
	return err;
}

/* kvm.ko runs no guest by itself. It is live by the time that kvm-intel.ko comes. */
static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;
	int err = state == MODULE_STATE_COMING ? attach_probes() : 0;

	if (err)
		pr_err("cannot keep PEBS out of guests (%d): load %s after the recording\n", err,
		       module->name);
	return notifier_from_errno(err);
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

/* Follows guest entries, now or once KVM is loaded. It may sleep. */
int pebs_kvm_attach(void)
{
	int err = register_module_notifier(&module_notifier);

	if (err)
		return err;
	err = attach_probes();
	if (err)
		pebs_kvm_detach();
	return err;
}

/* A probe may still be running when this returns. */
void pebs_kvm_detach(void)
{
	unregister_module_notifier(&module_notifier);
	detach_probe(&entry_tracepoint, ENTRY_SYMBOL, on_entry);
	detach_probe(&exit_tracepoint, EXIT_SYMBOL, on_exit);
}
