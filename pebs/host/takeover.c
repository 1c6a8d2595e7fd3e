// SPDX-License-Identifier: GPL-2.0
/*
 * Taking one CPU's counters and giving them back.
 *
 * Taking has two layers: the placeholder and the buffer, and on top of those
 * the registers. Suspend and reboot undo only the top layer. Events stay on a
 * disarmed CPU without running, and run again when it is armed.
 */
#include <linux/smp.h>

#include "../hw/buffer.h"
#include "../run/commit.h"
#include "takeover.h"
#include "../run/place.h"
#include "../hw/lbr.h"
#include "placeholder.h"
#include "../sample/pt_regs.h"
#include "../run/timer.h"

static bool shutting_down;

/**
 * pebs_cpus_alloc() - allocate the CPUs' state
 *
 * Return: 0 or -ENOMEM.
 */
int __init pebs_cpus_alloc(void)
{
	unsigned int number;

	pebs_cpus = alloc_percpu_gfp(struct pebs_cpu, GFP_KERNEL | __GFP_NOWARN);
	if (!pebs_cpus)
		return -ENOMEM;
	for_each_possible_cpu(number) {
		struct pebs_cpu *cpu = per_cpu_ptr(pebs_cpus, number);

		pebs_group_init_helper(&cpu->slots.helper);
		pebs_regs_init(cpu);
		pebs_timer_init(cpu);
	}
	return 0;
}

/**
 * pebs_cpus_free() - free the CPUs' state
 */
void pebs_cpus_free(void)
{
	free_percpu(pebs_cpus);
}

/**
 * pebs_cpu_arm() - take this CPU's registers over, if it has a placeholder
 * @unused: for smp_call_function_single()
 *
 * Interrupts are off.
 */
void pebs_cpu_arm(void *unused)
{
	struct pebs_cpu *cpu = pebs_this_cpu();

	if (!cpu->hold.placeholder || cpu->hold.owned || READ_ONCE(shutting_down))
		return;
	pebs_enter(cpu);
	pebs_save_counters(&cpu->hw);
	pebs_lbr_save_controls(&cpu->hw);
	if (cpu->hw.buffer.base)
		cpu->hw.ops->attach(&cpu->hw);

	cpu->hw.halted = false;
	cpu->load.in_guest = false;
	cpu->hold.usable = cpu->pmu->caps.counters & cpu->hw.global_control;
	WRITE_ONCE(cpu->hold.owned, true);
	pebs_unmask_pmi();
	if (cpu->slots.schedule.used && !cpu->timer.running)
		pebs_timer_start(cpu);
	pebs_leave(cpu);
}

/**
 * pebs_cpu_disarm() - stop this CPU's events and restore its registers, if they are ours
 * @unused: for smp_call_function_single()
 *
 * Interrupts are off.
 */
void pebs_cpu_disarm(void *unused)
{
	struct pebs_cpu *cpu = pebs_this_cpu();

	if (!cpu->hold.owned)
		return;
	pebs_enter(cpu);
	cpu->hold.usable = 0;
	pebs_commit(cpu);

	if (cpu->hw.buffer.base)
		cpu->hw.ops->detach(&cpu->hw);
	pebs_restore_registers(&cpu->hw);
	pebs_acknowledge(pebs_read_status());
	cpu->nmi.late_pmi = true;
	WRITE_ONCE(cpu->hold.owned, false);
	pebs_write_global_control(cpu->hw.global_control);
	pebs_leave(cpu);
}

/*
 * The driver has just set GLOBAL_CTRL to all the counters that it knows, as it
 * will again without notice. A counter that it does not know would stop then.
 */
static void adopt(void *placeholder)
{
	struct pebs_cpu *cpu = pebs_this_cpu();

	cpu->hold.placeholder = placeholder;
	cpu->hw.global_control = pebs_rdmsr(MSR_CORE_PERF_GLOBAL_CTRL);
	pebs_cpu_arm(NULL);
}

/**
 * pebs_cpu_take() - take a CPU's counters from the built-in driver
 * @number: an online CPU, with hotplug locked out
 *
 * May sleep. A refusal is logged, unless it is for lack of memory.
 *
 * Return: 0 or an error.
 */
int pebs_cpu_take(unsigned int number)
{
	struct pebs_cpu *cpu = per_cpu_ptr(pebs_cpus, number);
	struct pebs_pmu *pmu = cpu->pmu;
	struct perf_event *placeholder;
	int err;

	if (!pmu)
		return 0;
	placeholder = pebs_placeholder_create(number);
	if (IS_ERR(placeholder))
		return PTR_ERR(placeholder);

	err = pmu->buffer->alloc(&cpu->hw, number);
	if (err) {
		pebs_free_buffer(&cpu->hw.buffer);
		perf_event_release_kernel(placeholder);
		return err;
	}
	smp_call_function_single(number, adopt, placeholder, true);

	pmu->no_buffer = !cpu->hw.buffer.base;
	pmu->counters = pmu->caps.counters & cpu->hw.global_control;
	if (pmu->counters != pmu->caps.counters)
		pr_info_once("this kernel's driver turns counters %#llx of %s off, so we do without\n",
			     pmu->caps.counters & ~pmu->counters, pmu->pmu.name);
	return 0;
}

/**
 * pebs_cpu_give_back() - undo pebs_cpu_take(), if the CPU was taken
 * @number: an online CPU, with hotplug locked out
 *
 * May sleep.
 */
void pebs_cpu_give_back(unsigned int number)
{
	struct pebs_cpu *cpu = per_cpu_ptr(pebs_cpus, number);

	if (!cpu->hold.placeholder)
		return;
	smp_call_function_single(number, pebs_cpu_disarm, NULL, true);
	pebs_timer_cancel(cpu);
	pebs_free_buffer(&cpu->hw.buffer);
	perf_event_release_kernel(cpu->hold.placeholder);
	cpu->hold.placeholder = NULL;
}

/**
 * pebs_cpus_shut_down() - disarm every CPU for good. May sleep.
 */
void pebs_cpus_shut_down(void)
{
	WRITE_ONCE(shutting_down, true);
	on_each_cpu(pebs_cpu_disarm, NULL, true);
}
