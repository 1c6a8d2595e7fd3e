// SPDX-License-Identifier: GPL-2.0
/* Each sample tells the truth about the access that caused it. */
#include <asm/perf_regs.h>
#include <sys/mman.h>

#include "lib/core.h"
#include "lib/selftest.h"
#include "lib/workload.h"

#define RING_BYTES	(4 * SZ_1M)
#define FIELDS		(PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CPU)
#define PERIOD		1009
#define SAMPLES		1000
#define PERF_CLOCK	(-1)

static struct pmu prepare(void)
{
	lift_rate_limit();
	workload_buffer();
	return pin_to_pmu();
}

static void check_origin(const struct sample *sample, const char *ip)
{
	CHECK_EQ(sample->ip, ip);
	CHECK_EQ(sample->misc, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP);
	CHECK_EQ(sample->cpu, test_cpu());
}

/* The loops go through the buffer word by word, so addresses show the true periods. */
static u64 check_periods(struct ring *ring, const char *ip)
{
	u64 samples = 0, word = -1, gap;
	struct sample sample;

	for (; workload_next(ring, &sample); samples++) {
		check_origin(&sample, ip);
		if (!ring->attr.freq)
			CHECK_EQ(sample.period, ring->attr.sample_period);
		gap = (workload_word(&sample) - word) % WORKLOAD_WORDS;
		CHECK(gap == sample.period % WORKLOAD_WORDS || !model_present(),
		      "sample %llu claims a period of %llu, but is %llu words on", samples,
		      sample.period, gap);
		word = workload_word(&sample);
	}
	return samples;
}

static void record(struct ring *ring, void (*work)(u64 count), u64 count)
{
	event_enable(ring->fd);
	work(count);
	event_disable(ring->fd);
}

static void loads(long skid)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, PERIOD, FIELDS);
	struct ring ring = ring_open(&attr, 0, -1, RING_BYTES);

	if (skid)
		need_model("it delays the interrupt");
	model_set(MODEL_SKID, skid);
	record(&ring, workload_loads, SAMPLES * PERIOD);
	CHECK_COUNT(check_periods(&ring, work_load_ip), SAMPLES);
}

static void frequency_mode_reports_the_true_period(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, 4000, FIELDS);
	struct ring ring;

	attr.freq = 1;
	ring = ring_open(&attr, 0, -1, RING_BYTES);
	record(&ring, workload_loads, model_present() ? 5000000 : 500000000);
	CHECK_GE(check_periods(&ring, work_load_ip), 20);
}

static void two_events_keep_their_own_records(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr load_attr = precise_attr(&pmu, ALL_LOADS, 1024, FIELDS);
	struct perf_event_attr store_attr = precise_attr(&pmu, ALL_STORES, 512, FIELDS);
	struct ring load_ring = ring_open(&load_attr, 0, -1, RING_BYTES);
	struct ring store_ring = ring_open(&store_attr, 0, -1, RING_BYTES);

	event_enable(load_ring.fd);
	event_enable(store_ring.fd);
	for (int i = 0; i < 3; i++) {
		workload_loads(WORKLOAD_WORDS);
		workload_stores(WORKLOAD_WORDS);
	}
	event_disable(load_ring.fd);
	event_disable(store_ring.fd);
	CHECK_COUNT(check_periods(&load_ring, work_load_ip), 3 * WORKLOAD_WORDS / 1024);
	CHECK_COUNT(check_periods(&store_ring, work_store_ip), 3 * WORKLOAD_WORDS / 512);
}

/* Every third load overflows both counters, and may make one record that names the two. */
static void one_access_for_two_events(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, PERIOD, FIELDS);
	struct ring often = ring_open(&attr, 0, -1, RING_BYTES), seldom;

	attr.sample_period *= 3;
	seldom = ring_open(&attr, 0, -1, RING_BYTES);
	event_enable(often.fd);
	record(&seldom, workload_loads, 300 * PERIOD);
	event_disable(often.fd);
	CHECK_COUNT(check_periods(&often, work_load_ip), 300);
	CHECK_COUNT(check_periods(&seldom, work_load_ip), 100);
}

static void precise_on_a_fixed_counter(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, "event=0,umask=1", PERIOD, FIELDS);
	struct ring ring = ring_open(&attr, 0, -1, RING_BYTES);
	u64 in_loop = 0, at_branch = 0;
	struct sample sample;

	record(&ring, work_spin, SAMPLES * PERIOD / WORK_SPIN_INSTRUCTIONS);
	while (ring_next(&ring, &sample)) {
		CHECK(sample.misc & PERF_RECORD_MISC_EXACT_IP, "the IP is not marked as exact");
		in_loop += sample.ip >= (u64)work_spin && sample.ip <= (u64)work_spin_ip;
		at_branch += sample.ip == (u64)work_spin_ip;
	}
	CHECK_RANGE(in_loop, SAMPLES * 95 / 100, SAMPLES + 1);
	/* The period is odd, so the two instructions take turns. Silicon fuses them. */
	if (model_present())
		CHECK_RANGE(at_branch, in_loop / 2 - 1, in_loop / 2 + 1);
}

static void sample_plainly(const char *terms, u64 per_round)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, terms, 10007 * per_round, FIELDS);
	u64 samples = 0, in_loop = 0;
	struct sample sample;
	struct ring ring;

	attr.precise_ip = 0;
	attr.sample_period *= model_present() ? 1 : 100;
	ring = ring_open(&attr, 0, -1, RING_BYTES);
	record(&ring, work_spin, 200 * attr.sample_period / per_round);
	for (; ring_next(&ring, &sample); samples++) {
		CHECK(!(sample.misc & PERF_RECORD_MISC_EXACT_IP), "the IP is marked as exact");
		CHECK_EQ(sample.period, attr.sample_period);
		in_loop += sample.ip >= (u64)work_spin && sample.ip <= (u64)work_spin_ip;
	}
	CHECK_COUNT(samples, 200);
	CHECK_GE(in_loop, 190);
}

static void plain_on_a_general_counter(void)
{
	sample_plainly(BRANCHES, 1);
}

static void plain_on_a_fixed_counter(void)
{
	sample_plainly("event=0,umask=1", WORK_SPIN_INSTRUCTIONS);
}

static void registers_are_those_of_the_access(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, PERIOD,
						   FIELDS | PERF_SAMPLE_REGS_INTR);
	const u64 *regs, count = 100 * PERIOD;
	struct sample sample;
	struct ring ring;
	int samples = 0;

	attr.sample_regs_intr = BIT_ULL(PERF_REG_X86_AX) | BIT_ULL(PERF_REG_X86_CX) |
				BIT_ULL(PERF_REG_X86_DI);
	ring = ring_open(&attr, 0, -1, RING_BYTES);
	model_set(MODEL_SKID, 23);
	record(&ring, workload_loads, count);
	for (; workload_next(&ring, &sample); samples++) {
		regs = sample.intr_regs.value;
		CHECK_EQ(regs[PERF_REG_X86_DI] + regs[PERF_REG_X86_AX], sample.addr);
		CHECK_EQ(count - regs[PERF_REG_X86_CX], workload_word(&sample));
	}
	CHECK_COUNT(samples, 100);
}

static void kernel_accesses(void)
{
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, 10, FIELDS);
	void *buffer = workload_buffer();
	struct sample sample;
	int ends[2], samples = 0;
	struct ring ring;

	need_model("it hides the kernel's other loads");
	lift_rate_limit();
	CHECK_CALL(pipe(ends));
	attr.exclude_kernel = 0;
	attr.exclude_user = 1;
	ring = ring_open(&attr, 0, -1, RING_BYTES);
	event_enable(ring.fd);
	for (int i = 0; i < 505; i++) {
		workload_loads(100);
		CHECK_CALL(write(ends[1], buffer + 4096, 1));
	}
	event_disable(ring.fd);
	for (; workload_next(&ring, &sample); samples++) {
		CHECK_EQ(sample.addr, buffer + 4096);
		CHECK((s64)sample.ip < 0, "the IP %#llx is not the kernel's", sample.ip);
		CHECK_EQ(sample.misc, PERF_RECORD_MISC_KERNEL | PERF_RECORD_MISC_EXACT_IP);
	}
	CHECK_RANGE(samples, 50, 101);
}

static void use_clock(struct perf_event_attr *attr, long clock)
{
	attr->sample_type |= PERF_SAMPLE_TIME;
	attr->use_clockid = clock != PERF_CLOCK;
	attr->clockid = attr->use_clockid ? clock : 0;
}

/* A page fault is the one way to read each of perf's clocks, its own too. */
static u64 read_clock(struct ring *faults, char *page)
{
	struct sample sample;
	u64 time = 0;

	CHECK_CALL(madvise(page, getpagesize(), MADV_DONTNEED));
	__atomic_store_n(page, 1, __ATOMIC_SEQ_CST);
	while (ring_next(faults, &sample))
		if (sample.addr == (u64)page)
			time = sample.time;
	CHECK(time, "the page fault made no sample");
	return time;
}

/* Bursts of loads lie far apart, and many share a batch. Each sample must be in its own burst. */
static void time_is_that_of_the_access(long clock)
{
	enum { BURSTS = 64, SLACK_NS = 2000 };
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, PERIOD, FIELDS), fault_attr = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS,
		.size = sizeof(attr), .sample_period = 1, .sample_type = PERF_SAMPLE_ADDR,
	};
	char *buffer = workload_buffer(), *page = map_private(getpagesize());
	u64 start[BURSTS], end[BURSTS], samples = 0;
	struct ring ring, faults;
	struct sample sample;

	lift_rate_limit();
	use_clock(&attr, clock);
	use_clock(&fault_attr, clock);
	ring = ring_open(&attr, 0, -1, RING_BYTES);
	faults = ring_open(&fault_attr, 0, -1, 1 << 16);
	event_enable(ring.fd);
	for (int i = 0; i < BURSTS; i++) {
		start[i] = read_clock(&faults, page);
		work_loads(buffer + i * WORKLOAD_STRIDE, WORKLOAD_STRIDE, 0, 8 * PERIOD);
		end[i] = read_clock(&faults, page);
		work_spin(100000);
	}
	event_disable(ring.fd);
	for (; workload_next(&ring, &sample); samples++) {
		u64 burst = workload_word(&sample);

		CHECK_RANGE(sample.time, start[burst] - SLACK_NS, end[burst] + SLACK_NS);
	}
	CHECK_COUNT(samples, 8 * BURSTS);
}

static void clocks_unsafe_in_an_nmi_are_refused(void)
{
	static const clockid_t clocks[] = { CLOCK_REALTIME, CLOCK_BOOTTIME, CLOCK_TAI };
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, PERIOD, FIELDS);

	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		use_clock(&attr, clocks[i]);
		CHECK_EQ(event_try_open(&attr, 0, -1, -1, 0), -EINVAL);
	}
}

static const struct ktap_case cases[] = {
	KTAP_ROW("ip_address_and_period", loads, 0),
	KTAP_ROW("ip_address_and_period_with_skid", loads, 37),
	KTAP_CASE(frequency_mode_reports_the_true_period),
	KTAP_CASE(two_events_keep_their_own_records),
	KTAP_CASE(one_access_for_two_events),
	KTAP_CASE(precise_on_a_fixed_counter),
	KTAP_CASE(plain_on_a_general_counter),
	KTAP_CASE(plain_on_a_fixed_counter),
	KTAP_CASE(registers_are_those_of_the_access),
	KTAP_CASE(kernel_accesses),
	KTAP_ROW("time_on_perfs_clock", time_is_that_of_the_access, PERF_CLOCK),
	KTAP_ROW("time_on_monotonic", time_is_that_of_the_access, CLOCK_MONOTONIC),
	KTAP_ROW("time_on_monotonic_raw", time_is_that_of_the_access, CLOCK_MONOTONIC_RAW),
	KTAP_CASE(clocks_unsafe_in_an_nmi_are_refused),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
