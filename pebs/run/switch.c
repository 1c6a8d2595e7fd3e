// SPDX-License-Identifier: GPL-2.0
/*
 * A record does not say which task made it, so the buffer is drained before the
 * task leaves the CPU.
 *
 * perf's callbacks do not tell us when that is: system-wide events stay on, and
 * the core swaps related tasks' contexts without removing their events. So we
 * use the scheduler's tracepoints, and only while we hold the PMU.
 */
#include <linux/binfmts.h>
#include <linux/tracepoint.h>

#include "../hw/buffer.h"
#include "../hw/lbr.h"
#include "commit.h"
#include "lbr_stacks.h"
#include "switch.h"

static noinline void drain_for_task(struct pebs_cpu *cpu)
{
	pebs_enter(cpu);
	pebs_flush(cpu);
	pebs_leave(cpu);
}

/* The counters stay stopped throughout, or a record of @prev's branches would go to @next. */
static noinline void switch_branches(struct pebs_cpu *cpu, struct task_struct *prev,
				     struct task_struct *next)
{
	pebs_enter(cpu);
	pebs_flush(cpu);
	pebs_lbr_stacks_switch(cpu, prev, next);
	pebs_leave(cpu);
}

/* Interrupts are off, and @prev is still current. Wake-ups from here go through irq_work. */
static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	struct pebs_cpu *cpu = pebs_this_cpu();

	if (cpu->hw.lbr_control)
		switch_branches(cpu, prev, next);
	else if (cpu->hw.recording && pebs_buffer_fill(&cpu->hw))
		drain_for_task(cpu);
	/* A cgroup's event can start the branch records while @prev is still current. */
	pebs_lbr_stacks_set_task(cpu, next);
}

/* A thread can be reaped before its last switch, and has no id in a namespace after that. */
static void on_exit(PEBS_EXIT_PROBE_PARAMETERS)
{
	unsigned long flags;

	local_irq_save(flags);
	drain_for_task(pebs_this_cpu());
	local_irq_restore(flags);
}

/* The old program's calls never return, and would lie under every chain of the new one. */
static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *program)
{
	struct pebs_cpu *cpu;
	unsigned long flags;

	local_irq_save(flags);
	cpu = pebs_this_cpu();
	if (cpu->hw.lbr_control)
		pebs_lbr_wipe(&cpu->hw);
	local_irq_restore(flags);
}

static struct probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
} probes[] = {
	{ "sched_switch", on_switch },
	{ "sched_process_exit", on_exit },
	{ "sched_process_exec", on_exec },
};

static void __init match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct probe *probe = data;

	if (!strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

/* Finds the tracepoints, which are not exported. */
int __init pebs_switch_init(void)
{
	struct probe *probe;

	for (probe = probes; probe < probes + ARRAY_SIZE(probes); probe++) {
		for_each_kernel_tracepoint(match_tracepoint, probe);
		if (!probe->tracepoint) {
			pr_err("this kernel lacks the tracepoint %s\n", probe->name);
			return -ENODEV;
		}
	}
	return 0;
}

static void detach_first(unsigned int count)
{
	while (count--)
		tracepoint_probe_unregister(probes[count].tracepoint, probes[count].function, NULL);
}

static void note_current(void *unused)
{
	pebs_lbr_stacks_set_task(pebs_this_cpu(), current);
}

/* Starts following task switches. It may sleep. */
int pebs_switch_attach(void)
{
	unsigned int i;
	int err;

	for (i = 0; i < ARRAY_SIZE(probes); i++) {
		err = tracepoint_probe_register(probes[i].tracepoint, probes[i].function, NULL);
		if (err) {
			detach_first(i);
			return err;
		}
	}
	on_each_cpu(note_current, NULL, true);
	return 0;
}

/* A probe may still be running when this returns. */
void pebs_switch_detach(void)
{
	detach_first(ARRAY_SIZE(probes));
}
