// SPDX-License-Identifier: GPL-2.0
/* PEBS stays out of KVM's guests, and their emulated counters are not frozen unannounced. */
#include <sys/ioctl.h>

#include "lib/module.h"
#include "lib/selftest.h"
#include "lib/stats.h"
#include "lib/workload.h"

#define VCPU		"/sys/kernel/debug/fake_vcpu/"
#define PERIOD		10
#define LOADS		1000
#define ENTRIES		20
#define HOST_LOADS	(2 * LOADS * ENTRIES)

static struct pmu prepare(void)
{
	need_model("it marks a CPU as running a guest");
	return pin_to_pmu();
}

/* From here on, memory events see only the virtual CPU's loads. */
static void load_kvm(void)
{
	u64 memory;

	if (access(VCPU, F_OK))
		shell("modprobe kvm");
	load_test_module("fake_vcpu");
	memory = strtoull(read_text(VCPU "memory"), NULL, 0);
	model_set(MODEL_RANGE_START, memory);
	model_set(MODEL_RANGE_END, memory + sizeof(memory));
}

static void unload_kvm(void)
{
	if (!access(VCPU, F_OK))
		shell("rmmod fake_vcpu kvm");
}

static void run_guest(int entries)
{
	while (entries--)
		write_text(VCPU "run", "%d", LOADS);
}

static struct ring record_host(const struct pmu *pmu, u64 fields)
{
	struct perf_event_attr attr = precise_attr(pmu, ALL_LOADS, PERIOD, fields);

	attr.exclude_kernel = 0;
	return ring_open(&attr, -1, test_cpu(), 2 * SZ_1M);
}

static void check_only_host_is_sampled(struct ring *ring)
{
	struct stats stats = stats_open();
	u64 in_guest = model_count(MODEL_GUEST_RECORDS), before = event_read(ring->fd).value;

	event_enable(ring->fd);
	run_guest(ENTRIES);
	event_disable(ring->fd);
	CHECK_EQ(model_count(MODEL_GUEST_RECORDS) - in_guest, 0);
	CHECK_EQ(event_read(ring->fd).value - before, HOST_LOADS);
	CHECK_EQ(ring_count(ring), HOST_LOADS / PERIOD);
	stats_close(&stats);
}

static void kvm_loaded_first(long fields)
{
	struct pmu pmu = prepare();
	struct ring ring;

	lift_rate_limit();
	load_kvm();
	ring = record_host(&pmu, fields);
	check_only_host_is_sampled(&ring);
}

static void kvm_loaded_during_a_recording(void)
{
	struct pmu pmu = prepare();
	struct ring ring;

	lift_rate_limit();
	unload_kvm();
	ring = record_host(&pmu, 0);
	load_kvm();
	check_only_host_is_sampled(&ring);

	shell("rmmod fake_vcpu && ! rmmod kvm 2>/dev/null");
	ring_close(&ring);
	check_idle();
	shell("rmmod kvm");
}

/* Shows that the other cases could fail. */
static void the_model_sees_an_unannounced_guest(void)
{
	struct pmu pmu = prepare();
	u64 in_guest = model_count(MODEL_GUEST_RECORDS);

	lift_rate_limit();
	load_kvm();
	model_set(MODEL_QUIET, 1);
	event_enable(record_host(&pmu, 0).fd);
	write_text(VCPU "run_unannounced", "%d", LOADS);
	CHECK_EQ(model_count(MODEL_GUEST_RECORDS) - in_guest, LOADS / PERIOD);
}

static int count_loads(const struct pmu *pmu, bool host, bool guest)
{
	struct perf_event_attr attr = event_attr(pmu, ALL_LOADS);

	attr.disabled = 0;
	attr.exclude_kernel = 0;
	attr.exclude_host = !host;
	attr.exclude_guest = !guest;
	return event_open(&attr, 0, -1, -1);
}

static void counts_follow_exclude_host_and_guest(void)
{
	struct pmu pmu = prepare();
	int host, guest, both;

	load_kvm();
	host = count_loads(&pmu, true, false);
	guest = count_loads(&pmu, false, true);
	both = count_loads(&pmu, true, true);
	run_guest(ENTRIES);
	CHECK_EQ(event_read(host).value, HOST_LOADS);
	CHECK_EQ(event_read(guest).value, LOADS * ENTRIES);
	CHECK_EQ(event_read(both).value, HOST_LOADS + LOADS * ENTRIES);
}

/* The skid moves the interrupt that throttles the event across the entry. */
static void throttled_at_entry(long skid)
{
	struct pmu pmu = prepare();
	struct event_count count;
	struct stats stats = stats_open();
	u64 in_guest = model_count(MODEL_GUEST_RECORDS), samples = 0;
	struct ring ring;

	fix_rate_limit(100);
	load_kvm();
	model_set(MODEL_SKID, skid);
	ring = record_host(&pmu, PERF_SAMPLE_CALLCHAIN);
	event_enable(ring.fd);
	for (int round = 0; round < 5; round++) {
		u64 fresh;

		run_guest(ENTRIES);
		fresh = ring_count(&ring);
		CHECK(fresh, "sampling has not resumed in round %d", round);
		samples += fresh;
		spin_ms(100);
	}
	event_disable(ring.fd);
	count = event_read(ring.fd);
	CHECK_EQ(model_count(MODEL_GUEST_RECORDS) - in_guest, 0);
	CHECK_EQ(count.value, 5 * HOST_LOADS);
	CHECK_EQ(samples + ring_count(&ring) + count.lost, count.value / PERIOD);
	CHECK_GE(stats_close(&stats).throttles, 1);
}

/* The interrupt for the last allowed sample comes in guest mode. */
static void event_ends_in_guest_mode(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = precise_attr(&pmu, ALL_LOADS, LOADS, 0);
	int fd;

	load_kvm();
	attr.precise_ip = 0;
	attr.exclude_kernel = 0;
	attr.exclude_guest = 1;
	fd = event_open(&attr, 0, -1, -1);
	for (int skid = 500; skid < 3000; skid += 50) {
		int next;

		model_set(MODEL_SKID, skid);
		CHECK_CALL(ioctl(fd, PERF_EVENT_IOC_REFRESH, 1));
		run_guest(1);
		event_disable(fd);
		next = count_loads(&pmu, true, false);
		run_guest(1);
		CHECK_EQ(event_read(next).value, 2 * LOADS);
		close(next);
	}
}

static void sampling_resumes_after_a_failed_entry(void)
{
	struct pmu pmu = prepare();
	struct ring ring;

	lift_rate_limit();
	load_kvm();
	ring = record_host(&pmu, 0);
	event_enable(ring.fd);
	write_text(VCPU "fail_entry", "%d", LOADS);
	CHECK_EQ(ring_count(&ring), LOADS / PERIOD);
	spin_ms(50);
	check_only_host_is_sampled(&ring);
}

static bool counter_runs(void)
{
	return atoi(read_text(VCPU "counter"));
}

static void refused_while_a_guest_has_counters(void)
{
	struct pmu pmu = prepare();
	struct perf_event_attr attr = event_attr(&pmu, INSTRUCTIONS);
	int klog = klog_open();
	char reason[80];

	load_kvm();
	write_text(VCPU "counter", "1");
	CHECK_EQ(event_try_open(&attr, 0, -1, -1, 0), -EBUSY);
	snprintf(reason, sizeof(reason), "refused: the guest of process %d uses", getpid());
	CHECK_EQ(klog_count(klog, reason), 1);
	CHECK(counter_runs(), "the refusal has stopped the guest's counter");
	CHECK(watchdog_runs(), "the watchdog is dead");

	write_text(VCPU "counter", "0");
	event_open(&attr, 0, -1, -1);
}

/* KVM makes the event afresh whenever the guest programs its counter. */
static void a_later_guests_counter_is_frozen_until_reprogrammed(void)
{
	struct pmu pmu = prepare();
	struct ring ring;

	lift_rate_limit();
	load_kvm();
	ring = record_host(&pmu, 0);
	write_text(VCPU "counter", "1");
	CHECK(!counter_runs(), "both drivers have the counters");
	check_only_host_is_sampled(&ring);

	ring_close(&ring);
	CHECK(!counter_runs(), "the manual says that it stays frozen");
	write_text(VCPU "counter", "1");
	CHECK(counter_runs(), "a new counter does not run");
	write_text(VCPU "counter", "0");
}

static const struct ktap_case cases[] = {
	KTAP_ROW("kvm_loaded_first", kvm_loaded_first, PERF_SAMPLE_ADDR),
	KTAP_ROW("kvm_loaded_first_unbatched", kvm_loaded_first, PERF_SAMPLE_CALLCHAIN),
	KTAP_CASE(kvm_loaded_during_a_recording),
	KTAP_CASE(the_model_sees_an_unannounced_guest),
	KTAP_CASE(counts_follow_exclude_host_and_guest),
	KTAP_ROW("throttled_before_entry", throttled_at_entry, 0),
	KTAP_ROW("throttled_in_guest_mode", throttled_at_entry, 2500),
	KTAP_CASE(event_ends_in_guest_mode),
	KTAP_CASE(sampling_resumes_after_a_failed_entry),
	KTAP_CASE(refused_while_a_guest_has_counters),
	KTAP_CASE(a_later_guests_counter_is_frozen_until_reprogrammed),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
