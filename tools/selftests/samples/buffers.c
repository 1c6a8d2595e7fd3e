// SPDX-License-Identifier: GPL-2.0
/* The hardware's buffer: what it costs, and that a sample that misses the ring is counted. */
#include "lib/selftest.h"
#include "lib/workload.h"

#define PERIOD		101
#define RING_BYTES	SZ_1M
#define MAX_BYTES	(128 << 10)

static struct ring open_loads(const struct pmu *pmu, size_t bytes)
{
	struct perf_event_attr attr = precise_attr(pmu, ALL_LOADS, PERIOD, PERF_SAMPLE_ADDR);

	lift_rate_limit();
	workload_buffer();
	return ring_open(&attr, 0, -1, bytes);
}

static void exists_only_while_recording(void)
{
	struct pmu pmu = pin_to_pmu();
	struct ring ring;

	CHECK_EQ(pmu_stat(&pmu, "buffer_bytes"), 0);
	ring = open_loads(&pmu, RING_BYTES);
	CHECK_RANGE(pmu_stat(&pmu, "buffer_bytes"), 4096, MAX_BYTES);
	CHECK_EQ(pmu_stat(&pmu, "held"), 1);
	ring_close(&ring);
	CHECK_EQ(pmu_stat(&pmu, "buffer_bytes"), 0);
	CHECK_EQ(pmu_stat(&pmu, "held"), 0);
}

/* Pages on the per-CPU lists are free too, but /proc/meminfo leaves them out. */
static s64 free_bytes(void)
{
	FILE *zones = fopen("/proc/zoneinfo", "r");
	s64 pages = 0, value;
	char line[256];

	CHECK(zones, "cannot read /proc/zoneinfo: %m");
	write_text("/proc/sys/vm/stat_refresh", "1");
	while (fgets(line, sizeof(line), zones))
		if (sscanf(line, " pages free %lld", &value) == 1 ||
		    sscanf(line, " count: %lld", &value) == 1)
			pages += value;
	fclose(zones);
	return pages * getpagesize();
}

static int compare_s64(const void *a, const void *b)
{
	return (*(const s64 *)a > *(const s64 *)b) - (*(const s64 *)a < *(const s64 *)b);
}

/* The kernel's own account, not the module's. Medians keep other allocations out. */
static void memory_as_the_kernel_sees_it(void)
{
	enum { ROUNDS = 9 };
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, PERIOD, 0);
	s64 held[ROUNDS], kept[ROUNDS];

	need_lab("a real host's free memory is never still");
	for (int i = 0; i < ROUNDS; i++) {
		s64 before = free_bytes();
		int fd = event_open(&attr, 0, -1, -1);

		held[i] = (before - free_bytes()) / cpu_count();
		close(fd);
		kept[i] = (before - free_bytes()) / cpu_count();
	}
	qsort(held, ROUNDS, sizeof(*held), compare_s64);
	qsort(kept, ROUNDS, sizeof(*kept), compare_s64);
	ktap_note("bytes a CPU: %lld while recording, %lld after", held[ROUNDS / 2],
		  kept[ROUNDS / 2]);
	CHECK_RANGE(held[ROUNDS / 2], -8192, MAX_BYTES);
	CHECK_RANGE(kept[ROUNDS / 2], -8192, 8192);
}

static void samples_that_found_the_ring_full_are_counted(void)
{
	struct pmu pmu = pin_to_pmu();
	struct ring ring = open_loads(&pmu, 4096);
	u64 kept;

	event_enable(ring.fd);
	workload_loads(1000 * PERIOD);
	event_disable(ring.fd);
	kept = ring_count(&ring);
	CHECK_RANGE(kept, 100, 128);
	CHECK_COUNT(kept + event_read(ring.fd).lost, 1000);
}

static const struct ktap_case cases[] = {
	KTAP_CASE(exists_only_while_recording),
	KTAP_CASE(memory_as_the_kernel_sees_it, "@needs-no-kasan"),
	KTAP_CASE(samples_that_found_the_ring_full_are_counted),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
