// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "admin.h"
#include "books.h"
#include "selftest.h"
#include "watch.h"

#define NOBODY			65534

#define MSR_FIXED_CONTROL	0x38d
#define MSR_GLOBAL_CONTROL	0x38f
/* Fixed counter 1 counts in both rings, and interrupts. */
#define WATCHDOG_CONTROL	0xb0
#define WATCHDOG_ENABLE		BIT_ULL(33)

static int close_with(int fd, long result)
{
	int err = result < 0 ? -errno : 0;

	close(fd);
	return err;
}

int try_load(void)
{
	int fd = CHECK_CALL(open(getenv("PEBS_KO"), O_RDONLY));

	return close_with(fd, syscall(SYS_finit_module, fd, "", 0));
}

int try_unload(void)
{
	return syscall(SYS_delete_module, "pebs", O_NONBLOCK) ? -errno : 0;
}

int try_set_online(int cpu, bool online)
{
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	fd = CHECK_CALL(open(path, O_WRONLY));
	return close_with(fd, write(fd, online ? "1" : "0", 1));
}

void shell(const char *format, ...)
{
	va_list args;
	char *command;

	va_start(args, format);
	CHECK_CALL(vasprintf(&command, format, args));
	va_end(args);
	CHECK(!system(command), "'%s' failed", command);
	free(command);
}

void load_test_module(const char *name)
{
	need_lab("it loads a test module");
	if (!try_read_text("/sys/module/%s/initstate", name))
		shell("insmod \"$LAB_TOP/build/modules/$LAB_KERNEL/%s.ko\"", name);
}

u64 unclaimed_nmis(void)
{
	load_test_module("nmi_witness");
	return atoll(read_text("/sys/module/nmi_witness/parameters/unclaimed"));
}

bool is_architectural(const struct pmu *pmu)
{
	return !strcmp(read_text(PMU_DIRECTORY "%s/caps/pebs_format", pmu->name), "architectural");
}

u64 setting(const char *name, u64 otherwise)
{
	const char *text = getenv(name);
	char *end;
	u64 value;

	if (!text)
		return otherwise;
	value = strtoull(text, &end, 0);
	CHECK(end != text && !*end, "%s is '%s', not a number", name, text);
	return value;
}

void fix_rate_limit(long per_second)
{
	sysctl_set("perf_event_max_sample_rate", per_second);
	sysctl_set("perf_cpu_time_max_percent", 0);
}

void become_nobody(void)
{
	CHECK_CALL(setgroups(0, NULL));
	CHECK_CALL(setgid(NOBODY));
	CHECK_CALL(setuid(NOBODY));
}

pid_t fork_stopped(void)
{
	pid_t child = CHECK_CALL(fork());

	if (!child)
		_exit(raise(SIGSTOP));
	CHECK_CALL(waitpid(child, NULL, WUNTRACED));
	return child;
}

void kill_and_wait(pid_t child)
{
	CHECK_CALL(kill(child, SIGKILL));
	CHECK_CALL(waitpid(child, NULL, 0));
}

void check_idle(void)
{
	for (int tries = 3000; tries && (total_stat("events") || total_stat("held")); tries--)
		usleep(10000);
	CHECK_EQ(total_stat("events"), 0);
	CHECK_EQ(total_stat("held"), 0);
	CHECK_EQ(total_stat("buffer_bytes"), 0);
	if (model_present())
		CHECK_EQ(model_armed(), 0);
}

void check_records_on(int cpu)
{
	const u64 period = 101, samples = 50;
	struct pmu pmu = module_pmu(cpu);
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, period, PERF_SAMPLE_ADDR);
	struct ring ring;

	pin(cpu);
	attr.disabled = 0;
	ring = ring_open(&attr, 0, cpu, 1 << 14);
	watch_loads(period * samples);
	event_disable(ring.fd);
	CHECK_COUNT(event_read(ring.fd).value, period * samples);
	CHECK_COUNT(ring_count(&ring), samples);
	ring_close(&ring);
}

void spin_ms(u64 milliseconds)
{
	u64 end = clock_ns(CLOCK_MONOTONIC) + milliseconds * NSEC_PER_MSEC;

	while (clock_ns(CLOCK_MONOTONIC) < end)
		work_spin(1000);
}

bool watchdog_runs(void)
{
	bool runs = true;
	cpu_set_t old;

	CHECK_CALL(sched_getaffinity(0, sizeof(old), &old));
	for (int cpu = 0; cpu < cpu_count(); cpu++) {
		pin(cpu);
		runs &= (model_peek(MSR_FIXED_CONTROL) & WATCHDOG_CONTROL) == WATCHDOG_CONTROL &&
			(model_peek(MSR_GLOBAL_CONTROL) & WATCHDOG_ENABLE);
	}
	CHECK_CALL(sched_setaffinity(0, sizeof(old), &old));
	return runs;
}
