// SPDX-License-Identifier: GPL-2.0
/*
 * Linux 7.3's own driver knows the modelled CPU, and the model is as strict as the other tests
 * assume. The lab also runs those tests on that driver, which validates the model's records.
 */
#include "lib/core.h"
#include "lib/selftest.h"
#include "lib/workload.h"

#define MSR_SELECT(n)		(0x186 + (n))
#define MSR_LOAD_THRESHOLD	0x3f6
#define MSR_PEBS_ENABLE		0x3f1
#define MSR_PEBS_BASE		0x3f4
#define MSR_CAPABILITIES	0x345

static struct pmu prepare(void)
{
	need_model("it is the subject");
	pin(test_cpu());
	lift_rate_limit();
	workload_buffer();
	return builtin_pmu(test_cpu());
}

static void linux_knows_the_cpu(void)
{
	struct pmu pmu = prepare();
	const char *name = read_text(PMU_DIRECTORY "%s/caps/pmu_name", pmu.name);

	ktap_note("%s: %s", this_core()->name, name);
	CHECK(!strstr(name, "generic"), "Linux takes it for a %s", name);
	CHECK_EQ(atoi(read_text(PMU_DIRECTORY "%s/caps/max_precise", pmu.name)), 3);
}

static void reserved_bits_and_absent_registers_fault(void)
{
	bool architectural;

	prepare();
	architectural = (model_peek(MSR_CAPABILITIES) >> 8 & 0xf) == 0xf;
	CHECK_EQ(model_poke(MSR_LOAD_THRESHOLD, 3), 0);
	CHECK_EQ(model_poke(MSR_LOAD_THRESHOLD, 0x10003), -1);
	CHECK_EQ(model_poke(MSR_SELECT(0), BIT_ULL(63)), -1);
	CHECK_EQ(model_poke(architectural ? MSR_PEBS_ENABLE : MSR_PEBS_BASE, 0), -1);
}

static void event_on_a_wrong_counter_is_flagged(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, "stores", 1000, 0);
	const struct core *core = this_core();
	u64 flags = model_count(MODEL_FLAGS), select;
	int fd = event_open(&attr, 0, -1, -1);

	model_set(MODEL_QUIET, 1);
	event_enable(fd);
	CHECK_EQ(model_count(MODEL_FLAGS), flags);
	/* The stores are on counter 0. Only some cores can count load latency there. */
	select = model_peek(MSR_SELECT(0));
	CHECK_EQ(select & 0xffff, attr.config);
	select = (select & ~0xffff) | event_attr(&pmu, "loads").config;
	CHECK_EQ(model_poke(MSR_SELECT(0), select), 0);
	workload_loads(10000);
	CHECK_EQ(model_count(MODEL_FLAGS) > flags, !(core->loads & 1));
}

static void full_buffer_drops(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, 100, PERF_SAMPLE_ADDR);
	struct ring ring = ring_open(&attr, 0, -1, SZ_1M);
	u64 dropped = model_count(MODEL_DROPPED);

	event_enable(ring.fd);
	workload_loads(1000);
	model_set(MODEL_FULL, 1);
	workload_loads(2000);
	model_set(MODEL_FULL, 0);
	event_disable(ring.fd);
	CHECK_EQ(ring_count(&ring), 10);
	CHECK_EQ(model_count(MODEL_DROPPED) - dropped, 20);
}

static void interrupt_comes_late(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, 1000, 0);
	struct sample sample;
	struct ring ring;

	attr.precise_ip = 0;
	ring = ring_open(&attr, 0, -1, SZ_1M);
	model_set(MODEL_SKID, 500);
	event_enable(ring.fd);
	workload_loads(1000);
	work_spin(1000);
	event_disable(ring.fd);
	CHECK(ring_next(&ring, &sample), "no sample");
	CHECK_RANGE(sample.ip, work_spin, work_spin_ip);
}

static const struct ktap_case cases[] = {
	KTAP_CASE(linux_knows_the_cpu),
	KTAP_CASE(reserved_bits_and_absent_registers_fault),
	KTAP_CASE(event_on_a_wrong_counter_is_flagged),
	KTAP_CASE(full_buffer_drops),
	KTAP_CASE(interrupt_comes_late),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
