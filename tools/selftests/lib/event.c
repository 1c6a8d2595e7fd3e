// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "selftest.h"

/* A format file reads like "config:8-15,40-47". */
static void set_field(struct perf_event_attr *attr, char *format, u64 value)
{
	u64 *config = strcmp(strsep(&format, ":"), "config") ? &attr->config1 : &attr->config;
	cpu_set_t bits;

	parse_cpu_list(format, &bits);
	for (int bit = 0; bit < 64; bit++) {
		if (!CPU_ISSET(bit, &bits))
			continue;
		*config = (*config & ~BIT_ULL(bit)) | (value & 1) << bit;
		value >>= 1;
	}
	CHECK(!value, "a value does not fit bits %s", format);
}

static void apply_terms(struct perf_event_attr *attr, const struct pmu *pmu, const char *terms)
{
	for (char *rest = strdupa(terms); rest;) {
		char *value = strsep(&rest, ","), *name = strsep(&value, "=");
		const char *prefix = "";

		if (value) {
			set_field(attr, read_text(PMU_DIRECTORY "%s/format/%s", pmu->name, name),
				  strtoull(value, NULL, 0));
			continue;
		}
		if (pmu->builtin && (!strcmp(name, "loads") || !strcmp(name, "stores")))
			prefix = "mem-";
		apply_terms(attr, pmu,
			    read_text(PMU_DIRECTORY "%s/events/%s%s", pmu->name, prefix, name));
	}
}

struct perf_event_attr event_attr(const struct pmu *pmu, const char *terms)
{
	struct perf_event_attr attr = {
		.type = pmu->type,
		.size = sizeof(attr),
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			       PERF_FORMAT_LOST,
		.disabled = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	apply_terms(&attr, pmu, terms);
	return attr;
}

struct perf_event_attr precise_attr(const struct pmu *pmu, const char *terms, u64 period,
				    u64 fields)
{
	struct perf_event_attr attr = event_attr(pmu, terms);

	attr.precise_ip = 2;
	attr.sample_period = period;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | fields;
	return attr;
}

int event_try_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int leader,
		   unsigned long flags)
{
	int fd = syscall(SYS_perf_event_open, attr, pid, cpu, leader, flags);

	return fd < 0 ? -errno : fd;
}

int event_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int leader)
{
	int fd = event_try_open(attr, pid, cpu, leader, 0);

	CHECK(fd >= 0, "cannot open type %u, config %#llx, config1 %#llx, precise %d: %s",
	      attr->type, attr->config, attr->config1, attr->precise_ip, strerror(-fd));
	return fd;
}

void event_enable(int fd)
{
	CHECK_CALL(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
}

void event_disable(int fd)
{
	CHECK_CALL(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
}

struct event_count event_read(int fd)
{
	struct event_count count;

	CHECK_EQ(read(fd, &count, sizeof(count)), sizeof(count));
	/* The core reads the two times without a lock, and a task switch can come between them. */
	if (count.running > count.enabled)
		CHECK_EQ(read(fd, &count, sizeof(count)), sizeof(count));
	return count;
}
