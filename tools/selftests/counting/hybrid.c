// SPDX-License-Identifier: GPL-2.0
/* On a hybrid, each core type has a PMU, and each record is decoded by the core that wrote it. */
#include "lib/core.h"
#include "lib/selftest.h"
#include "lib/workload.h"

#define MAX_TYPES	3
#define PERIOD		101
#define RING_BYTES	SZ_1M
#define FIELDS		(PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | PERF_SAMPLE_DATA_SRC)

static struct type {
	struct pmu pmu;
	int cpu;
	struct ring ring;
} types[MAX_TYPES];
static int type_count;

static void find_types(void)
{
	for (int cpu = 0; cpu < cpu_count(); cpu++) {
		struct pmu pmu = tested_pmu(cpu);
		int i = 0;

		while (i < type_count && types[i].pmu.type != pmu.type)
			i++;
		if (i == type_count)
			types[type_count++] = (struct type){ .pmu = pmu, .cpu = cpu };
	}
	if (type_count < 2)
		ktap_skip("needs a hybrid CPU");
}

static void pmus_divide_the_cpus(void)
{
	int cpus = 0;

	find_types();
	for (struct type *type = types; type < types + type_count; type++) {
		const char *name = type->pmu.name;

		pin(type->cpu);
		cpus += CPU_COUNT(&type->pmu.cpus);
		CHECK(!!strstr(name, "_core") == !!strstr(this_core()->name, "Cove"), "%s has a %s",
		      name, this_core()->name);
		/* With this file, perf would open every "cycles" on the module too. */
		CHECK(!try_read_text(PMU_DIRECTORY "%s/cpus", name), "%s has a cpus file", name);
	}
	CHECK_EQ(cpus, cpu_count());
}

/* perf opens each event on every CPU, and gives up if one refuses. */
static void event_on_the_other_type_opens_and_never_runs(void)
{
	find_types();
	workload_buffer();
	for (int i = 0; i < type_count; i++) {
		struct perf_event_attr attr = precise_attr(&types[i].pmu, "stores", PERIOD, FIELDS);
		int cpu = types[(i + 1) % type_count].cpu;

		pin(cpu);
		for (pid_t pid = -1; pid <= 0; pid++) {
			struct ring ring = ring_open(&attr, pid, cpu, RING_BYTES);

			event_enable(ring.fd);
			workload_stores(100 * PERIOD);
			event_disable(ring.fd);
			CHECK_EQ(event_read(ring.fd).value, 0);
			CHECK_EQ(event_read(ring.fd).running, 0);
			CHECK_EQ(ring_count(&ring), 0);
		}
	}
}

static void one_group_cannot_span_types(void)
{
	struct perf_event_attr leader, member;

	find_types();
	leader = event_attr(&types[0].pmu, BRANCHES);
	member = event_attr(&types[1].pmu, BRANCHES);
	CHECK_EQ(event_try_open(&member, 0, -1, event_open(&leader, 0, -1, -1), 0), -EINVAL);
}

static void check_samples(struct type *type, u64 expected)
{
	const struct vector *vectors;
	struct sample sample;
	u64 samples = 0;

	pin(type->cpu);
	vectors = read_vectors();
	for (; workload_next(&type->ring, &sample); samples++) {
		CHECK_EQ(sample.cpu, type->cpu);
		CHECK_EQ(sample.tid, gettid());
		CHECK_EQ(sample.data_src, vectors[model_sweep_word(sample.addr)].load);
	}
	CHECK_EQ(samples, expected);
}

/*
 * The task makes every word below 256 on every type, and stays longer on each type than on the
 * one before. Their lock and TLB bits lie in different places.
 */
static void moving_task(long system_wide)
{
	enum { VISITS = 20, WORDS = 256 };
	void *buffer;

	find_types();
	lift_rate_limit();
	buffer = sweep_buffer();
	for (struct type *type = types; type < types + type_count; type++) {
		struct perf_event_attr attr = precise_attr(&type->pmu, "loads", PERIOD, FIELDS);

		pin(type->cpu);
		type->ring = loads_ring_open(&type->pmu, &attr, system_wide ? -1 : 0,
					     system_wide ? type->cpu : -1, RING_BYTES);
		event_enable(type->ring.fd);
	}
	for (int visit = 0; visit < VISITS * type_count; visit++) {
		int i = visit % type_count;

		pin(types[i].cpu);
		work_loads(buffer, WORDS * MODEL_SWEEP_STRIDE, MODEL_SWEEP_STRIDE, (i + 1) * 2500);
	}
	for (int i = 0; i < type_count; i++) {
		event_disable(types[i].ring.fd);
		CHECK_EQ(event_read(types[i].ring.fd).value, VISITS * (i + 1) * 2500);
		check_samples(&types[i], VISITS * (i + 1) * 2500 / PERIOD);
	}
}

static const struct ktap_case cases[] = {
	KTAP_CASE(pmus_divide_the_cpus),
	KTAP_CASE(event_on_the_other_type_opens_and_never_runs),
	KTAP_CASE(one_group_cannot_span_types),
	KTAP_ROW("moving_task", moving_task, false),
	KTAP_ROW("moving_task_system_wide", moving_task, true),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
