// SPDX-License-Identifier: GPL-2.0
/* All that depends on time: frequencies, batches, the rate limit. The lab runs it with --icount. */
#include <sys/prctl.h>

#include "lib/core.h"
#include "lib/selftest.h"
#include "lib/workload.h"

#define RING_BYTES	(16 * SZ_1M)
#define FIELDS		(PERF_SAMPLE_ADDR | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD)
#define PERFS_FREQUENCY	4000

static void *buffer;

static struct pmu prepare(void)
{
	buffer = workload_buffer();
	return pin_to_pmu();
}

/* Makes a load every @gap instructions, which is as many nanoseconds in the lab. */
static u64 load_for(struct ring *ring, u64 milliseconds, u64 gap)
{
	u64 start, now;

	event_enable(ring->fd);
	start = clock_ns(CLOCK_MONOTONIC);
	do {
		work_paced_loads(buffer, gap, 500000 / gap);
		now = clock_ns(CLOCK_MONOTONIC);
	} while (now - start < milliseconds * NSEC_PER_MSEC);
	event_disable(ring->fd);
	return now - start;
}

static struct ring open_at_frequency(const struct pmu *pmu, const char *terms, int precise)
{
	struct perf_event_attr attr = precise_attr(pmu, terms, PERFS_FREQUENCY, FIELDS);

	attr.freq = 1;
	attr.precise_ip = precise;
	return ring_open(&attr, 0, -1, RING_BYTES);
}

static void check_frequency(const char *terms, int precise, u64 events_a_second)
{
	u64 gap = events_a_second < NSEC_PER_SEC ? NSEC_PER_SEC / events_a_second : 1000;
	struct pmu pmu = prepare();
	struct ring ring = open_at_frequency(&pmu, terms, precise);
	u64 time = load_for(&ring, 300, gap);
	u64 frequency = ring_count(&ring) * NSEC_PER_SEC / time;
	u64 rate = event_read(ring.fd).value * NSEC_PER_SEC / time;

	ktap_note("%llu samples and %llu events a second", frequency, rate);
	if (model_present())
		CHECK_RANGE(rate, events_a_second * 9 / 10, events_a_second);
	CHECK_RANGE(frequency, PERFS_FREQUENCY * 8 / 10, PERFS_FREQUENCY * 12 / 10);
}

static void frequency(long events_a_second)
{
	check_frequency(events_a_second < 1e9 ? ALL_LOADS : INSTRUCTIONS, 2, events_a_second);
}

static void plain_frequency(long events_a_second)
{
	check_frequency(ALL_LOADS, 0, events_a_second);
}

static void check_batched(const struct pmu *pmu, struct ring ring, u64 gap)
{
	u64 before = pmu_stat(pmu, "interrupts"), pmis = model_count(MODEL_PMIS);
	u64 interrupts, samples;

	load_for(&ring, 60, gap);
	interrupts = pmu_stat(pmu, "interrupts") - before;
	samples = ring_count(&ring);
	ktap_note("%llu interrupts for %llu samples", interrupts, samples);
	CHECK_GE(samples, 150);
	CHECK_RANGE(interrupts, 0, samples * 20 / 1000);
	if (model_present())
		CHECK_EQ(interrupts, model_count(MODEL_PMIS) - pmis);
	CHECK_EQ(pmu_stat(pmu, "batching"), 1);
}

static void batched_at_perfs_frequency(void)
{
	struct pmu pmu = prepare();

	check_batched(&pmu, open_at_frequency(&pmu, ALL_LOADS, 2), 100);
}

static void batched_at_a_fixed_period_on_another_clock(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, 1000, FIELDS);

	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	check_batched(&pmu, ring_open(&attr, 0, -1, RING_BYTES), 10);
}

/* Nothing but a timer can drain: the task neither stops nor reads the count. */
static void a_batch_waits_about_10_ms_at_most(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, 100003, FIELDS);
	struct ring ring = ring_open(&attr, 0, -1, RING_BYTES);
	u64 start;

	event_enable(ring.fd);
	workload_loads(attr.sample_period + 10);
	start = clock_ns(CLOCK_MONOTONIC);
	while (!ring_count(&ring)) {
		CHECK_RANGE(clock_ns(CLOCK_MONOTONIC) - start, 0, 15 * NSEC_PER_MSEC);
		work_spin(10000);
	}
}

static void burst_at_period_1_loses_nothing(void)
{
	enum { BURST = 200000 };
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, 1, PERF_SAMPLE_ADDR);
	struct ring ring = ring_open(&attr, 0, -1, RING_BYTES);
	struct sample sample;
	u64 samples = 0;

	need_model("silicon cannot record every access");
	event_enable(ring.fd);
	workload_loads(BURST);
	event_disable(ring.fd);
	for (; workload_next(&ring, &sample); samples++)
		CHECK_EQ(workload_word(&sample), samples % WORKLOAD_WORDS);
	CHECK_EQ(samples, BURST);
	CHECK_EQ(event_read(ring.fd).value, BURST);
	CHECK_EQ(event_read(ring.fd).lost, 0);
}

static void interrupts_follow_max_sample_rate(long limit)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, 100, PERF_SAMPLE_CALLCHAIN);
	u64 throttles = pmu_stat(&pmu, "throttles"), time, rate;
	struct ring ring;

	sysctl_set("perf_event_max_sample_rate", limit);
	ring = ring_open(&attr, 0, -1, RING_BYTES);
	/* Uses up the allowance for bursts. */
	load_for(&ring, 20, 10);
	ring_count(&ring);
	time = load_for(&ring, 100, 10);
	rate = ring_count(&ring) * NSEC_PER_SEC / time;
	ktap_note("%llu samples a second", rate);
	/* The lower bound shows that sampling resumes. */
	CHECK_RANGE(rate, limit * 7 / 10, limit * 12 / 10);
	CHECK_GE(pmu_stat(&pmu, "throttles") - throttles, 1);
}

/* Unchecked, period 1 would leave the loop under 1% of the CPU. */
static void time_spent_follows_cpu_time_max_percent(long percent)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, 1, 0);
	struct perf_event_attr own_attr = event_attr(&pmu, INSTRUCTIONS);
	u64 throttles = pmu_stat(&pmu, "throttles"), time, share;
	struct ring ring;
	int own;

	need_model("it takes a nanosecond an instruction");
	sysctl_set("perf_cpu_time_max_percent", percent);
	ring = ring_open(&attr, 0, -1, 1 << 16);
	own = event_open(&own_attr, 0, -1, -1);
	/* Uses up the allowance for bursts. */
	while (pmu_stat(&pmu, "throttles") == throttles) {
		CHECK_RANGE(event_read(ring.fd).value, 0, 1000000);
		load_for(&ring, 1, 10);
	}
	event_enable(own);
	time = load_for(&ring, 100, 10);
	share = 100 - 100 * event_read(own).value / time;
	ktap_note("sampling took %llu%% of the CPU", share);
	CHECK_RANGE(share, percent / 2, percent + 10);
}

/* The handler's own instructions overflow the counter again. */
static void tiny_period_in_the_kernel_does_not_hang(long precise)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, BRANCHES, 2, PERF_SAMPLE_CALLCHAIN);
	struct ring ring;

	attr.exclude_kernel = 0;
	attr.precise_ip = precise;
	sysctl_set("perf_event_max_sample_rate", 10000);
	ring = ring_open(&attr, -1, test_cpu(), RING_BYTES);
	CHECK_RANGE(load_for(&ring, 10, 10), 0, 2 * NSEC_PER_SEC);
	CHECK_GE(ring_count(&ring), 10);
}

static void cycles_follow_the_clock(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = event_attr(&pmu, CYCLES);
	struct perf_event_attr reference_attr = event_attr(&pmu, "event=0,umask=3");
	int cycles = event_open(&attr, 0, -1, -1), reference;
	struct event_count count;

	need_model("its clock rates are known");
	reference_attr.disabled = 0;
	reference = event_open(&reference_attr, 0, -1, cycles);
	event_enable(cycles);
	work_spin(5000000);
	event_disable(cycles);
	count = event_read(cycles);
	CHECK_RANGE(count.value * NSEC_PER_MSEC / count.running, MODEL_CYCLES_KHZ * 95 / 100,
		    MODEL_CYCLES_KHZ * 101 / 100);
	count = event_read(reference);
	CHECK_RANGE(count.value * NSEC_PER_MSEC / count.running, MODEL_TSC_KHZ * 95 / 100,
		    MODEL_TSC_KHZ * 101 / 100);
}

static void wider_than_32_bits(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = event_attr(&pmu, "event=0,umask=3");
	struct event_count count;
	int fd;

	need_model("its clock rates are known");
	attr.exclude_kernel = 0;
	fd = event_open(&attr, 0, -1, -1);
	event_enable(fd);
	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < 2 * NSEC_PER_SEC)
		work_spin(1000000);
	count = event_read(fd);
	CHECK_GE(count.value, BIT_ULL(32));
	CHECK_RANGE(count.value * NSEC_PER_MSEC / count.running, MODEL_TSC_KHZ * 9 / 10,
		    MODEL_TSC_KHZ * 11 / 10);
}

/* Linux 6.1 does not rotate the events of a software context, as the module's are. */
static void excess_events_take_turns(long precise)
{
	enum { ROUNDS = 40000000, PERIOD = 100003 };
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, BRANCHES, precise ? PERIOD : 0, 0);
	int counters = this_core()->counters, events = counters + counters / 2;
	bool rotates = pmu.builtin || kernel_at_least(6, 2);
	u64 percent_sum = 0;
	struct ring rings[32];

	attr.precise_ip = precise;
	for (int i = 0; i < events; i++)
		rings[i] = ring_open(&attr, 0, -1, 1 << 16);
	prctl(PR_TASK_PERF_EVENTS_ENABLE);
	work_spin(model_present() ? ROUNDS : ROUNDS * 50ULL);
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	for (int i = 0; i < events; i++) {
		struct event_count count = event_read(rings[i].fd);
		u64 percent = (100 * count.running + count.enabled / 2) / count.enabled;

		percent_sum += percent;
		if (rotates)
			CHECK_RANGE(percent, 45, 85);
		else
			CHECK_EQ(percent, i < counters ? 100 : 0);
		if (!model_present())
			continue;
		CHECK_RANGE(100 * count.value / ROUNDS, percent - 2, percent + 2);
		CHECK_EQ(ring_count(&rings[i]), precise ? count.value / PERIOD : 0);
	}
	CHECK_RANGE(percent_sum, 98 * counters, 101 * counters);
}

static const struct ktap_case cases[] = {
	KTAP_ROW("frequency_at_1e5_events", frequency, 1e5),
	KTAP_ROW("frequency_at_1e6_events", frequency, 1e6, "@slow"),
	KTAP_ROW("frequency_at_1e7_events", frequency, 1e7, "@slow"),
	KTAP_ROW("frequency_at_1e8_events", frequency, 1e8, "@slow"),
	KTAP_ROW("frequency_at_1e9_events", frequency, 1e9),
	KTAP_ROW("frequency_of_plain_samples", plain_frequency, 1e7),
	KTAP_CASE(batched_at_perfs_frequency),
	KTAP_CASE(batched_at_a_fixed_period_on_another_clock),
	KTAP_CASE(a_batch_waits_about_10_ms_at_most),
	KTAP_CASE(burst_at_period_1_loses_nothing),
	KTAP_ROW("limit_of_2000_interrupts", interrupts_follow_max_sample_rate, 2000),
	KTAP_ROW("limit_of_20000_interrupts", interrupts_follow_max_sample_rate, 20000, "@slow"),
	KTAP_ROW("limit_of_25_percent", time_spent_follows_cpu_time_max_percent, 25),
	KTAP_ROW("limit_of_5_percent", time_spent_follows_cpu_time_max_percent, 5, "@slow"),
	KTAP_ROW("limit_on_plain_kernel_samples", tiny_period_in_the_kernel_does_not_hang, 0),
	KTAP_ROW("limit_on_precise_kernel_samples", tiny_period_in_the_kernel_does_not_hang, 2),
	KTAP_CASE(cycles_follow_the_clock),
	KTAP_CASE(wider_than_32_bits, "@needs-real-time"),
	KTAP_ROW("turns_of_counting_events", excess_events_take_turns, 0),
	KTAP_ROW("turns_of_precise_events", excess_events_take_turns, 2),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
