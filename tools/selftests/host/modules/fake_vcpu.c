// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for kvm-intel.ko, since the lab has no VMX. Like that module it needs kvm.ko, fires
 * its tracepoints around guest mode, and emulates a counter with a pinned event on its caller.
 *
 * Writing N to a file of /sys/kernel/debug/fake_vcpu makes N loads from "memory":
 *   run		in the host, then in guest mode, then in the host again
 *   run_unannounced	the same, without the tracepoints
 *   fail_entry		in the host, before an entry that fails and so has no exit
 * Writing 1 or 0 to "counter" makes or frees the event. Reading it tells whether that runs.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/perf_event.h>

#include "control.h"
#include "kvm_tracepoints.h"

#define ISA_VMX	1

static u64 memory, memory_address;
static struct perf_event *counter;
static struct dentry *directory;

static void load(u64 count)
{
	while (count--)
		READ_ONCE(memory);
}

static void announce_entry(void)
{
	struct tracepoint_func *probe = rcu_dereference_sched(__tracepoint_kvm_entry.funcs);

	for (; probe && probe->func; probe++)
		((entry_probe *)probe->func)(probe->data, NULL, false);
}

static void announce_exit(void)
{
	struct tracepoint_func *probe = rcu_dereference_sched(__tracepoint_kvm_exit.funcs);

	for (; probe && probe->func; probe++)
		((exit_probe *)probe->func)(probe->data, NULL, ISA_VMX);
}

static int run(void *unannounced, u64 loads)
{
	local_irq_disable();
	load(loads);
	if (!unannounced)
		announce_entry();
	model_guest_mode(true);
	load(loads);
	model_guest_mode(false);
	if (!unannounced)
		announce_exit();
	load(loads);
	local_irq_enable();
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(run_operations, NULL, run, "%llu\n");

static int fail_entry(void *unused, u64 loads)
{
	local_irq_disable();
	load(loads);
	announce_entry();
	local_irq_enable();
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(fail_entry_operations, NULL, fail_entry, "%llu\n");

static int counter_runs(void *unused, u64 *runs)
{
	*runs = counter && READ_ONCE(counter->state) == PERF_EVENT_STATE_ACTIVE;
	return 0;
}

static int set_counter(void *unused, u64 wanted)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = 0xc4,
		.pinned = true,
		.exclude_host = true,
		.sample_period = BIT_ULL(30),
	};
	struct perf_event *event;

	if (counter)
		perf_event_release_kernel(counter);
	event = wanted ? perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL) : NULL;
	counter = IS_ERR(event) ? NULL : event;
	return PTR_ERR_OR_ZERO(event);
}
DEFINE_DEBUGFS_ATTRIBUTE(counter_operations, counter_runs, set_counter, "%llu\n");

static int __init vcpu_init(void)
{
	memory_address = (unsigned long)&memory;
	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_x64("memory", 0400, directory, &memory_address);
	debugfs_create_file_unsafe("run", 0200, directory, NULL, &run_operations);
	debugfs_create_file_unsafe("run_unannounced", 0200, directory, directory, &run_operations);
	debugfs_create_file_unsafe("fail_entry", 0200, directory, NULL, &fail_entry_operations);
	debugfs_create_file_unsafe("counter", 0600, directory, NULL, &counter_operations);
	return 0;
}
module_init(vcpu_init);

static void __exit vcpu_exit(void)
{
	debugfs_remove(directory);
	set_counter(NULL, false);
}
module_exit(vcpu_exit);

MODULE_DESCRIPTION("A virtual CPU without VMX, for the pebs selftests");
MODULE_LICENSE("GPL");
