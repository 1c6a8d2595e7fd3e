// SPDX-License-Identifier: GPL-2.0
/*
 * Holding the PMU for as long as any event of ours is open, and no longer.
 *
 * Acquiring and releasing run as work items on one ordered queue. That serialises
 * them without a lock that perf's own locks could nest in, and lets them act as
 * root whoever opened the event. Only acquiring raises the count of users from 0.
 */
#include <linux/cpu.h>
#include <linux/module.h>
#include <linux/sysfs.h>
#include <linux/tracepoint.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "../refuse.h"
#include "../run/kvm.h"
#include "../run/lbr_stacks.h"
#include "../run/switch.h"
#include "../sample/period.h"
#include "hold.h"
#include "rivals.h"
#include "settings.h"
#include "takeover.h"

/* An event can be freed under a context's mutex that releasing needs. */
#define RELEASE_WAIT	HZ

struct holder {
	pid_t pid;
	char name[TASK_COMM_LEN];
};

struct acquire_request {
	struct work_struct work;
	struct holder holder;
	int err;
};

static struct workqueue_struct *queue;
static DECLARE_WAIT_QUEUE_HEAD(released);
static atomic_t users;
static struct holder holder;
static bool held;
/* While this is set, a CPU that comes online is acquired. It changes with hotplug locked out. */
static bool holding_cpus;

static void release_cpus(void)
{
	unsigned int cpu;

	cpus_read_lock();
	holding_cpus = false;
	for_each_online_cpu(cpu)
		pebs_cpu_release(cpu);
	cpus_read_unlock();
	pebs_lbr_stacks_free();
}

static int acquire_cpus(void)
{
	const struct pmu *driver = NULL;
	unsigned int cpu;
	int err = 0;

	cpus_read_lock();
	for_each_online_cpu(cpu) {
		struct pebs_cpu *state = per_cpu_ptr(pebs_cpus, cpu);

		err = pebs_cpu_acquire(cpu);
		if (err)
			break;
		if (state->hold.placeholder)
			driver = state->hold.placeholder->pmu;
	}
	holding_cpus = !err;
	cpus_read_unlock();

	if (!err && driver)
		err = pebs_clear_dirty_counters(driver);
	if (err)
		release_cpus();
	return err;
}

static int acquire(void)
{
	int err = pebs_check_guest_counters() ?: pebs_read_limits(&pebs_limits) ?:
		  pebs_pause_watchdog();

	if (err)
		return err;
	err = acquire_cpus();
	if (err)
		goto resume_watchdog;
	err = pebs_switch_attach();
	if (err)
		goto release_cpus;
	err = pebs_kvm_attach();
	if (!err)
		return 0;

	pebs_switch_detach();
release_cpus:
	release_cpus();
resume_watchdog:
	pebs_resume_watchdog();
	return err;
}

static void acquire_work(struct work_struct *work)
{
	struct acquire_request *request = container_of(work, struct acquire_request, work);

	if (!held) {
		request->err = acquire();
		if (request->err)
			return;
		holder = request->holder;
		WRITE_ONCE(held, true);
		pr_info("%s (process %d) has taken the PMU: other hardware events wait\n",
			holder.name, holder.pid);
	}
	/* Those who find the count raised must find the PMU held. */
	atomic_inc_return_release(&users);
	wake_up_all(&released);
}

static void release_work(struct work_struct *work)
{
	if (!held || atomic_read(&users))
		return;
	pebs_kvm_detach();
	pebs_switch_detach();
	release_cpus();
	pebs_resume_watchdog();
	WRITE_ONCE(held, false);
	wake_up_all(&released);
}

static DECLARE_WORK(release, release_work);

/*
 * Holds the PMU for an event, and acquires it if this is the first. It may
 * sleep, and none of perf's mutexes may be held. An error has been logged.
 */
int pebs_hold_get(void)
{
	struct acquire_request request = { .holder.pid = task_tgid_nr(current) };

	if (atomic_inc_not_zero(&users))
		return 0;
	/* The core lets events in while CPUs are still being set up, and loading can still fail. */
	if (READ_ONCE(THIS_MODULE->state) != MODULE_STATE_LIVE)
		return pebs_refuse(-ENODEV, "the module is still loading: try again");
	get_task_comm(request.holder.name, current);
	INIT_WORK_ONSTACK(&request.work, acquire_work);
	queue_work(queue, &request.work);
	flush_work(&request.work);
	destroy_work_on_stack(&request.work);

	/* Other causes are logged where they are found. */
	if (request.err == -ENOMEM)
		return pebs_refuse(-ENOMEM, "no memory to take the PMU: free some and try again");
	return request.err;
}

/* Holds the PMU for an inherited event, whose parent holds it too. */
void pebs_hold_get_again(void)
{
	atomic_inc(&users);
}

/*
 * Lets go for an event. After the last one it waits until the PMU is released,
 * so that a hardware event opened straight after a close runs.
 */
void pebs_hold_put(void)
{
	if (!atomic_dec_and_test(&users))
		return;
	queue_work(queue, &release);
	wait_event_timeout(released, !READ_ONCE(held) || atomic_read(&users), RELEASE_WAIT);
}

/*
 * Acquires a CPU that comes online while we hold the PMU. If that fails, it
 * still comes online, and our events do not run there.
 */
void pebs_hold_cpu_online(unsigned int cpu)
{
	if (holding_cpus && pebs_cpu_acquire(cpu))
		pr_notice("our events will not run on CPU %u until all have been closed\n", cpu);
}

bool pebs_is_held(void)
{
	return READ_ONCE(held);
}

/* Says whose event made us acquire the PMU. */
ssize_t pebs_hold_show_holder(char *page)
{
	if (!pebs_is_held())
		return 0;
	return sysfs_emit(page, "%d %.*s\n", holder.pid, TASK_COMM_LEN, holder.name);
}

int __init pebs_hold_init(void)
{
	int err = pebs_switch_init() ?: pebs_settings_init();

	if (err)
		return err;
	queue = alloc_ordered_workqueue("pebs", 0);
	if (queue)
		return 0;
	pebs_settings_exit();
	return -ENOMEM;
}

/* Waits until the PMU is released, once no event is open. */
void pebs_hold_exit(void)
{
	destroy_workqueue(queue);
	tracepoint_synchronize_unregister();
	pebs_settings_exit();
}
