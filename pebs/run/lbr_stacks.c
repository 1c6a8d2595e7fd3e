// SPDX-License-Identifier: GPL-2.0
/*
 * The branch call stacks of tasks that are not running.
 *
 * They cannot live in the events, which the core swaps between related tasks,
 * and a module has no room in a task. So they are in a cache, shared by all
 * CPUs because tasks migrate. A task that has dropped out of it starts with an
 * empty stack: its chains are short for a while, but never wrong.
 */
#include <linux/hash.h>
#include <linux/mutex.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>

#include "../hw/lbr.h"
#include "lbr_stacks.h"

/* Each CPU adds 64 stacks, which take 61 KiB. */
#define SETS_PER_CPU	8
#define WAYS		8

/*
 * A stack is good only if its task has not run user code unwatched since: not on
 * another CPU, which @switches shows, and not on this one, which @regs shows.
 */
struct saved_stack {
	u64 start_time;
	pid_t pid;
	unsigned int count;
	unsigned long switches;
	struct pt_regs regs;
	u64 saved_at;
	struct pebs_record_branch branches[PEBS_MAX_BRANCHES];
};

struct stack_set {
	raw_spinlock_t lock;	/* taken under a run queue's lock, never in NMI context */
	u64 saves;
	struct saved_stack ways[WAYS];
};

static DEFINE_MUTEX(alloc_mutex);
static struct stack_set *sets;
static unsigned int nr_sets;

/*
 * Makes sure that the cache exists. Call it while the PMU is held, before adding
 * an event that needs it. It may sleep.
 */
int pebs_lbr_stacks_alloc(void)
{
	unsigned int i;
	int err;

	mutex_lock(&alloc_mutex);
	if (!sets) {
		nr_sets = SETS_PER_CPU * num_online_cpus();
		sets = kvcalloc(nr_sets, sizeof(*sets), GFP_KERNEL | __GFP_NOWARN);
		for (i = 0; sets && i < nr_sets; i++)
			raw_spin_lock_init(&sets[i].lock);
	}
	err = sets ? 0 : -ENOMEM;
	mutex_unlock(&alloc_mutex);
	return err;
}

/* Call this once every CPU has been released. */
void pebs_lbr_stacks_free(void)
{
	kvfree(sets);
	sets = NULL;
}

static struct stack_set *set_of(const struct task_struct *task)
{
	return &sets[reciprocal_scale(hash_32(task->pid, 32), nr_sets)];
}

/* Returns the task's own way, or else the one that was saved longest ago. */
static struct saved_stack *find_way(struct stack_set *set, const struct task_struct *task)
{
	struct saved_stack *stack, *oldest = set->ways;

	for (stack = set->ways; stack < set->ways + WAYS; stack++) {
		if (stack->pid == task->pid)
			return stack;
		if (stack->saved_at < oldest->saved_at)
			oldest = stack;
	}
	return oldest;
}

static bool has_user_stack(const struct task_struct *task)
{
	return !(task->flags & (PF_KTHREAD | PF_EXITING));
}

/* The scheduler counts a switch before it announces it. */
static unsigned long switches_of(const struct task_struct *task)
{
	return task->nvcsw + task->nivcsw;
}

static bool is_fresh(const struct saved_stack *stack, struct task_struct *task)
{
	return stack->pid == task->pid && stack->start_time == task->start_time &&
	       stack->switches == switches_of(task) &&
	       !memcmp(&stack->regs, task_pt_regs(task), sizeof(stack->regs));
}

/* Keeps the call stack of a task that is leaving the CPU. */
static void save_stack(const struct pebs_cpu *cpu, struct task_struct *task)
{
	struct stack_set *set = set_of(task);
	struct saved_stack *stack;

	if (!has_user_stack(task))
		return;
	raw_spin_lock(&set->lock);
	stack = find_way(set, task);
	stack->start_time = task->start_time;
	stack->pid = task->pid;
	stack->switches = switches_of(task);
	stack->regs = *task_pt_regs(task);
	stack->saved_at = ++set->saves;
	stack->count = pebs_lbr_read(&cpu->hw, stack->branches);
	raw_spin_unlock(&set->lock);
}

/* Gives a task its call stack back, if we still have it. The entries have been wiped. */
static void restore_stack(const struct pebs_cpu *cpu, struct task_struct *task)
{
	struct stack_set *set = set_of(task);
	const struct saved_stack *stack;

	if (!has_user_stack(task))
		return;
	raw_spin_lock(&set->lock);
	stack = find_way(set, task);
	if (is_fresh(stack, task))
		pebs_lbr_write(&cpu->hw, stack->branches, stack->count);
	raw_spin_unlock(&set->lock);
}

static void begin_task(const struct pebs_cpu *cpu, u64 control)
{
	pebs_lbr_wipe(&cpu->hw);
	if (pebs_branch_is_call_stack(&cpu->hw.caps->lbr, control))
		restore_stack(cpu, cpu->lbr_task);
}

/* Starts or changes the recording of branches, or stops it if @control is 0. */
void pebs_lbr_stacks_set_filter(struct pebs_cpu *cpu, u64 control)
{
	pebs_assert_section(cpu);
	pebs_assert(!in_nmi());
	if (control)
		begin_task(cpu, control);
	pebs_lbr_set_filter(&cpu->hw, control);
}

/* Hands the running branch records to the next task. The buffer has just been flushed. */
void pebs_lbr_stacks_switch(struct pebs_cpu *cpu, struct task_struct *prev,
			    struct task_struct *next)
{
	pebs_assert_section(cpu);
	pebs_assert(!in_nmi() && !(cpu->hw.enabled & cpu->hw.recording));
	if (pebs_branch_is_call_stack(&cpu->hw.caps->lbr, cpu->hw.lbr_control))
		save_stack(cpu, prev);
	pebs_lbr_stacks_set_task(cpu, next);
	begin_task(cpu, cpu->hw.lbr_control);
}
