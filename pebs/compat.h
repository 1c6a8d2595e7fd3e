/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between the kernels that we build on. Each HAVE_* comes from
 * compiling the file of that name in scripts/probes/, because stable and vendor
 * kernels change interfaces without changing their version.
 */
#ifndef PEBS_COMPAT_H
#define PEBS_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/sched.h>
#include <linux/syscore_ops.h>
#include <linux/version.h>

#include "probes.h"

#ifdef HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif

#if KERNEL_VERSION(6, 1, 0) > LINUX_VERSION_CODE
#error "pebs needs Linux 6.1 or later"
#endif
#if !defined(CONFIG_X86_64) || !defined(CONFIG_CPU_SUP_INTEL) || !defined(CONFIG_X86_LOCAL_APIC)
#error "pebs needs CONFIG_X86_64, CONFIG_CPU_SUP_INTEL and CONFIG_X86_LOCAL_APIC"
#endif
#if !defined(CONFIG_PERF_EVENTS) || !defined(CONFIG_TRACEPOINTS)
#error "pebs needs CONFIG_PERF_EVENTS and CONFIG_TRACEPOINTS"
#endif
#ifndef HAVE_BASELINE
#error "a probe that must always compile did not: see probes/baseline.log"
#endif

/* Newer cores keep a sample's IP and registers if we supply them. Older ones overwrite them. */
#ifdef HAVE_SAMPLE_DYN_SIZE
#define PEBS_CORE_KEEPS_FIELDS	true
#else
#define PEBS_CORE_KEEPS_FIELDS	false
#endif

/* Makes @sample hold the fields in @flags, none of which varies in size. */
static inline void pebs_sample_reset(struct perf_sample_data *sample, u64 flags)
{
	sample->sample_flags = flags;
#ifdef HAVE_SAMPLE_DYN_SIZE
	sample->dyn_size = 0;
#endif
}

/* Marks a field of @size bytes as supplied. */
static inline void pebs_sample_add(struct perf_sample_data *sample, u64 field, size_t size)
{
	sample->sample_flags |= field;
#ifdef HAVE_SAMPLE_DYN_SIZE
	sample->dyn_size += size;
#endif
}

static inline void pebs_disable_inatomic(struct perf_event *event)
{
	event->pending_disable = 1;
#ifdef HAVE_PENDING_DISABLE_IRQ
	irq_work_queue(&event->pending_disable_irq);
#else
	irq_work_queue(&event->pending_irq);
#endif
}

static inline bool pebs_has_aux_action(const struct perf_event_attr *attr)
{
#ifdef HAVE_AUX_ACTION
	return attr->aux_action;
#else
	return false;
#endif
}

/*
 * Older kernels run a BPF program from the overflow handler, which we call.
 * Newer ones run it from code that no module can reach, so it would attach and
 * never run. The core refuses to attach one to an event that has a context.
 */
#ifdef HAVE_BPF_IN_HANDLER
static inline void pebs_guard_bpf(struct perf_event *event) {}

static inline bool pebs_has_bpf(const struct perf_event *event)
{
	return READ_ONCE(event->prog);
}
#else
static inline void pebs_guard_bpf(struct perf_event *event)
{
	if (!event->overflow_handler_context)
		event->overflow_handler_context = event->pmu;
}

static inline bool pebs_has_bpf(const struct perf_event *event)
{
	return false;
}
#endif

#ifdef HAVE_PMU_CONTEXTS

#define PEBS_DEFINE_FILTER(runs_on)				\
static bool pebs_filter(struct pmu *pmu, int cpu)		\
{								\
	return !(runs_on)(pmu, cpu);				\
}

#define PEBS_FILTER_CALLBACK	.filter = pebs_filter

/* Returns the context that holds a task's hardware events. Call it under RCU. */
static inline struct perf_event_context *pebs_hardware_context(struct task_struct *task)
{
	return rcu_dereference(*(struct perf_event_context __rcu __force **)&task->perf_event_ctxp);
}

static inline int pebs_prepare_context(struct perf_event *event)
{
	return 0;
}

static inline void pebs_check_context(struct perf_event *event) {}

#else /* Before 6.2 a task has a hardware and a software context, each tied to one PMU. */

#define PEBS_DEFINE_FILTER(runs_on)				\
static int pebs_filter(struct perf_event *event)		\
{								\
	return (runs_on)(event->pmu, smp_processor_id());	\
}

#define PEBS_FILTER_CALLBACK	.filter_match = pebs_filter

static inline struct perf_event_context *pebs_hardware_context(struct task_struct *task)
{
	return READ_ONCE(task->perf_event_ctxp[perf_hw_context]);
}

int pebs_prepare_context(struct perf_event *event);
void pebs_check_context(struct perf_event *event);

#endif /* HAVE_PMU_CONTEXTS */

static inline void pebs_hrtimer_setup(struct hrtimer *timer, enum hrtimer_mode mode,
				      enum hrtimer_restart (*function)(struct hrtimer *))
{
#ifdef HAVE_HRTIMER_SETUP
	hrtimer_setup(timer, function, CLOCK_MONOTONIC, mode);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = function;
#endif
}

#ifdef HAVE_EXIT_GROUP_DEAD
#define PEBS_EXIT_PROBE_PARAMETERS	void *data, struct task_struct *task, bool group_dead
#else
#define PEBS_EXIT_PROBE_PARAMETERS	void *data, struct task_struct *task
#endif

#ifdef HAVE_STRUCT_SYSCORE
#define PEBS_SYSCORE_PARAMETERS	void *data

static inline struct syscore *pebs_syscore(struct syscore_ops *ops)
{
	static struct syscore syscore;

	syscore.ops = ops;
	return &syscore;
}

#define register_syscore_ops(ops)	register_syscore(pebs_syscore(ops))
#define unregister_syscore_ops(ops)	unregister_syscore(pebs_syscore(ops))
#else
#define PEBS_SYSCORE_PARAMETERS	void
#endif

#endif
