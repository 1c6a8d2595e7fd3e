// SPDX-License-Identifier: GPL-2.0
/* The built-in driver and the module never count together, and neither gives a wrong count. */
#include <fcntl.h>
#include <sys/stat.h>

#include "lib/module.h"
#include "lib/selftest.h"
#include "lib/stats.h"
#include "lib/workload.h"

#define CGROUP		"/sys/fs/cgroup/pebs-sharing"
#define LOADS		100000
#define PERIOD		1000

/* How the other profiler's event is made. */
#define ON_TASK		0
#define ON_CPU		BIT_ULL(0)
#define IN_CGROUP	BIT_ULL(1)
#define EXCLUSIVE	BIT_ULL(2)
#define PINNED		BIT_ULL(3)
#define DISABLED	BIT_ULL(4)
#define ELSEWHERE	BIT_ULL(5)
#define LATER		BIT_ULL(6)

static struct pmu ours, theirs;

static void prepare(void)
{
	need_lab("it pauses other profilers' events, and needs none to be there");
	ours = pin_to_pmu();
	theirs = builtin_pmu(test_cpu());
	workload_buffer();
	lift_rate_limit();
}

static int open_theirs(long how)
{
	int cpu = how & ELSEWHERE ? cpu_count() - 1 : test_cpu();
	struct pmu pmu = builtin_pmu(cpu);
	struct perf_event_attr attr = event_attr(&pmu, ALL_LOADS);

	attr.disabled = !!(how & DISABLED);
	attr.pinned = !!(how & PINNED);
	attr.exclusive = !!(how & EXCLUSIVE);
	if (!(how & IN_CGROUP))
		return event_open(&attr, how & ON_CPU ? -1 : 0, how & ON_CPU ? cpu : -1, -1);
	CHECK(!mkdir(CGROUP, 0755) || errno == EEXIST, "cannot make a cgroup: %m");
	write_text(CGROUP "/cgroup.procs", "0");
	return CHECK_CALL(event_try_open(&attr, CHECK_CALL(open(CGROUP, O_RDONLY)), cpu, -1,
					 PERF_FLAG_PID_CGROUP));
}

static struct ring open_ours(void)
{
	struct perf_event_attr attr = precise_attr(&ours, ALL_LOADS, PERIOD, PERF_SAMPLE_ADDR);

	attr.disabled = 0;
	return ring_open(&attr, 0, -1, SZ_1M);
}

/* The pauses make the core reschedule and rotate the events that wait. */
static void work_with_pauses(void)
{
	for (int i = 0; i < 10; i++) {
		workload_loads(LOADS / 10);
		usleep(3000);
	}
}

static void check_ours_and_close(struct ring *ring)
{
	struct event_count count;

	event_disable(ring->fd);
	count = event_read(ring->fd);
	CHECK_EQ(count.value, LOADS);
	CHECK_EQ(count.running, count.enabled);
	CHECK_EQ(count.lost, 0);
	CHECK_EQ(ring_count(ring), LOADS / PERIOD);
	ring_close(ring);
}

static void check_theirs_counts(int fd)
{
	struct event_count before = event_read(fd), after;

	workload_loads(LOADS);
	after = event_read(fd);
	CHECK_EQ(after.value - before.value, LOADS);
	CHECK_EQ(after.running - before.running, after.enabled - before.enabled);
}

static void unpinned_event_waits(long how)
{
	struct event_count before, after;
	struct ring ring;
	int fd = -1;

	prepare();
	/* An exclusive event cannot run beside the watchdog either. */
	if (how & EXCLUSIVE)
		sysctl_set("nmi_watchdog", 0);
	if (!(how & LATER)) {
		fd = open_theirs(how);
		check_theirs_counts(fd);
	}
	ring = open_ours();
	if (how & LATER)
		fd = open_theirs(how);

	before = event_read(fd);
	work_with_pauses();
	after = event_read(fd);
	CHECK_EQ(after.value, how & LATER ? 0 : LOADS);
	CHECK_EQ(after.running, before.running);
	CHECK_GE(after.enabled, before.enabled + 1);
	check_ours_and_close(&ring);

	/* It comes back at the core's next rotation. */
	spin_ms(50);
	check_theirs_counts(fd);
}

static void older_pinned_event_refuses_us(long how)
{
	int klog = klog_open(), fd;
	struct perf_event_attr attr;
	char reason[80];

	prepare();
	attr = event_attr(&ours, INSTRUCTIONS);
	fd = open_theirs(how | PINNED);
	CHECK_EQ(event_try_open(&attr, 0, -1, -1, 0), -EBUSY);
	snprintf(reason, sizeof(reason), "(process %d) has a pinned hardware event on CPU %d: stop",
		 getpid(), how & ELSEWHERE ? cpu_count() - 1 : test_cpu());
	CHECK_EQ(klog_count(klog, reason), 1);
	check_idle();
	CHECK(watchdog_runs(), "the watchdog is dead");
	if (!(how & (DISABLED | ELSEWHERE)))
		check_theirs_counts(fd);

	close(fd);
	check_records_on(test_cpu());
}

/* End-of-file is how perf says that a pinned event could not run. */
static void other_pinned_event_fails_visibly(long how)
{
	struct event_count count;
	struct ring ring;
	int fd = -1;

	prepare();
	if (!(how & LATER))
		fd = open_theirs(how | PINNED);
	ring = open_ours();
	if (how & LATER)
		fd = open_theirs(how | PINNED);
	work_with_pauses();
	CHECK_EQ(read(fd, &count, sizeof(count)), 0);
	check_ours_and_close(&ring);

	event_enable(fd);
	check_theirs_counts(fd);
}

/*
 * A hardware event that joins our group moves it among the built-in driver's events. If the core
 * took the group for an exclusive one, its leaving would cancel the placeholder's exclusion.
 */
static void our_exclusive_group_lets_nobody_in(void)
{
	struct perf_event_attr attr;
	struct ring ring;
	int leader, fd;

	prepare();
	ring = open_ours();
	attr = event_attr(&ours, INSTRUCTIONS);
	attr.exclusive = 1;
	attr.disabled = 0;
	event_disable(ring.fd);
	leader = event_open(&attr, 0, -1, -1);
	attr = event_attr(&theirs, ALL_LOADS);
	attr.disabled = 0;
	fd = event_open(&attr, 0, -1, leader);
	workload_loads(LOADS);
	CHECK_EQ(event_read(fd).value, 0);
}

/* The driver writes some registers only when its own copy of them changes. */
static void their_sampling_survives(void)
{
	struct perf_event_attr attr;
	struct ring other, ring;

	prepare();
	attr = precise_attr(&theirs, ALL_LOADS, PERIOD, PERF_SAMPLE_ADDR);
	if (!strncmp(read_text(PMU_DIRECTORY "%s/caps/pmu_name", theirs.name), "generic", 7))
		attr.precise_ip = 0;
	attr.disabled = 0;
	other = ring_open(&attr, 0, -1, SZ_1M);
	workload_loads(LOADS);

	ring = open_ours();
	work_with_pauses();
	check_ours_and_close(&ring);
	CHECK_EQ(ring_count(&other), LOADS / PERIOD);

	spin_ms(50);
	workload_loads(LOADS);
	event_disable(other.fd);
	CHECK_EQ(ring_count(&other), LOADS / PERIOD);
}

/* The driver zeroes the counters that it has used, once a task may read them with RDPMC. */
static void counters_used_before(long rdpmc)
{
	struct perf_event_attr attr;
	struct event_count count;
	struct stats stats;
	struct ring ring;
	char setting[64];
	int fds[8];

	prepare();
	snprintf(setting, sizeof(setting), PMU_DIRECTORY "%s/rdpmc", theirs.name);
	write_text(setting, "%ld", rdpmc);
	attr = event_attr(&theirs, BRANCHES);
	attr.disabled = 0;
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = event_open(&attr, -1, test_cpu(), -1);

	stats = stats_open();
	ring = open_ours();
	workload_loads(LOADS / 2 + PERIOD / 2);
	ring_map(fds[0], &attr, 0);
	shell("true");
	spin_ms(30);
	workload_loads(LOADS / 2 - PERIOD / 2);
	CHECK_EQ(atoi(read_text("%s", setting)), rdpmc);
	write_text(setting, "1");

	count = event_read(ring.fd);
	/* With RDPMC always allowed it cannot be forestalled, and can pass for an overflow. */
	if (rdpmc == 2)
		CHECK_RANGE(count.value, LOADS - PERIOD, LOADS + PERIOD);
	else
		check_ours_and_close(&ring);
	CHECK_EQ(stats_close(&stats).repairs, count.lost);
	if (rdpmc == 2) {
		ring_count(&ring);
		workload_loads(LOADS);
		event_disable(ring.fd);
		CHECK_RANGE(ring_count(&ring), LOADS / PERIOD, LOADS / PERIOD + 1);
	}
}

static const struct ktap_case cases[] = {
	KTAP_ROW("older_task_event_waits", unpinned_event_waits, ON_TASK),
	KTAP_ROW("older_cpu_event_waits", unpinned_event_waits, ON_CPU),
	KTAP_ROW("older_cgroup_event_waits", unpinned_event_waits, IN_CGROUP),
	KTAP_ROW("older_exclusive_event_waits", unpinned_event_waits, ON_CPU | EXCLUSIVE),
	KTAP_ROW("later_task_event_waits", unpinned_event_waits, LATER | ON_TASK),
	KTAP_ROW("later_cpu_event_waits", unpinned_event_waits, LATER | ON_CPU),
	KTAP_ROW("later_cgroup_event_waits", unpinned_event_waits, LATER | IN_CGROUP),
	KTAP_ROW("pinned_cpu_event_refuses_us", older_pinned_event_refuses_us, ON_CPU),
	KTAP_ROW("pinned_disabled_event_refuses_us", older_pinned_event_refuses_us,
		 ON_CPU | DISABLED),
	KTAP_ROW("pinned_cgroup_event_refuses_us", older_pinned_event_refuses_us, IN_CGROUP),
	KTAP_ROW("pinned_event_on_the_last_cpu_refuses_us", older_pinned_event_refuses_us,
		 ON_CPU | ELSEWHERE),
	KTAP_ROW("older_pinned_task_event_fails", other_pinned_event_fails_visibly, ON_TASK),
	KTAP_ROW("later_pinned_task_event_fails", other_pinned_event_fails_visibly, LATER),
	KTAP_ROW("later_pinned_cpu_event_fails", other_pinned_event_fails_visibly, LATER | ON_CPU),
	KTAP_ROW("later_pinned_cgroup_event_fails", other_pinned_event_fails_visibly,
		 LATER | IN_CGROUP),
	KTAP_CASE(our_exclusive_group_lets_nobody_in),
	KTAP_CASE(their_sampling_survives),
	KTAP_ROW("zeroing_is_prevented", counters_used_before, 1),
	KTAP_ROW("zeroing_is_prevented_without_rdpmc", counters_used_before, 0),
	KTAP_ROW("zeroing_costs_a_period_with_free_rdpmc", counters_used_before, 2),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
