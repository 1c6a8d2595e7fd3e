// SPDX-License-Identifier: GPL-2.0
/*
 * A record does not say which task made it, so the buffer is drained before the
 * task leaves the CPU.
 *
 * perf's callbacks do not tell us when that is: system-wide events stay on, and
 * the core swaps related tasks' contexts without removing their events. So we
 * use the scheduler's tracepoints, and only while we hold the PMU.
 */
#include <linux/tracepoint.h>

#include "buffer.h"
#include "counters.h"
#include "lbr.h"
#include "tasks.h"

static struct tracepoint *switch_tracepoint, *exit_tracepoint;

static noinline void drain_for_task(struct pebs_cpu *cpu)
{
	pebs_enter(cpu);
	pebs_flush(cpu);
	pebs_leave(cpu);
}

/* Interrupts are off, and @prev is still current. Wake-ups from here go through irq_work. */
static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	struct pebs_cpu *cpu = pebs_this_cpu();

	if (cpu->recording && cpu->pmu->buffer->fill(cpu))
		drain_for_task(cpu);
	if (cpu->lbr_control)
		pebs_lbr_switch_task(cpu, prev, next);
}

/* A thread can be reaped before its last switch, and has no id in a namespace after that. */
static void on_exit(PEBS_EXIT_PROBE_PARAMETERS)
{
	unsigned long flags;

	local_irq_save(flags);
	drain_for_task(pebs_this_cpu());
	local_irq_restore(flags);
}

static void __init find_tracepoint(struct tracepoint *tracepoint, void *data)
{
	if (!strcmp(tracepoint->name, "sched_switch"))
		switch_tracepoint = tracepoint;
	else if (!strcmp(tracepoint->name, "sched_process_exit"))
		exit_tracepoint = tracepoint;
}

/**
 * pebs_tasks_init() - find the tracepoints, which are not exported
 *
 * Return: 0 or -ENODEV.
 */
int __init pebs_tasks_init(void)
{
	for_each_kernel_tracepoint(find_tracepoint, NULL);
	if (switch_tracepoint && exit_tracepoint)
		return 0;
	pr_err("this kernel lacks the tracepoint %s\n",
	       switch_tracepoint ? "sched_process_exit" : "sched_switch");
	return -ENODEV;
}

/**
 * pebs_tasks_attach() - start following task switches. May sleep.
 *
 * Return: 0 or an error.
 */
int pebs_tasks_attach(void)
{
	int err = tracepoint_probe_register(switch_tracepoint, on_switch, NULL);

	if (err)
		return err;
	err = tracepoint_probe_register(exit_tracepoint, on_exit, NULL);
	if (err)
		tracepoint_probe_unregister(switch_tracepoint, on_switch, NULL);
	return err;
}

/**
 * pebs_tasks_detach() - stop following them. A probe may still be running.
 */
void pebs_tasks_detach(void)
{
	tracepoint_probe_unregister(exit_tracepoint, on_exit, NULL);
	tracepoint_probe_unregister(switch_tracepoint, on_switch, NULL);
}
