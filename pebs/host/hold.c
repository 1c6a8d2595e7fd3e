// SPDX-License-Identifier: GPL-2.0
/*
 * Holding the PMU for as long as any event of ours is open, and no longer.
 *
 * Taking and giving back run as work items on one ordered queue. That serialises
 * them without a lock that perf's own locks could nest in, and lets them act as
 * root whoever opened the event. Only a take raises the count of users from 0.
 */
#include <linux/cpu.h>
#include <linux/module.h>
#include <linux/sysfs.h>
#include <linux/tracepoint.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "../run/lbr_stacks.h"
#include "../sample/period.h"
#include "takeover.h"
#include "../run/kvm.h"
#include "hold.h"
#include "rivals.h"
#include "settings.h"
#include "../run/switch.h"

/* An event can be freed under a context's mutex that giving back needs. */
#define GIVE_BACK_WAIT	HZ

struct holder {
	pid_t pid;
	char name[TASK_COMM_LEN];
};

struct take_request {
	struct work_struct work;
	struct holder holder;
	int err;
};

static struct workqueue_struct *queue;
static DECLARE_WAIT_QUEUE_HEAD(given_back);
static atomic_t users;
static struct holder holder;
static bool held;
/* Whether a CPU that comes online is taken. Changes with hotplug locked out. */
static bool holding_cpus;

static void give_back_cpus(void)
{
	unsigned int cpu;

	cpus_read_lock();
	holding_cpus = false;
	for_each_online_cpu(cpu)
		pebs_cpu_give_back(cpu);
	cpus_read_unlock();
	pebs_callstack_free();
}

static int take_cpus(void)
{
	const struct pmu *driver = NULL;
	unsigned int cpu;
	int err = 0;

	cpus_read_lock();
	for_each_online_cpu(cpu) {
		struct pebs_cpu *state = per_cpu_ptr(pebs_cpus, cpu);

		err = pebs_cpu_take(cpu);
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
		give_back_cpus();
	return err;
}

static int take(void)
{
	int err = pebs_guest_check_counters() ?: pebs_read_limits(&pebs_limits) ?:
		  pebs_pause_watchdog();

	if (err)
		return err;
	err = take_cpus();
	if (err)
		goto resume_watchdog;
	err = pebs_tasks_attach();
	if (err)
		goto give_back_cpus;
	err = pebs_guest_attach();
	if (!err)
		return 0;

	pebs_tasks_detach();
give_back_cpus:
	give_back_cpus();
resume_watchdog:
	pebs_resume_watchdog();
	return err;
}

static void take_work(struct work_struct *work)
{
	struct take_request *request = container_of(work, struct take_request, work);

	if (!held) {
		request->err = take();
		if (request->err)
			return;
		holder = request->holder;
		WRITE_ONCE(held, true);
		pr_info("%s (process %d) has taken the PMU: other hardware events wait\n",
			holder.name, holder.pid);
	}
	/* Those who find the count raised must find the PMU taken. */
	atomic_inc_return_release(&users);
	wake_up_all(&given_back);
}

static void give_back_work(struct work_struct *work)
{
	if (!held || atomic_read(&users))
		return;
	pebs_guest_detach();
	pebs_tasks_detach();
	give_back_cpus();
	pebs_resume_watchdog();
	WRITE_ONCE(held, false);
	wake_up_all(&given_back);
}

static DECLARE_WORK(give_back, give_back_work);

/**
 * pebs_owner_get() - hold the PMU for an event, taking it if this is the first
 *
 * May sleep, with none of perf's mutexes held.
 *
 * Return: 0 or an error, which has been logged.
 */
int pebs_owner_get(void)
{
	struct take_request request = { .holder.pid = task_tgid_nr(current) };

	if (atomic_inc_not_zero(&users))
		return 0;
	/* The core lets events in while CPUs are still being set up, and loading can still fail. */
	if (READ_ONCE(THIS_MODULE->state) != MODULE_STATE_LIVE) {
		pr_info_ratelimited("refused: the module is still loading: try again\n");
		return -ENODEV;
	}
	get_task_comm(request.holder.name, current);
	INIT_WORK_ONSTACK(&request.work, take_work);
	queue_work(queue, &request.work);
	flush_work(&request.work);
	destroy_work_on_stack(&request.work);

	/* Other causes are logged where they are found. */
	if (request.err == -ENOMEM)
		pr_info_ratelimited("refused: no memory to take the PMU: free some and try again\n");
	return request.err;
}

/**
 * pebs_owner_get_again() - hold the PMU for an inherited event, whose parent holds it too
 */
void pebs_owner_get_again(void)
{
	atomic_inc(&users);
}

/**
 * pebs_owner_put() - let go for an event, giving the PMU back if this is the last
 *
 * Waits for that, so that a hardware event opened straight after a close runs.
 */
void pebs_owner_put(void)
{
	if (!atomic_dec_and_test(&users))
		return;
	queue_work(queue, &give_back);
	wait_event_timeout(given_back, !READ_ONCE(held) || atomic_read(&users), GIVE_BACK_WAIT);
}

/**
 * pebs_owner_cpu_online() - take a CPU that comes online while we hold the PMU
 * @cpu: the CPU
 *
 * If that fails, it still comes online, and our events do not run there.
 */
void pebs_owner_cpu_online(unsigned int cpu)
{
	if (holding_cpus && pebs_cpu_take(cpu))
		pr_notice("our events will not run on CPU %u until all have been closed\n", cpu);
}

/**
 * pebs_owner_holds() - whether we hold the PMU
 *
 * Return: true if we do.
 */
bool pebs_owner_holds(void)
{
	return READ_ONCE(held);
}

/**
 * pebs_owner_show_holder() - say whose event made us take the PMU
 * @page: a sysfs buffer
 *
 * Return: the length of the text.
 */
ssize_t pebs_owner_show_holder(char *page)
{
	if (!pebs_owner_holds())
		return 0;
	return sysfs_emit(page, "%d %.*s\n", holder.pid, TASK_COMM_LEN, holder.name);
}

/**
 * pebs_owner_init() - prepare to take the PMU
 *
 * Return: 0 or an error.
 */
int __init pebs_owner_init(void)
{
	int err = pebs_tasks_init() ?: pebs_settings_init();

	if (err)
		return err;
	queue = alloc_ordered_workqueue("pebs", 0);
	if (queue)
		return 0;
	pebs_settings_exit();
	return -ENOMEM;
}

/**
 * pebs_owner_exit() - wait until the PMU is given back, once no event is open
 */
void pebs_owner_exit(void)
{
	destroy_workqueue(queue);
	tracepoint_synchronize_unregister();
	pebs_settings_exit();
}
