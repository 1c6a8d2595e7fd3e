// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/syscall.h>

#include "module.h"
#include "selftest.h"
#include "stats.h"
#include "workload.h"

int try_load(void)
{
	int fd = CHECK_CALL(open(getenv("PEBS_KO"), O_RDONLY));

	return close_with(fd, syscall(SYS_finit_module, fd, "", 0));
}

int try_unload(void)
{
	return syscall(SYS_delete_module, "pebs", O_NONBLOCK) ? -errno : 0;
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
	workload_loads(period * samples);
	event_disable(ring.fd);
	CHECK_COUNT(event_read(ring.fd).value, period * samples);
	CHECK_COUNT(ring_count(&ring), samples);
	ring_close(&ring);
}
