// SPDX-License-Identifier: GPL-2.0
/*
 * Acquiring one CPU's counters and releasing them.
 *
 * Acquiring has two layers: the placeholder and the buffer, and on top of those
 * the registers. Suspend and reboot undo only the top layer. Events stay on a
 * detached CPU without running, and run again when it is attached.
 */
#include <linux/smp.h>

#include "../hw/buffer.h"
#include "../hw/controls.h"
#include "../hw/lbr.h"
#include "../run/commit.h"
#include "../run/nmi.h"
#include "../run/place.h"
#include "../run/timer.h"
#include "../sample/pt_regs.h"
#include "placeholder.h"
#include "takeover.h"

static bool shutting_down;

int __init pebs_cpus_alloc(void)
{
	unsigned int number;

	pebs_cpus = alloc_percpu_gfp(struct pebs_cpu, GFP_KERNEL | __GFP_NOWARN);
	if (!pebs_cpus)
		return -ENOMEM;
	for_each_possible_cpu(number) {
		struct pebs_cpu *cpu = per_cpu_ptr(pebs_cpus, number);

		pebs_place_init(cpu);
		pebs_regs_init(cpu);
		pebs_timer_init(cpu);
	}
	return 0;
}

void pebs_cpus_free(void)
{
	free_percpu(pebs_cpus);
}

/* Takes this CPU's registers over, if it has a placeholder. Interrupts are off. */
void pebs_cpu_attach(void *unused)
{
	struct pebs_cpu *cpu = pebs_this_cpu();

	if (!cpu->hold.placeholder || cpu->hold.held || READ_ONCE(shutting_down))
		return;
	pebs_enter(cpu);
	pebs_save_counters(&cpu->hw);
	pebs_lbr_save_controls(&cpu->hw);
	if (cpu->hw.buffer.base)
		cpu->hw.ops->attach(&cpu->hw);

	pebs_set_guest_mode(cpu, false);
	cpu->hold.usable = cpu->hw.caps->counters & cpu->hw.global_control;
	WRITE_ONCE(cpu->hold.held, true);
	pebs_unmask_pmi();
	if (cpu->slots.schedule.used && !cpu->timer.running)
		pebs_timer_start(cpu);
	pebs_leave(cpu);
}

/* Stops this CPU's events and restores its registers, if they are ours. Interrupts are off. */
void pebs_cpu_detach(void *unused)
{
	struct pebs_cpu *cpu = pebs_this_cpu();

	if (!cpu->hold.held)
		return;
	pebs_enter(cpu);
	cpu->hold.usable = 0;
	pebs_commit(cpu);

	if (cpu->hw.buffer.base)
		cpu->hw.ops->detach(&cpu->hw);
	pebs_restore_registers(&cpu->hw);
	pebs_acknowledge(pebs_read_status());
	pebs_nmi_expect_late(cpu);
	WRITE_ONCE(cpu->hold.held, false);
	pebs_write_global_control(cpu->hw.global_control);
	pebs_leave(cpu);
}

static void attach_first_time(void *placeholder)
{
	struct pebs_cpu *cpu = pebs_this_cpu();

	cpu->hold.placeholder = placeholder;
	pebs_save_global_control(&cpu->hw);
	pebs_cpu_attach(NULL);
}

/*
 * Takes an online CPU's counters from the built-in driver, with hotplug locked
 * out. It may sleep. A refusal is logged, unless it is for lack of memory.
 */
int pebs_cpu_acquire(unsigned int number)
{
	struct pebs_cpu *cpu = per_cpu_ptr(pebs_cpus, number);
	struct pebs_pmu *pmu = cpu->pmu;
	struct perf_event *placeholder;
	int err;

	might_sleep();
	if (!pmu)
		return 0;
	placeholder = pebs_placeholder_create(number);
	if (IS_ERR(placeholder))
		return PTR_ERR(placeholder);

	err = cpu->hw.ops->alloc(&cpu->hw, number);
	if (err) {
		pebs_free_buffer(&cpu->hw);
		perf_event_release_kernel(placeholder);
		return err;
	}
	smp_call_function_single(number, attach_first_time, placeholder, true);

	pmu->no_buffer = !cpu->hw.buffer.base;
	pmu->counters = pmu->caps.counters & cpu->hw.global_control;
	if (pmu->counters != pmu->caps.counters)
		pr_info_once("this kernel's driver turns counters %#llx of %s off, so we do without\n",
			     pmu->caps.counters & ~pmu->counters, pmu->pmu.name);
	return 0;
}

/* Undoes pebs_cpu_acquire(), if that succeeded, with hotplug locked out. It may sleep. */
void pebs_cpu_release(unsigned int number)
{
	struct pebs_cpu *cpu = per_cpu_ptr(pebs_cpus, number);

	might_sleep();
	if (!cpu->hold.placeholder)
		return;
	smp_call_function_single(number, pebs_cpu_detach, NULL, true);
	pebs_timer_cancel(cpu);
	pebs_free_buffer(&cpu->hw);
	perf_event_release_kernel(cpu->hold.placeholder);
	cpu->hold.placeholder = NULL;
}

/* Detaches every CPU for good. It may sleep. */
void pebs_cpus_shut_down(void)
{
	WRITE_ONCE(shutting_down, true);
	on_each_cpu(pebs_cpu_detach, NULL, true);
}
