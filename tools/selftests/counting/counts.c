// SPDX-License-Identifier: GPL-2.0
/* Counts are exact, whatever interrupts them: reloads, reads, task switches and moves. */
#include <sys/ioctl.h>

#include "lib/core.h"
#include "lib/selftest.h"
#include "lib/workload.h"

#define RING_BYTES	SZ_1M
#define CHUNKS		200
#define CHUNK		1009

enum mode { COUNTING, PLAIN, PRECISE, UNBATCHED, FREQUENCY, HUGE_PERIOD };

static u64 count_spin(int fd, u64 rounds)
{
	u64 before = event_read(fd).value;

	event_enable(fd);
	work_spin(rounds);
	event_disable(fd);
	return event_read(fd).value - before;
}

/* The code around the loop is the same both times, so it drops out. */
static void check_spin(const char *terms, u64 per_round)
{
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr attr = event_attr(&pmu, terms);
	int fd = event_open(&attr, 0, -1, -1);
	u64 overhead = count_spin(fd, 1);

	CHECK_RANGE(overhead, per_round, 1000);
	CHECK_COUNT(count_spin(fd, 1000001) - overhead, 1000000 * per_round);
}

static void instructions(void)
{
	check_spin(INSTRUCTIONS, WORK_SPIN_INSTRUCTIONS);
}

static void fixed_counter_by_its_own_code(void)
{
	check_spin("event=0,umask=1", WORK_SPIN_INSTRUCTIONS);
}

static void branches(void)
{
	check_spin(BRANCHES, 1);
}

static void loads_and_stores_apart(void)
{
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr load_attr = event_attr(&pmu, ALL_LOADS);
	struct perf_event_attr store_attr = event_attr(&pmu, ALL_STORES);
	int loads = event_open(&load_attr, 0, -1, -1), stores = event_open(&store_attr, 0, -1, -1);

	workload_buffer();
	event_enable(loads);
	event_enable(stores);
	workload_loads(300000);
	workload_stores(200000);
	CHECK_COUNT(event_read(loads).value, 300000);
	CHECK_COUNT(event_read(stores).value, 200000);
	event_disable(loads);
	CHECK_CALL(ioctl(loads, PERF_EVENT_IOC_RESET, 0));
	workload_loads(1000);
	CHECK_EQ(event_read(loads).value, 0);
}

static void kernel_only_leaves_user_code_out(void)
{
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr attr = event_attr(&pmu, ALL_LOADS);
	void *buffer = workload_buffer();
	int fd, ends[2];

	need_model("it hides the kernel's other loads");
	CHECK_CALL(pipe(ends));
	attr.exclude_kernel = 0;
	attr.exclude_user = 1;
	fd = event_open(&attr, 0, -1, -1);
	event_enable(fd);
	workload_loads(100000);
	CHECK_EQ(event_read(fd).value, 0);
	for (int i = 0; i < 100; i++)
		CHECK_CALL(write(ends[1], buffer, 1));
	CHECK_RANGE(event_read(fd).value, 100, 200);
}

static struct ring open_loads(const struct pmu *pmu, enum mode mode)
{
	struct perf_event_attr attr = precise_attr(pmu, ALL_LOADS, 211, 0);

	if (mode == COUNTING || mode == PLAIN)
		attr.precise_ip = 0;
	if (mode == COUNTING)
		attr.sample_period = 0;
	if (mode == UNBATCHED)
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (mode == HUGE_PERIOD)
		attr.sample_period = BIT_ULL(40) + 211;
	if (mode == FREQUENCY) {
		attr.freq = 1;
		attr.sample_freq = 4000;
	}
	return ring_open(&attr, 0, -1, RING_BYTES);
}

/* Runs @between after each chunk of loads. The chunks are no multiple of the period. */
static void check_chunks(enum mode mode, void (*between)(int fd, int chunk))
{
	struct pmu pmu = pin_to_pmu();
	struct ring ring = open_loads(&pmu, mode);
	u64 period = ring.attr.sample_period;

	event_enable(ring.fd);
	for (int chunk = 1; chunk <= CHUNKS; chunk++) {
		workload_loads(CHUNK);
		between(ring.fd, chunk);
	}
	event_disable(ring.fd);
	CHECK_COUNT(event_read(ring.fd).value, CHUNKS * CHUNK);
	if (mode != FREQUENCY)
		CHECK_COUNT(ring_count(&ring), period ? CHUNKS * CHUNK / period : 0);
	CHECK_EQ(event_read(ring.fd).lost, 0);
}

static void prepare(void)
{
	lift_rate_limit();
	workload_buffer();
}

static void read_count(int fd, int chunk)
{
	u64 count = event_read(fd).value;

	if (model_present())
		CHECK_EQ(count, chunk * CHUNK);
}

static void across_reads(long mode)
{
	prepare();
	check_chunks(mode, read_count);
}

static void pause_event(int fd, int chunk)
{
	event_disable(fd);
	workload_loads(chunk);
	event_enable(fd);
}

static void across_pauses(long mode)
{
	prepare();
	check_chunks(mode, pause_event);
}

static void yield(int fd __always_unused, int chunk __always_unused)
{
	sched_yield();
}

static void across_switches(long mode)
{
	pid_t child;

	prepare();
	child = CHECK_CALL(fork());
	check_chunks(mode, yield);
	if (child)
		reap(child);
}

static int sibling_cpu;

static void move(int fd __always_unused, int chunk)
{
	if (chunk % 4 == 0)
		pin(chunk % 8 ? sibling_cpu : test_cpu());
}

static void across_cpus(long mode)
{
	struct pmu pmu = pin_to_pmu();

	while (sibling_cpu == test_cpu() || !CPU_ISSET(sibling_cpu, &pmu.cpus))
		if (++sibling_cpu == cpu_count())
			ktap_skip("needs two CPUs of one type");
	prepare();
	check_chunks(mode, move);
}

static const struct ktap_case cases[] = {
	KTAP_CASE(instructions),
	KTAP_CASE(fixed_counter_by_its_own_code),
	KTAP_CASE(branches),
	KTAP_CASE(loads_and_stores_apart),
	KTAP_CASE(kernel_only_leaves_user_code_out),
	KTAP_ROW("across_reads_counting", across_reads, COUNTING),
	KTAP_ROW("across_reads_plain", across_reads, PLAIN),
	KTAP_ROW("across_reads_precise", across_reads, PRECISE),
	KTAP_ROW("across_reads_unbatched", across_reads, UNBATCHED, "@builtin-fails"),
	KTAP_ROW("across_reads_frequency", across_reads, FREQUENCY),
	KTAP_ROW("across_pauses_counting", across_pauses, COUNTING),
	KTAP_ROW("across_pauses_plain", across_pauses, PLAIN),
	KTAP_ROW("across_pauses_precise", across_pauses, PRECISE),
	KTAP_ROW("across_pauses_unbatched", across_pauses, UNBATCHED, "@builtin-fails"),
	KTAP_ROW("across_pauses_frequency", across_pauses, FREQUENCY),
	KTAP_ROW("across_switches_counting", across_switches, COUNTING),
	KTAP_ROW("across_switches_plain", across_switches, PLAIN),
	KTAP_ROW("across_switches_precise", across_switches, PRECISE),
	KTAP_ROW("across_switches_unbatched", across_switches, UNBATCHED, "@builtin-fails"),
	KTAP_ROW("across_switches_frequency", across_switches, FREQUENCY),
	KTAP_ROW("across_cpus_counting", across_cpus, COUNTING, "@needs-2-cpus"),
	KTAP_ROW("across_cpus_plain", across_cpus, PLAIN, "@needs-2-cpus"),
	KTAP_ROW("across_cpus_precise", across_cpus, PRECISE, "@needs-2-cpus"),
	KTAP_ROW("across_cpus_unbatched", across_cpus, UNBATCHED, "@needs-2-cpus @builtin-fails"),
	KTAP_ROW("across_cpus_frequency", across_cpus, FREQUENCY, "@needs-2-cpus"),
	KTAP_ROW("period_wider_than_the_reload", across_reads, HUGE_PERIOD, "@builtin-fails"),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
