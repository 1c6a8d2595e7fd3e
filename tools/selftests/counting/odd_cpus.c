// SPDX-License-Identifier: GPL-2.0
/* CPUs that are not as the tables say: unknown ones, and those that a hypervisor has trimmed. */
#include <cpuid.h>

#include "lib/selftest.h"
#include "lib/workload.h"

#define LEAF_PERFMON		0xa
#define LEAF_EXTENDED		0x23
#define SUBLEAF_COUNTERS	1
#define MAX_EVENTS		64

struct counters {
	u32 general, fixed;
};

static struct counters advertised_counters(void)
{
	u32 eax = 0, ebx, ecx, edx;

	__get_cpuid_count(LEAF_EXTENDED, 0, &eax, &ebx, &ecx, &edx);
	if (eax & BIT_ULL(SUBLEAF_COUNTERS)) {
		__cpuid_count(LEAF_EXTENDED, SUBLEAF_COUNTERS, eax, ebx, ecx, edx);
		return (struct counters){ eax, ebx };
	}
	__cpuid(LEAF_PERFMON, eax, ebx, ecx, edx);
	return (struct counters){ BIT_ULL(eax >> 8 & 0xff) - 1, ecx | (BIT_ULL(edx & 0x1f) - 1) };
}

/* The model faults on a counter that is not advertised, and the kernel then warns. */
static void exactly_the_advertised_counters_work(void)
{
	struct pmu pmu = pin_to_pmu();
	struct counters counters = advertised_counters();
	u64 faults = model_count(MODEL_FAULTS);
	struct perf_event_attr attr = event_attr(&pmu, BRANCHES);
	int fds[MAX_EVENTS] = { event_open(&attr, 0, -1, -1) }, count = 1;

	need_lab("on Alder Lake, CPUID leaves counters out");
	attr.disabled = 0;
	while (count < MAX_EVENTS && (fds[count] = event_try_open(&attr, 0, -1, fds[0], 0)) >= 0)
		count++;
	CHECK_EQ(count, __builtin_popcount(counters.general));
	for (int n = 0; n < 8; n++) {
		attr.config = (n + 1) << 8;
		CHECK((event_try_open(&attr, 0, -1, fds[0], 0) >= 0) == (counters.fixed >> n & 1),
		      "fixed counter %d is judged wrongly", n);
	}
	event_enable(fds[0]);
	work_spin(100000);
	event_disable(fds[0]);
	while (count--)
		CHECK_RANGE(event_read(fds[count]).value, 100000, 100100);
	CHECK_EQ(model_count(MODEL_FAULTS), faults);
}

static void unknown_cpu_gets_no_guessed_data_source(void)
{
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, 101,
						   PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC);
	struct sample sample;
	struct ring ring;
	int samples = 0;

	if (!getenv("SELFTEST_UNKNOWN"))
		ktap_skip("needs a CPU that the module does not know");
	CHECK(!try_read_text(PMU_DIRECTORY "%s/events/loads", pmu.name), "it offers loads");
	CHECK(!try_read_text(PMU_DIRECTORY "%s/events/stores", pmu.name), "it offers stores");
	lift_rate_limit();
	sweep_buffer();
	ring = ring_open(&attr, 0, -1, SZ_1M);
	event_enable(ring.fd);
	workload_loads(1000 * attr.sample_period);
	event_disable(ring.fd);
	for (; workload_next(&ring, &sample); samples++) {
		union perf_mem_data_src source = { .val = sample.data_src };

		CHECK_EQ(sample.ip, work_load_ip);
		CHECK_EQ(source.mem_op, PERF_MEM_OP_NA);
		CHECK_EQ(source.mem_lvl, PERF_MEM_LVL_NA);
		CHECK_EQ(source.mem_snoop, PERF_MEM_SNOOP_NA);
		CHECK_EQ(source.mem_dtlb, PERF_MEM_TLB_NA);
	}
	CHECK_EQ(samples, 1000);
}

static const struct ktap_case cases[] = {
	KTAP_CASE(exactly_the_advertised_counters_work),
	KTAP_CASE(unknown_cpu_gets_no_guessed_data_source),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
