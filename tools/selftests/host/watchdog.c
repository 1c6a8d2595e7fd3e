// SPDX-License-Identifier: GPL-2.0
/* The NMI watchdog's pause is announced, and it and the registers end as they were found. */
#include <signal.h>
#include <sys/wait.h>

#include "lib/module.h"
#include "lib/selftest.h"
#include "lib/workload.h"

#define SETTING		"nmi_watchdog"
#define PAUSED		"pebs: NMI watchdog paused"
#define MSR_LATENCY	0x3f6

static struct pmu prepare(bool watchdog)
{
	need_model("it reads the registers");
	sysctl_set(SETTING, watchdog);
	CHECK_EQ(watchdog_runs(), watchdog);
	return pin_to_pmu();
}

/* Uses a general and a fixed counter, the buffer, an extra register and the branch records. */
static void record_much(const struct pmu *pmu)
{
	struct perf_event_attr loads = precise_attr(pmu, "loads,ldlat=3", 1000,
						    PERF_SAMPLE_DATA_SRC |
						    PERF_SAMPLE_BRANCH_STACK);
	struct perf_event_attr cycles = event_attr(pmu, CYCLES);

	loads.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	for (int cpu = 0; cpu < cpu_count(); cpu++) {
		event_enable(event_open(&loads, -1, cpu, -1));
		event_enable(event_open(&cycles, -1, cpu, -1));
	}
	CHECK_GE(model_armed(), 1);
}

static void an_idle_module_changes_nothing(void)
{
	int klog = klog_open();
	u64 checksum;

	prepare(true);
	CHECK_EQ(try_unload(), 0);
	checksum = model_checksum();
	CHECK_EQ(try_load(), 0);
	CHECK_EQ(model_checksum(), checksum);
	CHECK(watchdog_runs(), "the watchdog is dead");
	CHECK_EQ(klog_count(klog, "watchdog"), 0);
}

static void all_is_restored_after_kill(long watchdog)
{
	struct pmu pmu = prepare(watchdog);
	int klog = klog_open();
	char holder[64];
	u64 checksum;
	pid_t child;

	CHECK_EQ(model_poke(MSR_LATENCY, 77), 0);
	checksum = model_checksum();
	child = CHECK_CALL(fork());
	if (!child) {
		record_much(&pmu);
		raise(SIGSTOP);
	}
	CHECK_CALL(waitpid(child, NULL, WUNTRACED));
	CHECK_EQ(sysctl_get(SETTING), 0);
	CHECK_EQ(klog_count(klog, PAUSED), watchdog);
	CHECK(model_checksum() != checksum, "the checksum misses a recording");
	snprintf(holder, sizeof(holder), "%d watchdog", child);
	CHECK(!strcmp(read_text(PMU_DIRECTORY "%s/holder", pmu.name), holder), "the wrong holder");

	kill_and_wait(child);
	CHECK_EQ(sysctl_get(SETTING), watchdog);
	CHECK_EQ(watchdog_runs(), watchdog);
	CHECK_EQ(model_checksum(), checksum);
	check_idle();
}

static void turned_on_during_a_recording(long watchdog)
{
	struct pmu pmu = prepare(watchdog);
	struct perf_event_attr attr = event_attr(&pmu, CYCLES);
	int fd = event_open(&attr, 0, -1, -1);

	workload_buffer();
	for (int i = 1; i <= 3; i++) {
		sysctl_set(SETTING, i % 2);
		check_records_on(test_cpu());
	}
	close(fd);
	CHECK_EQ(sysctl_get(SETTING), 1);
	CHECK(watchdog_runs(), "the watchdog is dead");
}

static void the_last_close_resumes_it(void)
{
	struct pmu pmu = prepare(true);
	struct perf_event_attr attr = event_attr(&pmu, CYCLES);
	int first = event_open(&attr, 0, -1, -1), second = event_open(&attr, 0, -1, -1);

	close(first);
	CHECK_EQ(sysctl_get(SETTING), 0);
	close(second);
	CHECK(watchdog_runs(), "the watchdog is dead");
}

static void paused_from_a_chroot(void)
{
	struct pmu pmu = prepare(true);
	struct perf_event_attr attr = event_attr(&pmu, CYCLES);
	int klog = klog_open();
	pid_t child = CHECK_CALL(fork());

	if (!child) {
		CHECK_CALL(unshare(CLONE_NEWNS));
		CHECK_CALL(chroot("/tmp"));
		event_open(&attr, 0, -1, -1);
		exit(EXIT_SUCCESS);
	}
	reap(child);
	CHECK_EQ(klog_count(klog, PAUSED), 1);
	CHECK(watchdog_runs(), "the watchdog is dead");
}

static const struct ktap_case cases[] = {
	KTAP_CASE(an_idle_module_changes_nothing),
	KTAP_ROW("all_is_restored_after_kill", all_is_restored_after_kill, true),
	KTAP_ROW("stays_off_if_it_was_off", all_is_restored_after_kill, false),
	KTAP_ROW("toggled_during_a_recording", turned_on_during_a_recording, true),
	KTAP_ROW("first_turned_on_during_a_recording", turned_on_during_a_recording, false),
	KTAP_CASE(the_last_close_resumes_it),
	KTAP_CASE(paused_from_a_chroot),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
