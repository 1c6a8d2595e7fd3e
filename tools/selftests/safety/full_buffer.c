// SPDX-License-Identifier: GPL-2.0
/*
 * With its interrupt lost, the buffer fills. The counter still reloads, so the dropped records
 * leave no trace, and the module's estimate of them must be within a factor of 2. The estimate goes
 * by time, so the guest needs the steady clock of --icount.
 */
#include "lib/selftest.h"
#include "lib/stats.h"
#include "lib/workload.h"

/* A buffer of the largest size holds no more than this. */
#define MAX_RECORDS	2048

static struct ring open_event(const char *terms, u64 period)
{
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr attr = precise_attr(&pmu, terms, period, PERF_SAMPLE_ADDR);

	need_model("it withholds the interrupt");
	lift_rate_limit();
	workload_buffer();
	attr.disabled = 0;
	return ring_open(&attr, 0, -1, 4 * SZ_1M);
}

/* Returns the event's lost count, which must be near what its samples fall short of @events by. */
static u64 check_loss(struct ring *ring, u64 events)
{
	struct event_count count = event_read(ring->fd);
	u64 period = ring->attr.sample_period, samples = ring_count(ring);
	u64 dropped = events / period - samples;

	ktap_note("%llu records were dropped, and %llu counted as lost", dropped, count.lost);
	CHECK_GE(dropped, 100);
	CHECK_RANGE(count.lost, dropped / 2, 2 * dropped);
	CHECK_EQ(samples + count.lost, count.value / period);
	return count.lost;
}

static void check_recovery(struct ring *ring)
{
	model_set(MODEL_LOSE_PMIS, 0);
	model_set(MODEL_FRAGMENT, 0);
	spin_ms(30);
	workload_loads(3 * MAX_RECORDS * ring->attr.sample_period);
	event_read(ring->fd);
	CHECK_EQ(ring_count(ring), 3 * MAX_RECORDS);
}

static void check_stats(const struct stats *opened, u64 lost)
{
	struct stats stats = stats_close(opened);

	CHECK_EQ(stats.full, lost);
	CHECK_RANGE(stats.full, stats.dropped / 2, 2 * stats.dropped);
	CHECK_EQ(stats.delivered, stats.written);
}

static void overflow_by(long records)
{
	const u64 period = 101, loads = (MAX_RECORDS + records) * period;
	struct stats stats = stats_open();
	struct ring ring = open_event(ALL_LOADS, period);
	u64 lost;

	model_set(MODEL_LOSE_PMIS, loads);
	workload_loads(loads);
	lost = check_loss(&ring, loads);
	check_recovery(&ring);
	check_stats(&stats, lost);
}

/*
 * Records in one piece shift the others, so that each fragment comes to be the buffer's last.
 * A round is long beside its read(), in which the workload does not keep its pace.
 */
static void record_cut_short(long fragmented)
{
	const u64 rounds = 8, loads = 12000;
	struct stats stats = stats_open();
	struct ring ring = open_event(ALL_LOADS, 1);
	u64 lost;

	model_set(MODEL_LOSE_PMIS, rounds * loads);
	for (u64 whole = 1; whole <= rounds; whole++) {
		model_set(MODEL_FRAGMENT, 0);
		workload_loads(whole);
		model_set(MODEL_FRAGMENT, fragmented);
		workload_loads(loads - whole);
		event_read(ring.fd);
	}
	lost = check_loss(&ring, rounds * loads);
	check_recovery(&ring);
	check_stats(&stats, lost);
}

static void each_event_has_its_own_loss(void)
{
	const u64 loads = 200000;
	struct stats stats = stats_open();
	struct ring fast = open_event(ALL_LOADS, 23), slow = open_event(ALL_LOADS, 211);

	model_set(MODEL_LOSE_PMIS, loads);
	workload_loads(loads);
	check_stats(&stats, check_loss(&fast, loads) + check_loss(&slow, loads));
}

static const struct ktap_case cases[] = {
	KTAP_ROW("a_little_too_full", overflow_by, 0),
	KTAP_ROW("far_too_full", overflow_by, 10000),
	KTAP_ROW("again_and_again", record_cut_short, false),
	KTAP_ROW("record_cut_short", record_cut_short, true),
	KTAP_CASE(each_event_has_its_own_loss),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
