// SPDX-License-Identifier: GPL-2.0
/* Unloading is refused or clean, whatever else is going on. */
#include <signal.h>
#include <sys/wait.h>

#include "lib/module.h"
#include "lib/selftest.h"
#include "lib/stats.h"
#include "lib/workload.h"

#define RACERS		2

static struct pmu prepare(void)
{
	int err;

	need_lab("it unloads the module");
	err = try_load();
	CHECK(!err || err == -EEXIST, "cannot load the module: %s", strerror(-err));
	workload_buffer();
	return pin_to_pmu();
}

static void unload_when_idle(void)
{
	check_idle();
	CHECK_EQ(try_unload(), 0);
}

static void refused_while_an_event_is_open(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = event_attr(&pmu, INSTRUCTIONS);
	int fd = event_open(&attr, 0, -1, -1);

	CHECK_EQ(try_unload(), -EWOULDBLOCK);
	close(fd);
	unload_when_idle();
}

static void refused_while_only_a_mapping_is_left(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, 100, 0);
	struct ring ring = ring_open(&attr, 0, -1, SZ_1M);

	event_enable(ring.fd);
	close(ring.fd);
	CHECK_EQ(try_unload(), -EWOULDBLOCK);
	workload_loads(10000);
	usleep(50000);
	CHECK_EQ(ring_count(&ring), 100);
	ring.fd = dup(STDIN_FILENO);
	ring_close(&ring);
	unload_when_idle();
}

/* Before Linux 6.2, a task's context outlives its events and points at the first one's PMU. */
static void a_sleeping_task_outlives_the_module(long inherited)
{
	struct pmu pmu = prepare(), builtin = builtin_pmu(test_cpu());
	struct perf_event_attr attr = event_attr(&pmu, INSTRUCTIONS);
	struct perf_event_attr other = event_attr(&builtin, CYCLES);
	pid_t sleeper = inherited ? 0 : fork_stopped();
	int fd;

	attr.inherit = inherited;
	attr.disabled = 0;
	fd = event_open(&attr, sleeper, -1, -1);
	if (inherited) {
		sleeper = CHECK_CALL(fork());
		if (!sleeper)
			_exit(close(fd) || raise(SIGSTOP));
		CHECK_CALL(waitpid(sleeper, NULL, WUNTRACED));
	}
	close(fd);
	unload_when_idle();

	event_enable(event_open(&other, sleeper, -1, -1));
	CHECK_CALL(kill(sleeper, SIGCONT));
	reap(sleeper);
}

/* The PMU's number can change, or be gone by the time of the open. */
static void open_fork_and_close(const struct pmu *pmu, struct perf_event_attr attr, u64 *opens)
{
	for (u64 state = getpid();; usleep(random_next(&state) % 60000)) {
		const char *type = try_read_text(PMU_DIRECTORY "%s/type", pmu->name);
		pid_t child;
		int fd;

		attr.type = type ? (u32)atoi(type) : attr.type;
		fd = event_try_open(&attr, 0, -1, -1, 0);
		if (fd < 0) {
			CHECK(fd == -ENOENT || fd == -ENODEV, "cannot open: %s", strerror(-fd));
			continue;
		}
		++*opens;
		child = CHECK_CALL(fork());
		workload_loads(1000);
		if (!child)
			_exit(0);
		close(fd);
		reap(child);
		usleep(random_next(&state) % 200000);
	}
}

static void raced_against_open_fork_and_close(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, 100, PERF_SAMPLE_ADDR);
	u64 *opens = map_shared(sizeof(*opens)), unloads = 0, refusals = 0;
	pid_t racers[RACERS];

	attr.inherit = 1;
	attr.disabled = 0;
	for (int i = 0; i < RACERS; i++) {
		pin((i + 1) % cpu_count());
		racers[i] = CHECK_CALL(fork());
		if (!racers[i])
			open_fork_and_close(&pmu, attr, opens);
	}
	/* Each unload comes as soon as it can after an open, so at the heels of a close. */
	while (unloads < setting("SELFTEST_CYCLES", 15)) {
		int err;

		for (u64 before = *opens; *opens == before;)
			usleep(1000);
		for (; (err = try_unload()) == -EWOULDBLOCK; refusals++)
			usleep(200);
		CHECK_EQ(err, 0);
		CHECK_EQ(try_load(), 0);
		unloads++;
	}
	for (int i = 0; i < RACERS; i++)
		kill_and_wait(racers[i]);
	ktap_note("%llu unloads, %llu refused, %llu opens", unloads, refusals, *opens);
	CHECK_GE(refusals, 1);
	check_records_on(test_cpu());
	CHECK(watchdog_runs(), "the watchdog is dead");
}

static void cycles_leave_the_host_as_found(void)
{
	u64 cycles = setting("SELFTEST_CYCLES", 10), checksum;
	int cpus = cpu_count();

	prepare();
	unload_when_idle();
	checksum = model_checksum();
	for (u64 i = 0; i < cycles; i++) {
		struct stats stats;

		CHECK_EQ(try_load(), 0);
		stats = stats_open();
		check_records_on(i % cpus);
		stats_close(&stats);
		unload_when_idle();
		CHECK_EQ(model_checksum(), checksum);
	}
	CHECK(watchdog_runs(), "the watchdog is dead");
	ktap_note("%llu cycles of load, record and unload", cycles);
}

static const struct ktap_case cases[] = {
	KTAP_CASE(refused_while_an_event_is_open),
	KTAP_CASE(refused_while_only_a_mapping_is_left),
	KTAP_ROW("a_sleeping_task_outlives_the_module", a_sleeping_task_outlives_the_module, 0),
	KTAP_ROW("a_sleeping_heir_outlives_the_module", a_sleeping_task_outlives_the_module, 1),
	KTAP_CASE(raced_against_open_fork_and_close, "@slow"),
	KTAP_CASE(cycles_leave_the_host_as_found),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
