// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "selftest.h"

#define NOBODY			65534

#define MSR_FIXED_CONTROL	0x38d
#define MSR_GLOBAL_CONTROL	0x38f
/* Fixed counter 1 counts in both rings, and interrupts. */
#define WATCHDOG_CONTROL	0xb0
#define WATCHDOG_ENABLE		BIT_ULL(33)

#define SYSCTL_PATH	"/proc/sys/kernel/%s"

/* Shared with the cases, so that their parent can undo the changes even after a crash. */
static struct sysctl_journal {
	size_t count;
	struct {
		char name[64];
		long value;
	} old[256];
} *journal;

const char *lab_cpu(void)
{
	return getenv("LAB_CPU");
}

void need_lab(const char *why)
{
	if (!lab_cpu())
		ktap_skip("needs the lab: %s", why);
}

void need_model(const char *why)
{
	if (!model_present())
		ktap_skip("needs the PMU model: %s", why);
}

bool kernel_at_least(int major, int minor)
{
	struct utsname name;
	char wanted[32];

	CHECK_CALL(uname(&name));
	snprintf(wanted, sizeof(wanted), "%d.%d", major, minor);
	return strverscmp(name.release, wanted) >= 0;
}

static char *read_file(bool required, const char *format, va_list args)
{
	static __thread char text[16384];
	char path[PATH_MAX];
	ssize_t size = -1;
	int fd;

	vsnprintf(path, sizeof(path), format, args);
	fd = open(path, O_RDONLY);
	if (fd >= 0) {
		size = read(fd, text, sizeof(text) - 1);
		close(fd);
	}
	if (size < 0) {
		CHECK(!required, "cannot read %s: %m", path);
		return NULL;
	}
	text[size - (size && text[size - 1] == '\n')] = '\0';
	return text;
}

char *try_read_text(const char *path, ...)
{
	va_list args;
	char *text;

	va_start(args, path);
	text = read_file(false, path, args);
	va_end(args);
	return text;
}

char *read_text(const char *path, ...)
{
	va_list args;
	char *text;

	va_start(args, path);
	text = read_file(true, path, args);
	va_end(args);
	return text;
}

void write_text(const char *path, const char *format, ...)
{
	int fd = open(path, O_WRONLY | O_TRUNC);
	va_list args;

	va_start(args, format);
	CHECK(fd >= 0 && vdprintf(fd, format, args) >= 0, "cannot write %s: %m", path);
	va_end(args);
	close(fd);
}

long sysctl_get(const char *name)
{
	return atol(read_text(SYSCTL_PATH, name));
}

static void sysctl_write(const char *name, long value)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), SYSCTL_PATH, name);
	write_text(path, "%ld\n", value);
}

void sysctl_set(const char *name, long value)
{
	size_t i = journal->count;

	CHECK(i < ARRAY_SIZE(journal->old), "too many sysctl changes in one case");
	snprintf(journal->old[i].name, sizeof(journal->old[i].name), "%s", name);
	journal->old[i].value = sysctl_get(name);
	sysctl_write(name, value);
	journal->count++;
}

void sysctl_prepare(void)
{
	journal = map_shared(sizeof(*journal));
}

void sysctl_restore(void)
{
	while (journal->count) {
		size_t i = --journal->count;

		sysctl_write(journal->old[i].name, journal->old[i].value);
	}
}

int cpu_count(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

void parse_cpu_list(const char *list, cpu_set_t *cpus)
{
	CPU_ZERO(cpus);
	while (*list) {
		char *end;
		long first = strtol(list, &end, 10), last = first;

		CHECK(end != list, "not a list of CPUs: %s", list);
		if (*end == '-')
			last = strtol(end + 1, &end, 10);
		for (long cpu = first; cpu <= last; cpu++)
			CPU_SET(cpu, cpus);
		list = end + (*end == ',');
	}
}

void pin(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	CHECK_CALL(sched_setaffinity(0, sizeof(cpus), &cpus));
}

int test_cpu(void)
{
	return atoi(getenv("SELFTEST_CPU") ?: "0");
}

u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	CHECK_CALL(clock_gettime(clock, &now));
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static void *map_anonymous(size_t size, int flags)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    flags | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	CHECK(memory != MAP_FAILED, "cannot map %zu bytes: %m", size);
	return memory;
}

void *map_private(size_t size)
{
	return map_anonymous(size, MAP_PRIVATE);
}

void *map_shared(size_t size)
{
	return map_anonymous(size, MAP_SHARED);
}

void reap(pid_t child)
{
	int status;

	CHECK_CALL(waitpid(child, &status, 0));
	CHECK_EQ(status, 0);
}

int klog_open(void)
{
	int klog = CHECK_CALL(open("/dev/kmsg", O_RDONLY | O_NONBLOCK));

	CHECK_CALL(lseek(klog, 0, SEEK_END));
	return klog;
}

int klog_count(int klog, const char *text)
{
	char message[8192];
	ssize_t size;
	int count = 0;

	while ((size = read(klog, message, sizeof(message) - 1)) > 0) {
		message[size] = '\0';
		count += !!strstr(message, text);
	}
	CHECK(errno == EAGAIN, "cannot read the kernel log: %m");
	return count;
}

/* SplitMix64. */
u64 random_next(u64 *state)
{
	u64 value = *state += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

void lift_rate_limit(void)
{
	/* The kernel refuses a new rate while the percentage is 0. */
	if (sysctl_get("perf_cpu_time_max_percent"))
		sysctl_set("perf_event_max_sample_rate", lab_cpu() ? 10000000 : 100000);
	if (lab_cpu())
		sysctl_set("perf_cpu_time_max_percent", 0);
}

int close_with(int fd, long result)
{
	int err = result < 0 ? -errno : 0;

	close(fd);
	return err;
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
