// SPDX-License-Identifier: GPL-2.0
/* What a program that calls perf_event_open() can ask for: each thing works, or is refused. */
#include <linux/bpf.h>
#include <linux/bpf_perf_event.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "lib/selftest.h"
#include "lib/signals.h"
#include "lib/workload.h"

#define PERIOD		1000
#define PAGE		4096

enum { PLAIN = 0, PRECISE = 2 };

static struct perf_event_attr loads_attr(long precise)
{
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, PERIOD,
						   PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD);

	need_model("it counts only the buffer's loads");
	lift_rate_limit();
	workload_buffer();
	attr.precise_ip = precise;
	return attr;
}

static struct ring open_loads(long precise)
{
	struct perf_event_attr attr = loads_attr(precise);

	return ring_open(&attr, 0, -1, SZ_1M);
}

static void refresh(long precise)
{
	struct ring ring = open_loads(precise);
	int code;

	signals_request(ring.fd);
	for (int limit = 1; limit <= 5; limit += 2) {
		CHECK_CALL(ioctl(ring.fd, PERF_EVENT_IOC_REFRESH, limit));
		workload_loads(20 * PERIOD);
		CHECK_EQ(ring_count(&ring), limit);
		CHECK_EQ(signals_take(&code), limit);
		CHECK_EQ(code, POLL_HUP);
	}
	CHECK_EQ(event_read(ring.fd).value, (1 + 3 + 5) * PERIOD);
}

static void refresh_without_signals(void)
{
	struct ring ring = open_loads(PRECISE);

	CHECK_CALL(ioctl(ring.fd, PERF_EVENT_IOC_REFRESH, 4));
	workload_loads(20 * PERIOD);
	CHECK_EQ(event_read(ring.fd).value, 4 * PERIOD);
	CHECK_EQ(ring_count(&ring), 4);
}

/* No callback tells the driver, so a whole batch may be made before it notices. */
static void refresh_while_batching(void)
{
	struct ring ring = open_loads(PRECISE);

	event_enable(ring.fd);
	CHECK_CALL(ioctl(ring.fd, PERF_EVENT_IOC_REFRESH, 4));
	workload_loads(20 * PERIOD);
	event_disable(ring.fd);
	CHECK_EQ(ring_count(&ring), 4);
}

/* Records that are waiting keep the period that they were made with. */
static void new_period(long precise)
{
	struct ring ring = open_loads(precise);
	u64 period = 300, samples = 0;
	struct sample sample;

	event_enable(ring.fd);
	workload_loads(10 * PERIOD + 17);
	CHECK_CALL(ioctl(ring.fd, PERF_EVENT_IOC_PERIOD, &period));
	workload_loads(10 * period + 17);
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		CHECK_EQ(sample.period, samples < 10 ? PERIOD : period);
		if (precise)
			CHECK_EQ(workload_word(&sample) + 1, (samples % 10 + 1) * sample.period);
		samples++;
	}
	CHECK_EQ(samples, 20);
	CHECK_EQ(event_read(ring.fd).value, 10 * (PERIOD + period) + 2 * 17);
}

static void one_signal_a_sample(long precise)
{
	struct ring ring = open_loads(precise);
	int code;

	signals_request(ring.fd);
	event_enable(ring.fd);
	for (int i = 0; i < 20; i++) {
		workload_loads(PERIOD / 2);
		CHECK_EQ(signals_take(&code), 0);
		workload_loads(PERIOD / 2 + 2);
		CHECK_EQ(signals_take(&code), 1);
		CHECK_EQ(code, POLL_IN);
		CHECK_EQ(ring_count(&ring), 1);
	}
}

/* The request takes effect at the end of the batch, which a read brings on. */
static void signals_asked_for_while_batching(void)
{
	struct ring ring = open_loads(PRECISE);
	int code;

	event_enable(ring.fd);
	signals_request(ring.fd);
	workload_loads(PERIOD);
	event_read(ring.fd);
	CHECK_EQ(signals_take(&code), 1);
	workload_loads(20 * PERIOD);
	CHECK_EQ(signals_take(&code), 20);
}

static bool is_readable(int fd)
{
	return CHECK_CALL(poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0));
}

static void wakeup_events(void)
{
	struct perf_event_attr attr = loads_attr(PRECISE);
	struct ring ring;

	attr.wakeup_events = 3;
	ring = ring_open(&attr, 0, -1, SZ_1M);
	event_enable(ring.fd);
	for (int samples = 1; samples <= 12; samples++) {
		workload_loads(PERIOD);
		CHECK_EQ(is_readable(ring.fd), samples % 3 == 0);
	}
}

static void wakeup_watermark(void)
{
	struct perf_event_attr attr = loads_attr(PRECISE);
	struct ring ring;

	attr.watermark = 1;
	attr.wakeup_watermark = PAGE;
	ring = ring_open(&attr, 0, -1, SZ_1M);
	event_enable(ring.fd);
	/* A sample has 40 bytes, so the 103rd passes the mark. */
	for (int step = 1; step <= 2; step++) {
		workload_loads(55 * PERIOD);
		event_read(ring.fd);
		CHECK_EQ(is_readable(ring.fd), step == 2);
	}
}

static void sigtrap_is_refused(long precise)
{
	struct perf_event_attr attr = loads_attr(precise);

	attr.sigtrap = 1;
	attr.remove_on_exec = 1;
	CHECK_EQ(event_try_open(&attr, 0, -1, -1, 0), -EOPNOTSUPP);
}

/* A read-only ring is overwritten. Written backward, it starts with its newest sample. */
static void overwrite_ring(void)
{
	struct perf_event_attr attr = loads_attr(PRECISE);
	const struct perf_event_mmap_page *control;
	const u64 samples = 1000, size = 32;
	int fd;

	attr.sample_period = 100;
	attr.sample_type &= ~PERF_SAMPLE_PERIOD;
	attr.write_backward = 1;
	fd = event_open(&attr, 0, -1, -1);
	control = mmap(NULL, 2 * PAGE, PROT_READ, MAP_SHARED, fd, 0);
	CHECK(control != MAP_FAILED, "cannot map: %m");
	event_enable(fd);
	workload_loads(samples * attr.sample_period);
	CHECK_EQ(event_read(fd).lost, 0);
	CHECK_CALL(ioctl(fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	workload_loads(samples);
	event_disable(fd);

	CHECK_EQ(-control->data_head, samples * size);
	for (u64 age = 0; age < PAGE / size; age++) {
		u64 offset = (control->data_head + age * size) % PAGE;
		struct sample sample;

		sample_parse(&attr, (void *)control + PAGE + offset, &sample);
		CHECK_EQ(workload_word(&sample) + 1, (samples - age) * attr.sample_period);
	}
}

/* It keeps the samples whose address has bit 3 clear, so it must both run and see the address. */
static int load_filter(void)
{
	const struct bpf_insn code[] = {
		{ BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_0, BPF_REG_1,
		  offsetof(struct bpf_perf_event_data, addr), 0 },
		{ BPF_ALU64 | BPF_AND | BPF_K, BPF_REG_0, 0, 0, WORKLOAD_STRIDE },
		{ BPF_ALU64 | BPF_XOR | BPF_K, BPF_REG_0, 0, 0, WORKLOAD_STRIDE },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insns = (u64)code;
	attr.insn_cnt = ARRAY_SIZE(code);
	attr.license = (u64)"GPL";
	return CHECK_CALL(syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr)));
}

/* From Linux 6.10, a module has no way to run the program. */
static void bpf_filters_or_is_refused(void)
{
	struct perf_event_attr attr = loads_attr(PRECISE);
	bool runs = pin_to_pmu().builtin || !kernel_at_least(6, 10);
	struct sample sample;
	struct ring ring;
	int samples = 0;

	attr.sample_period = 101;
	ring = ring_open(&attr, 0, -1, SZ_1M);
	CHECK_EQ(ioctl(ring.fd, PERF_EVENT_IOC_SET_BPF, load_filter()) ? errno : 0,
		 runs ? 0 : EINVAL);
	event_enable(ring.fd);
	workload_loads(20 * attr.sample_period);
	event_disable(ring.fd);
	for (; workload_next(&ring, &sample); samples++)
		CHECK(!runs || workload_word(&sample) % 2 == 0,
		      "the program's verdict was ignored");
	CHECK_EQ(samples, runs ? 10 : 20);
}

/* User space cannot know how often the hardware has reloaded the counter. */
static void rdpmc_is_not_offered(long period)
{
	struct perf_event_attr attr = loads_attr(period ? PRECISE : PLAIN);
	struct ring ring;

	attr.sample_period = period;
	ring = ring_open(&attr, 0, -1, SZ_1M);
	event_enable(ring.fd);
	for (int round = 1; round <= 5; round++) {
		workload_loads(7 * PERIOD + 13);
		CHECK_EQ(ring.control->cap_user_rdpmc, 0);
		CHECK_EQ(ring.control->index, 0);
		CHECK_EQ(event_read(ring.fd).value, round * (7 * PERIOD + 13));
	}
}

static const struct ktap_case cases[] = {
	KTAP_ROW("refresh", refresh, PRECISE),
	KTAP_ROW("refresh_without_a_record", refresh, PLAIN),
	KTAP_CASE(refresh_without_signals),
	KTAP_CASE(refresh_while_batching),
	KTAP_ROW("new_period", new_period, PRECISE),
	KTAP_ROW("new_period_without_a_record", new_period, PLAIN),
	KTAP_ROW("one_signal_a_sample", one_signal_a_sample, PRECISE),
	KTAP_ROW("one_signal_a_sample_without_a_record", one_signal_a_sample, PLAIN),
	KTAP_CASE(signals_asked_for_while_batching),
	KTAP_CASE(wakeup_events),
	KTAP_CASE(wakeup_watermark),
	KTAP_ROW("sigtrap_is_refused", sigtrap_is_refused, PRECISE),
	KTAP_ROW("sigtrap_is_refused_without_a_record", sigtrap_is_refused, PLAIN),
	KTAP_CASE(overwrite_ring),
	KTAP_CASE(bpf_filters_or_is_refused),
	KTAP_ROW("rdpmc_is_not_offered", rdpmc_is_not_offered, PERIOD),
	KTAP_ROW("rdpmc_is_not_offered_when_counting", rdpmc_is_not_offered, 0),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
