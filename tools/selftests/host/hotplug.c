// SPDX-License-Identifier: GPL-2.0
/* CPUs that go and come, and suspend to RAM, which also wipes the boot CPU's registers. */
#include "lib/module.h"
#include "lib/selftest.h"
#include "lib/stats.h"
#include "lib/workload.h"

#define PERIOD		100
#define LOADS		10000
#define CYCLES_EACH	3
#define MSR_BUFFER_BASE	0x3f4

static int last_cpu;

static void prepare(void)
{
	need_lab("it takes CPUs offline");
	last_cpu = cpu_count() - 1;
	if (!last_cpu)
		ktap_skip("needs two CPUs");
	pin(0);
	workload_buffer();
}

static struct ring record(pid_t pid, int cpu)
{
	struct pmu pmu = module_pmu(cpu);
	struct perf_event_attr attr = precise_attr(&pmu, "loads,ldlat=3", PERIOD,
						   PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC |
						   PERF_SAMPLE_BRANCH_STACK);

	attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	attr.disabled = 0;
	return ring_open(&attr, pid, pid ? cpu : -1, SZ_1M);
}

/* Sampling needs the select, the buffer, the threshold and the branch records to be set. */
static void check_samples(struct ring *ring, int cpu, u64 expected)
{
	struct sample sample;
	u64 samples = 0;

	pin(cpu);
	workload_loads(LOADS);
	CHECK_EQ(event_read(ring->fd).lost, 0);
	for (; workload_next(ring, &sample); samples++)
		CHECK_GE(sample.nr_branches, 1);
	CHECK_EQ(samples, expected);
	pin(0);
}

static void cycle(int cpu)
{
	CHECK_EQ(try_set_online(cpu, false), 0);
	CHECK_EQ(try_set_online(cpu, true), 0);
}

static void check_all_is_well(const struct stats *stats)
{
	check_idle();
	CHECK_EQ(stats_close(stats).repairs, 0);
	CHECK(watchdog_runs(), "the watchdog is dead");
	for (int cpu = 0; cpu <= last_cpu; cpu++)
		check_records_on(cpu);
}

static void loaded_with_a_cpu_offline(long while_recording)
{
	struct stats stats;
	struct ring ring;

	prepare();
	CHECK_EQ(try_unload(), 0);
	CHECK_EQ(try_set_online(last_cpu, false), 0);
	CHECK_EQ(try_load(), 0);
	ring = record(0, 0);
	if (!while_recording)
		ring_close(&ring);
	CHECK_EQ(try_set_online(last_cpu, true), 0);
	/* Only now, because finding out which registers a new CPU has can fault. */
	stats = stats_open();
	check_records_on(last_cpu);
	if (while_recording)
		ring_close(&ring);
	check_all_is_well(&stats);
}

static void unloaded_with_a_cpu_offline(void)
{
	struct ring ring;

	prepare();
	ring = record(-1, last_cpu);
	CHECK_EQ(try_set_online(last_cpu, false), 0);
	ring_close(&ring);
	check_idle();
	CHECK_EQ(try_unload(), 0);
	CHECK_EQ(try_set_online(last_cpu, true), 0);
	CHECK(watchdog_runs(), "the watchdog is dead");
	CHECK_EQ(try_load(), 0);
}

static void a_task_event_follows_its_task(void)
{
	struct stats stats = stats_open();
	struct ring ring;

	prepare();
	ring = record(0, last_cpu);
	for (int i = 0; i < CYCLES_EACH; i++) {
		cycle(last_cpu);
		check_samples(&ring, last_cpu, LOADS / PERIOD);
	}
	ring_close(&ring);
	check_all_is_well(&stats);
}

/* The core ends a CPU's own events for good, whichever driver they have. */
static void a_cpu_event_delivers_all_and_ends(void)
{
	struct stats stats = stats_open();
	struct ring ring;

	prepare();
	ring = record(-1, last_cpu);
	pin(last_cpu);
	workload_loads(LOADS);
	cycle(last_cpu);
	check_samples(&ring, last_cpu, LOADS / PERIOD);
	CHECK_EQ(event_read(ring.fd).value, LOADS);
	check_records_on(last_cpu);
	ring_close(&ring);
	check_all_is_well(&stats);
}

/* A watchdog that is turned on meanwhile has the CPU before we see it. */
static void a_cpu_lost_to_the_watchdog_shows_as_not_running(void)
{
	struct stats stats = stats_open();
	struct event_count before, after;
	int klog = klog_open();
	struct ring ring;

	prepare();
	ring = record(0, last_cpu);
	write_text("/proc/sys/kernel/nmi_watchdog", "1");
	cycle(last_cpu);
	CHECK_EQ(klog_count(klog, "our events will not run on CPU"), 1);
	pin(last_cpu);
	before = event_read(ring.fd);
	workload_loads(LOADS);
	after = event_read(ring.fd);
	CHECK_EQ(after.value, 0);
	CHECK_EQ(after.running, before.running);
	ring_close(&ring);
	check_all_is_well(&stats);
}

/* A CPU's node is in the name of a link. */
static int node_of(int cpu)
{
	for (int node = 0; node < CPU_SETSIZE; node++)
		if (try_read_text("/sys/devices/system/cpu/cpu%d/node%d/cpulist", cpu, node))
			return node;
	FAIL("CPU %d has no node", cpu);
}

static void buffers_are_on_their_cpus_nodes(void)
{
	u64 nodes = 0, block;

	prepare();
	if (strcmp(read_text(PMU_DIRECTORY "pebs/caps/pebs_format"), "architectural"))
		ktap_skip("needs architectural PEBS, whose buffers are the module's own");
	block = strtoull(read_text("/sys/devices/system/memory/block_size_bytes"), NULL, 16);
	record(0, 0);
	for (int cpu = 0; cpu <= last_cpu; cpu++) {
		check_records_on(cpu);
		CHECK(try_read_text("/sys/devices/system/node/node%d/memory%llu/state",
				    node_of(cpu), model_peek(MSR_BUFFER_BASE) / block),
		      "CPU %d's buffer is on another node", cpu);
		nodes |= BIT_ULL(node_of(cpu));
	}
	CHECK_EQ(__builtin_popcountll(nodes), setting("SELFTEST_NODES", 1));
}

/* With the count of wake-ups written back, an alarm that rings too early cancels the suspend. */
static void sleep_until_alarm(void)
{
	shell("cd /sys/power; alarm=/sys/class/rtc/rtc0/wakealarm; for s in 4 8 16 32 64; do %s %s",
	      "echo 0 >$alarm; n=$(cat wakeup_count); echo $n >wakeup_count; echo +$s >$alarm;",
	      "echo mem 2>/dev/null >state && exit; done; false");
}

/* Needs lab-run --suspend. */
static void suspend_to_ram(void)
{
	struct stats stats = stats_open();
	u64 armed = model_count(MODEL_ARMED_AT_RESET);
	struct ring task, boot_cpu;

	prepare();
	task = record(0, 0);
	boot_cpu = record(-1, 0);
	write_text("/sys/power/mem_sleep", "deep");
	for (int i = 0; i < 2; i++) {
		workload_loads(LOADS);
		sleep_until_alarm();
		check_samples(&boot_cpu, 0, 2 * LOADS / PERIOD);
		check_samples(&task, last_cpu, 3 * LOADS / PERIOD);
	}
	CHECK_EQ(model_count(MODEL_ARMED_AT_RESET), armed);
	ring_close(&task);
	ring_close(&boot_cpu);
	check_all_is_well(&stats);
}

static const struct ktap_case cases[] = {
	KTAP_ROW("a_cpu_first_seen_while_idle", loaded_with_a_cpu_offline, false),
	KTAP_ROW("a_cpu_first_seen_while_recording", loaded_with_a_cpu_offline, true),
	KTAP_CASE(unloaded_with_a_cpu_offline),
	KTAP_CASE(a_task_event_follows_its_task),
	KTAP_CASE(a_cpu_event_delivers_all_and_ends),
	KTAP_CASE(a_cpu_lost_to_the_watchdog_shows_as_not_running),
	KTAP_CASE(buffers_are_on_their_cpus_nodes, "@needs-node-map"),
	KTAP_CASE(suspend_to_ram, "@needs-suspend"),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
