// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's instructions for operations other than a sample, on the model: with no event, with
 * the built-in driver's and with the module's. The arguments are patterns that choose rows.
 */
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

#include "../selftests/lib/selftest.h"
#include "measure.h"

#define FIELDS		(PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC)
#define RING_BYTES	(4 << 20)
#define RUNS		3
#define SPINS_PER_TICK	(4000000 / WORK_SPIN_INSTRUCTIONS)

enum scope { ONE_TASK, INHERITED, SYSTEM_WIDE };

struct row {
	const char *name;
	void (*operation)(const struct pmu *pmu);
	int repeats;
	enum scope scope;
	/* Precise events, at this period or else at 4000 Hz, and counting ones. */
	int precise;
	int period;
	int counting;
	/* A second task runs the operation too. */
	bool partner;
};

static int last_fd;
static char data[4096];

static struct perf_event_attr sampling_attr(const struct pmu *pmu, int index, int period)
{
	const char *terms = index % 2 ? ALL_STORES : ALL_LOADS;
	struct perf_event_attr attr = precise_attr(pmu, terms, period ? period + index : 4000,
						   FIELDS | (period ? 0 : PERF_SAMPLE_PERIOD));

	attr.freq = !period;
	return attr;
}

static void yield(const struct pmu *pmu)
{
	(void)pmu;
	sched_yield();
}

static void load_and_yield(const struct pmu *pmu)
{
	work_loads(data, sizeof(data), 8, 500);
	yield(pmu);
}

static void load_and_store(const struct pmu *pmu)
{
	(void)pmu;
	work_loads(data, sizeof(data), 8, 1000);
	work_stores(data, sizeof(data), 8, 1000);
}

static void read_count(const struct pmu *pmu)
{
	if (pmu)
		event_read(last_fd);
}

static void spin_for_a_tick(const struct pmu *pmu)
{
	(void)pmu;
	work_spin(SPINS_PER_TICK);
}

static void open_and_close(const struct pmu *pmu)
{
	static struct perf_event_attr attr;

	if (!pmu)
		return;
	if (!attr.size) {
		attr = sampling_attr(pmu, 0, 0);
		attr.disabled = 0;
	}
	close(event_open(&attr, 0, -1, -1));
}

static void fork_and_wait(const struct pmu *pmu)
{
	(void)pmu;
	if (!CHECK_CALL(fork()))
		_exit(0);
	wait(NULL);
}

static const struct row rows[] = {
	{ "switch, 1 event on a task", yield, 2000, ONE_TASK, 1, 0, 0, true },
	{ "switch, 8 events on a task", yield, 2000, ONE_TASK, 1, 0, 7, true },
	{ "switch, 1 inherited event", yield, 2000, INHERITED, 1, 0, 0, true },
	{ "switch, 8 inherited events", yield, 2000, INHERITED, 1, 0, 7, true },
	{ "switch, 1 system-wide event", yield, 2000, SYSTEM_WIDE, 1, 0, 0, true },
	{ "switch, 8 system-wide events", yield, 2000, SYSTEM_WIDE, 1, 0, 7, true },
	{ "yield, -c 1000 on a task", load_and_yield, 2000, ONE_TASK, 1, 1000, 0, true },
	{ "yield, -c 1000 system-wide", load_and_yield, 2000, SYSTEM_WIDE, 1, 1000, 0, true },
	{ "yield, 4000 Hz inherited", load_and_yield, 4000, INHERITED, 1, 0, 0, true },
	{ "yield, 4000 Hz system-wide", load_and_yield, 4000, SYSTEM_WIDE, 1, 0, 0, true },
	{ "read(), counting event", read_count, 2000, ONE_TASK, 0, 0, 1, false },
	{ "read(), precise event", read_count, 2000, ONE_TASK, 1, 0, 0, false },
	{ "4 ms rotating 40 events", spin_for_a_tick, 10, ONE_TASK, 0, 0, 40, false },
	{ "4 ms rotating 400 events", spin_for_a_tick, 10, ONE_TASK, 0, 0, 400, false },
	{ "open and close", open_and_close, 200, ONE_TASK, 0, 0, 1, false },
	{ "fork, 8 inherited events", fork_and_wait, 50, INHERITED, 1, 0, 7, false },
	{ "4 precise events, 1 sample each", load_and_store, 2000, ONE_TASK, 4, 1000, 0, false },
	{ "idle switch", yield, 2000, ONE_TASK, 0, 0, 0, true },
	{ "idle tick", spin_for_a_tick, 10, ONE_TASK, 0, 0, 0, false },
};

static void open_events(const struct pmu *pmu, const struct row *row)
{
	for (int i = 0; i < row->precise + row->counting; i++) {
		struct perf_event_attr attr = event_attr(pmu, BRANCHES);

		if (i < row->precise)
			attr = sampling_attr(pmu, i, row->period);
		attr.inherit = row->scope == INHERITED;
		last_fd = event_open(&attr, row->scope == SYSTEM_WIDE ? -1 : 0, 0, -1);
		if (i < row->precise)
			ring_map(last_fd, &attr, RING_BYTES);
		event_enable(last_fd);
	}
}

static void repeat(const struct pmu *pmu, const struct row *row, int times)
{
	while (times--)
		row->operation(pmu);
}

/* In a process of its own, with the events of @pmu, or with none. */
static double measure_once(const struct pmu *pmu, const struct row *row)
{
	pid_t partner = 0;
	int status;

	if (CHECK_CALL(fork())) {
		wait(&status);
		CHECK(!status, "%s failed", row->name);
		return (double)model_count(MODEL_KERNEL_INSNS) / row->repeats / (1 + row->partner);
	}
	if (pmu)
		open_events(pmu, row);
	if (row->partner)
		partner = CHECK_CALL(fork());
	while (row->partner && !partner)
		row->operation(pmu);

	repeat(pmu, row, row->repeats / 2);
	measure_begin();
	repeat(pmu, row, row->repeats);
	measure_end();
	if (partner) {
		kill(partner, SIGKILL);
		wait(NULL);
	}
	_exit(0);
}

/* The kernel's background work only ever adds. */
static double measure(const struct pmu *pmu, const struct row *row)
{
	double least = measure_once(pmu, row);

	for (int i = 1; i < RUNS; i++) {
		double instructions = measure_once(pmu, row);

		least = instructions < least ? instructions : least;
	}
	return least;
}

static double elapsed_ms(struct timespec *since)
{
	struct timespec before = *since;

	clock_gettime(CLOCK_MONOTONIC, since);
	return (since->tv_sec - before.tv_sec) * 1e3 + (since->tv_nsec - before.tv_nsec) / 1e6;
}

static void time_take(void)
{
	struct pmu pmu = module_pmu(0);
	struct perf_event_attr attr = event_attr(&pmu, BRANCHES);
	struct timespec time;
	int fd;

	clock_gettime(CLOCK_MONOTONIC, &time);
	fd = event_open(&attr, -1, 0, -1);
	printf("take %.2f ms, ", elapsed_ms(&time));
	close(fd);
	printf("give back %.2f ms\n", elapsed_ms(&time));
}

static void print_row(const struct row *row)
{
	struct pmu builtin, ours;
	double none = measure(NULL, row), theirs, mine;

	printf("%-32s %9.0f", row->name, none);
	fflush(stdout);
	if (row->precise || row->counting) {
		builtin = builtin_pmu(0);
		ours = module_pmu(0);
		theirs = measure(&builtin, row);
		mine = measure(&ours, row);
		printf(" %9.0f %9.0f %6.2f", theirs, mine, theirs / mine);
	}
	putchar('\n');
	fflush(stdout);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (!fnmatch(argv[i], "take", 0))
			time_take();
		fflush(stdout);
		for (size_t j = 0; j < ARRAY_SIZE(rows); j++) {
			if (!fnmatch(argv[i], rows[j].name, 0))
				print_row(&rows[j]);
		}
	}
	return 0;
}
