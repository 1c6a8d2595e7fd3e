// SPDX-License-Identifier: GPL-2.0
/*
 * Records name no task, so a batch that outlives a task switch would go to the next one.
 * Workers take turns on one CPU, each in its own part of a buffer: a sample's address tells
 * whose it is.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

#include "lib/selftest.h"
#include "lib/workload.h"

#define WORKERS		4
#define PART_SIZE	(WORKLOAD_SIZE / WORKERS)
#define TURNS		100
#define TURN_LOADS	1009
#define WORKER_LOADS	(TURNS * TURN_LOADS)
#define PERIOD		101
#define RING_BYTES	SZ_1M
#define CGROUP		"/sys/fs/cgroup/pebs-selftest"

enum { PROCESSES, THREADS };

static struct worker {
	void *part;
	pid_t pid, tid;
	int cpu;
	const char *cgroup;
} *workers;

static void *work(void *argument)
{
	struct worker *worker = argument;

	worker->pid = getpid();
	worker->tid = gettid();
	pin(worker->cpu);
	if (worker->cgroup)
		write_text(worker->cgroup, "0");
	/* No yield follows the last turn: its records wait for the exit. */
	for (int turn = 0; turn < TURNS; turn++) {
		sched_yield();
		work_loads(worker->part, PART_SIZE, WORKLOAD_STRIDE, TURN_LOADS);
	}
	return NULL;
}

static void run_threads(void)
{
	pthread_t threads[WORKERS];

	for (int i = 0; i < WORKERS; i++)
		CHECK_EQ(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
	for (int i = 0; i < WORKERS; i++)
		CHECK_EQ(pthread_join(threads[i], NULL), 0);
}

static void run_processes(void)
{
	for (int i = 0; i < WORKERS; i++) {
		if (!CHECK_CALL(fork())) {
			work(&workers[i]);
			_exit(0);
		}
	}
	for (int i = 0; i < WORKERS; i++)
		reap(-1);
}

static struct perf_event_attr prepare(void)
{
	struct pmu pmu = pin_to_pmu();
	void *buffer = workload_buffer();

	lift_rate_limit();
	workers = map_shared(WORKERS * sizeof(*workers));
	for (int i = 0; i < WORKERS; i++)
		workers[i] = (struct worker){ .part = buffer + i * PART_SIZE, .cpu = test_cpu() };
	return precise_attr(&pmu, ALL_LOADS, PERIOD, PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU);
}

/* Only the first @seen workers may be counted and sampled. */
static void check_run(struct ring ring, long kind, int seen)
{
	u64 samples[WORKERS] = {}, share = WORKER_LOADS / PERIOD;
	struct sample sample;

	event_enable(ring.fd);
	(kind == THREADS ? run_threads : run_processes)();
	event_disable(ring.fd);
	while (workload_next(&ring, &sample)) {
		int owner = workload_word(&sample) * WORKLOAD_STRIDE / PART_SIZE;

		CHECK_RANGE(owner, 0, seen - 1);
		CHECK_EQ(sample.tid, workers[owner].tid);
		CHECK_EQ(sample.pid, workers[owner].pid);
		CHECK_EQ(sample.cpu, test_cpu());
		samples[owner]++;
	}
	/* Workers that share a counter share its remainders. */
	for (int i = 0; i < seen; i++)
		CHECK_RANGE(samples[i], share * 9 / 10, share * 11 / 10);
	if (model_present())
		CHECK_EQ(event_read(ring.fd).value, seen * WORKER_LOADS);
}

static void system_wide(long kind)
{
	struct perf_event_attr attr = prepare();

	check_run(ring_open(&attr, -1, test_cpu(), RING_BYTES), kind, WORKERS);
}

/* Between tasks with cloned contexts the core swaps them, and never calls the driver. */
static void inherited(long kind)
{
	struct perf_event_attr attr = prepare();

	attr.inherit = 1;
	check_run(ring_open(&attr, 0, test_cpu(), RING_BYTES), kind, WORKERS);
}

static void not_inherited(void)
{
	struct perf_event_attr attr = prepare();

	check_run(ring_open(&attr, 0, test_cpu(), RING_BYTES), PROCESSES, 0);
}

static void other_cpus_are_left_out(void)
{
	struct perf_event_attr attr = prepare();

	if (cpu_count() < 2)
		ktap_skip("needs two CPUs");
	workers[WORKERS - 1].cpu = !test_cpu();
	check_run(ring_open(&attr, -1, test_cpu(), RING_BYTES), PROCESSES, WORKERS - 1);
}

static void other_cgroups_are_left_out(void)
{
	struct perf_event_attr attr = prepare();
	int cgroup, fd;

	if (access("/sys/fs/cgroup/cgroup.controllers", F_OK))
		ktap_skip("needs cgroup2 on /sys/fs/cgroup");
	CHECK(!mkdir(CGROUP, 0755) || errno == EEXIST, "cannot make a cgroup: %m");
	cgroup = CHECK_CALL(open(CGROUP, O_RDONLY));
	workers[0].cgroup = CGROUP "/cgroup.procs";
	workers[1].cgroup = CGROUP "/cgroup.procs";
	fd = CHECK_CALL(event_try_open(&attr, cgroup, test_cpu(), -1, PERF_FLAG_PID_CGROUP));
	check_run(ring_map(fd, &attr, RING_BYTES), PROCESSES, 2);
	CHECK_CALL(rmdir(CGROUP));
}

static void ids_of_the_readers_pid_namespace(void)
{
	CHECK_CALL(unshare(CLONE_NEWPID));
	if (CHECK_CALL(fork()))
		reap(-1);
	else
		inherited(PROCESSES);
}

static const struct ktap_case cases[] = {
	KTAP_ROW("system_wide_processes", system_wide, PROCESSES),
	KTAP_ROW("system_wide_threads", system_wide, THREADS, "@builtin-fails"),
	KTAP_ROW("inherited_by_processes", inherited, PROCESSES),
	KTAP_ROW("inherited_by_threads", inherited, THREADS),
	KTAP_CASE(not_inherited),
	KTAP_CASE(other_cpus_are_left_out, "@needs-2-cpus"),
	KTAP_CASE(other_cgroups_are_left_out),
	KTAP_CASE(ids_of_the_readers_pid_namespace),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
