// SPDX-License-Identifier: GPL-2.0
/*
 * One PMU for each type of core. A CPU tells its type only to code running on
 * it, so a PMU is registered when the first CPU of its type is seen online.
 */
#include <linux/cpuhotplug.h>

#include "../host/hold.h"
#include "../host/takeover.h"
#include "../hw/buffer.h"
#include "../hw/probe.h"
#include "callbacks.h"
#include "register.h"

static const char *const names[PEBS_NR_ROLES] = {
	[PEBS_ROLE_ONLY] = "pebs",
	[PEBS_ROLE_CORE] = "pebs_core",
	[PEBS_ROLE_ATOM] = "pebs_atom",
	[PEBS_ROLE_LOWPOWER] = "pebs_lowpower",
};

/* These are indexed by role. They need no lock, since hotplug callbacks run one at a time. */
static struct pebs_pmu pmus[PEBS_NR_ROLES];
static enum cpuhp_state hotplug_state;

static int register_pmu(struct pebs_pmu *pmu, const struct pebs_caps *caps)
{
	const char *name = names[caps->role];
	int err;

	pmu->pmu = pebs_pmu_template;
	pmu->caps = *caps;
	pmu->counters = caps->counters;
	err = perf_pmu_register(&pmu->pmu, name, -1);
	if (err)
		return err;
	pmu->registered = true;

	pr_info("PMU %s: %s core, %s PEBS, %lu general and %lu fixed counters\n", name,
		caps->core->name, pebs_is_architectural(caps) ? "architectural" : "adaptive",
		hweight64(caps->counters & PEBS_GENERAL_COUNTERS),
		hweight64(caps->counters & PEBS_FIXED_COUNTERS));
	if (caps->core == &pebs_unknown_core)
		pr_notice("PMU %s: family %u model %#x is unknown: raw events count and sample precisely, but have no data source\n",
			  name, boot_cpu_data.x86, boot_cpu_data.x86_model);
	return 0;
}

/* An unknown hybrid can have two kinds of small core, which CPUID does not tell apart. */
static bool can_serve(const struct pebs_caps *caps, const struct pebs_caps *needed)
{
	return caps->format == needed->format && caps->width == needed->width &&
	       !(needed->counters & ~caps->counters) && !(needed->precise & ~caps->precise) &&
	       !(needed->extras & ~caps->extras) && !(needed->parts & ~caps->parts) &&
	       !(needed->select_bits & ~caps->select_bits) &&
	       !(needed->reloadable & ~caps->reloadable) && caps->lbr.depth >= needed->lbr.depth;
}

static int identify(struct pebs_cpu *cpu, unsigned int number)
{
	struct pebs_caps caps;
	const char *lack = pebs_read_caps(&caps);
	struct pebs_pmu *pmu = &pmus[caps.role];
	int err;

	if (!lack && pmu->registered && !can_serve(&caps, &pmu->caps))
		lack = "it offers less than the first CPU of its type";
	if (lack) {
		pr_notice("CPU %u is left out: %s\n", number, lack);
		return 0;
	}
	err = pmu->registered ? 0 : register_pmu(pmu, &caps);
	if (err)
		return err;
	cpumask_set_cpu(number, &pmu->cpus);
	pebs_hw_init(&cpu->hw, &pmu->caps);
	WRITE_ONCE(cpu->pmu, pmu);
	return 0;
}

/* This runs on the CPU, after perf and the watchdog have set it up. */
static int on_online(unsigned int number)
{
	struct pebs_cpu *cpu = per_cpu_ptr(pebs_cpus, number);
	int err = cpu->pmu ? 0 : identify(cpu, number);

	/* An error fails the loading, but must not keep a CPU offline later. */
	if (err && !hotplug_state)
		return err;
	if (err)
		pr_notice("CPU %u is left out: its PMU cannot be registered (%d)\n", number, err);
	pebs_hold_cpu_online(number);
	return 0;
}

/* This runs before perf removes the CPU's events. */
static int on_offline(unsigned int number)
{
	pebs_cpu_release(number);
	return 0;
}

static void unregister_all(void)
{
	unsigned int role;

	for (role = 0; role < PEBS_NR_ROLES; role++) {
		if (pmus[role].registered)
			perf_pmu_unregister(&pmus[role].pmu);
	}
}

/* Returns 0 if this machine has PEBS, or -ENODEV after one line that says what is missing. */
int __init pebs_pmus_check(void)
{
	struct pebs_caps caps;
	const char *lack;

	preempt_disable();
	lack = pebs_read_caps(&caps);
	preempt_enable();
	if (!lack)
		return 0;
	pr_err("%s\n", lack);
	return -ENODEV;
}

/* Registers the PMUs, and follows CPU hotplug. */
int __init pebs_pmus_register(void)
{
	int state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf/x86/pebs:online", on_online,
				      on_offline);

	if (state < 0) {
		unregister_all();
		return state;
	}
	hotplug_state = state;
	return 0;
}

/* Call this once the PMU has been released. */
void pebs_pmus_unregister(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	unregister_all();
}
