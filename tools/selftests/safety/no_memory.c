// SPDX-License-Identifier: GPL-2.0
/*
 * Fails each allocation in turn that has a module on its stack, whichever task makes it. That
 * covers the work item and the hotplug threads. The debug kernel has no other module loaded.
 */
#include "lib/module.h"
#include "lib/selftest.h"
#include "lib/stats.h"
#include "lib/workload.h"

#define MODULES_START	0xffffffffa0000000
#define MODULES_END	0xffffffffff000000
#define BUFFER_ORDER	4

enum allocator { SLAB, PAGES };

static const char *injector;
static struct perf_event_attr attr;

static void set(const char *name, u64 value)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/kernel/debug/%s/%s", injector, name);
	write_text(path, "%llu", value);
}

static u64 get(const char *name)
{
	return atoll(read_text("/sys/kernel/debug/%s/%s", injector, name));
}

static void prepare(enum allocator allocator)
{
	struct pmu pmu;

	need_lab("it fails allocations");
	injector = allocator == SLAB ? "failslab" : "fail_page_alloc";
	if (!try_read_text("/sys/kernel/debug/%s/require-start", injector))
		ktap_skip("needs fault injection with a stack filter");
	set("times", 0);
	set("probability", 0);
	set("verbose", 0);
	set("ignore-gfp-wait", 0);
	set("stacktrace-depth", 32);
	set("reject-end", 0);
	set("require-start", MODULES_START);
	set("require-end", MODULES_END);
	if (allocator == PAGES)
		set("min-order", BUFFER_ORDER);

	workload_buffer();
	pmu = pin_to_pmu();
	attr = precise_attr(&pmu, ALL_LOADS, 100, PERF_SAMPLE_BRANCH_STACK);
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_USER;
}

/*
 * The injector counts allocations from boot, without a way to read or reset that count. It fires
 * at a multiple of "interval", so the count is known just after it has fired.
 */
static void fail_nth(u64 nth)
{
	u64 count = get("interval");

	set("interval", (count == 1 ? 0 : count) + nth);
	set("times", 1);
}

/* @attempt returns whether it met an error. Returns how many attempts did. */
static u64 fail_each_in_turn(bool (*attempt)(void))
{
	u64 nth, errors = 0;

	for (nth = 1;; nth++) {
		fail_nth(nth);
		errors += attempt();
		if (get("times"))
			break;
	}
	CHECK(nth > 1, "no allocation was made to fail");
	/* The next case needs to know the injector's count, so it has to fire once more. */
	while (get("times"))
		attempt();
	ktap_note("%llu allocations failed in turn, %llu of them fatal", nth - 1, errors);
	return errors;
}

/* Allocations are neither counted nor failed meanwhile. */
static void pause_injection(bool paused)
{
	set("probability", paused ? 0 : 100);
}

static bool attempt_load(void)
{
	int err;

	pause_injection(false);
	err = try_load();
	pause_injection(true);
	CHECK(!err || err == -ENOMEM, "loading failed with: %s", strerror(-err));
	if (err)
		CHECK(access(PMU_DIRECTORY "pebs", F_OK), "the PMU is still registered");
	else
		CHECK_EQ(try_unload(), 0);
	return err;
}

/* Linux 6.12.123 crashes when perf_pmu_register() fails its kmalloc_node(), whoever calls it. */
static void spare_node_allocations(void)
{
	FILE *symbols = popen("grep -A1 ' T __kmalloc_cache_node_noprof$' /proc/kallsyms", "r");
	u64 start, end;

	CHECK_EQ(fscanf(symbols, "%llx %*s %*s %llx", &start, &end), 2);
	pclose(symbols);
	set("reject-start", start);
	set("reject-end", end);
}

static void at_load(void)
{
	prepare(SLAB);
	spare_node_allocations();
	CHECK_EQ(try_unload(), 0);
	CHECK_GE(fail_each_in_turn(attempt_load), 10);
	CHECK_EQ(try_load(), 0);
	check_records_on(test_cpu());
}

static bool attempt_open(void)
{
	long watchdog = sysctl_get("nmi_watchdog");
	int fd;

	pause_injection(false);
	fd = event_try_open(&attr, 0, -1, -1, 0);
	pause_injection(true);
	CHECK(fd >= 0 || fd == -ENOMEM, "opening failed with: %s", strerror(-fd));
	if (fd >= 0) {
		check_records_on(test_cpu());
		close(fd);
	}
	check_idle();
	CHECK_EQ(sysctl_get("nmi_watchdog"), watchdog);
	CHECK_EQ(watchdog_runs(), watchdog);
	CHECK_EQ(atoi(read_text(PMU_DIRECTORY "cpu/rdpmc")), 1);
	return fd < 0;
}

static void at_open(void)
{
	int klog = klog_open();

	prepare(SLAB);
	CHECK_GE(fail_each_in_turn(attempt_open), 10);
	CHECK_GE(klog_count(klog, "refused: no memory to take the PMU"), 1);
}

/* The injector reports a failure unless its caller has asked for no warning. */
static void of_a_buffer(void)
{
	struct pmu pmu = module_pmu(test_cpu());
	int klog = klog_open();

	prepare(PAGES);
	set("verbose", 1);
	/* A DS buffer is the built-in driver's. If it gets none, the module's own must record. */
	if (!is_architectural(&pmu)) {
		CHECK_EQ(fail_each_in_turn(attempt_open), 0);
		CHECK_GE(klog_count(klog, "FAULT_INJECTION"), cpu_count());
		return;
	}
	CHECK_GE(fail_each_in_turn(attempt_open), cpu_count());
	CHECK_EQ(klog_count(klog, "FAULT_INJECTION"), 0);
}

static bool attempt_close(void)
{
	int fd = event_open(&attr, 0, -1, -1);

	pause_injection(false);
	close(fd);
	check_idle();
	pause_injection(true);
	CHECK_EQ(sysctl_get("nmi_watchdog"), 1);
	CHECK(watchdog_runs(), "the watchdog is dead");
	return false;
}

static void at_close(void)
{
	prepare(SLAB);
	fail_each_in_turn(attempt_close);
	check_records_on(test_cpu());
}

static bool attempt_fork(void)
{
	pid_t child;

	pause_injection(false);
	child = fork();
	if (!child)
		_exit(0);
	pause_injection(true);
	if (child > 0)
		reap(child);
	return child < 0;
}

/* No single failure is fatal here: the core asks a PMU twice for an inherited event. */
static void at_fork(void)
{
	int fd;

	prepare(SLAB);
	attr.inherit = 1;
	fd = event_open(&attr, 0, -1, -1);
	fail_each_in_turn(attempt_fork);
	close(fd);
	check_idle();
}

static bool attempt_online(void)
{
	int cpu = cpu_count() - 1, err;

	CHECK_EQ(try_set_online(cpu, false), 0);
	pause_injection(false);
	err = try_set_online(cpu, true);
	pause_injection(true);
	CHECK_EQ(err, 0);
	return false;
}

static void at_hotplug(void)
{
	int fd;

	prepare(SLAB);
	fd = event_open(&attr, 0, -1, -1);
	fail_each_in_turn(attempt_online);
	close(fd);
	check_idle();
	check_records_on(cpu_count() - 1);
}

static const struct ktap_case cases[] = {
	KTAP_CASE(at_open),
	KTAP_CASE(of_a_buffer),
	KTAP_CASE(at_close),
	KTAP_CASE(at_fork),
	KTAP_CASE(at_hotplug, "@needs-2-cpus"),
	KTAP_CASE(at_load),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
