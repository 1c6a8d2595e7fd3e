// SPDX-License-Identifier: GPL-2.0
/* Throttling at awkward moments, each of which has crashed or starved another driver. */
#include "lib/core.h"
#include "lib/selftest.h"
#include "lib/stats.h"
#include "lib/workload.h"

#define FAST		10
#define SLOW		1000
#define LOADS		100000

static struct pmu pmu;
static struct stats stats;

static void prepare(long max_rate)
{
	need_model("it needs exact counts");
	pmu = pin_to_pmu();
	fix_rate_limit(max_rate);
	workload_buffer();
	stats = stats_open();
}

/* Asking to be woken for each sample gives each its own interrupt. */
static struct ring open_member(const char *terms, u64 period, int precise, pid_t pid, int leader)
{
	struct perf_event_attr attr = precise_attr(&pmu, terms, period, PERF_SAMPLE_PERIOD);

	attr.precise_ip = precise;
	attr.wakeup_events = period == FAST;
	attr.disabled = 0;
	return ring_map(event_open(&attr, pid, test_cpu(), leader), &attr, SZ_1M);
}

/* In the software context, a member that joins a running group starts when that restarts. */
static void restart(const struct ring *leader)
{
	event_disable(leader->fd);
	event_enable(leader->fd);
}

/* Returns the samples that were missed. */
static u64 check_accounted(struct ring *ring, u64 events, u64 samples_read)
{
	struct event_count count = event_read(ring->fd);

	CHECK_EQ(count.value, events);
	CHECK_EQ(samples_read + ring_count(ring) + count.lost, events / ring->attr.sample_period);
	return count.lost;
}

/* Loads slowly until a sample comes. Returns how many loads that took. */
static u64 load_until_sampled(struct ring *ring, struct sample *sample)
{
	for (u64 loads = FAST; loads < 2000 * FAST; loads += FAST) {
		workload_loads(FAST);
		if (ring_next(ring, sample))
			return loads;
		spin_ms(5);
	}
	FAIL("sampling has not resumed");
}

/* The skid leaves records in the buffer at each switch. The limit is the lowest there is. */
static void throttled_at_a_task_switch(long pid)
{
	struct sample sample;
	struct ring ring;
	u64 samples, loads;
	pid_t partner;

	prepare(1);
	partner = CHECK_CALL(fork());
	while (!partner)
		sched_yield();
	model_set(MODEL_SKID, 400);
	ring = open_member(ALL_LOADS, FAST, 2, pid, -1);
	for (int i = 0; i < 100; i++) {
		workload_loads(15 * FAST);
		sched_yield();
	}
	kill_and_wait(partner);
	model_set(MODEL_SKID, 0);
	event_read(ring.fd);
	samples = ring_count(&ring);
	loads = load_until_sampled(&ring, &sample);

	CHECK_GE(check_accounted(&ring, 1500 * FAST + loads, samples + 1), 1);
	stats = stats_close(&stats);
	CHECK_GE(stats.throttles, 1);
	CHECK_EQ(stats.delivered, stats.records);
}

/* The fast event throttles in a drain that has the slow one's records too. */
static void the_slow_sibling_loses_nothing(long fast_precise)
{
	struct ring fast, slow;

	prepare(10);
	model_set(MODEL_SKID, fast_precise ? 2 * SLOW * WORK_ACCESS_INSTRUCTIONS : 0);
	fast = open_member(ALL_LOADS, FAST, fast_precise, 0, -1);
	slow = open_member(ALL_LOADS, SLOW, 2, 0, fast.fd);
	restart(&fast);
	workload_loads(LOADS);
	event_disable(fast.fd);

	CHECK_GE(check_accounted(&fast, LOADS, 0), 1);
	CHECK_EQ(check_accounted(&slow, LOADS, 0), 0);
	CHECK_GE(stats_close(&stats).throttles, 1);
}

/* Events that cannot use the first counters push the group's two members there. */
static void crowd_onto_the_first_counters(void)
{
	struct perf_event_attr attr = precise_attr(&pmu, "loads", BIT_ULL(30), 0);
	int fds[16], count = this_core()->counters - 2;

	attr.disabled = 0;
	for (int i = 0; i < count; i++)
		fds[i] = event_open(&attr, 0, -1, -1);
	while (count--)
		close(fds[count]);
}

/* Stores need one of the first counters. */
static void moved_while_throttled(void)
{
	struct ring leader, member, stores;
	struct sample sample;
	u64 searches, samples, members_samples = 0, loads;

	prepare(5);
	leader = open_member(ALL_LOADS, FAST, 2, 0, -1);
	member = open_member(ALL_LOADS, FAST, 2, 0, leader.fd);
	restart(&leader);
	workload_loads(LOADS);
	samples = ring_count(&leader);

	crowd_onto_the_first_counters();
	searches = total_stat("searches");
	stores = open_member("stores", SLOW, 2, 0, -1);
	CHECK_GE(total_stat("searches") - searches, 1);
	workload_stores(LOADS);
	loads = load_until_sampled(&leader, &sample);
	CHECK_EQ(sample.ip, work_load_ip);
	CHECK_EQ(sample.period, FAST);
	while (ring_next(&member, &sample)) {
		CHECK_EQ(sample.ip, work_load_ip);
		CHECK_EQ(sample.period, FAST);
		members_samples++;
	}
	CHECK_GE(check_accounted(&leader, LOADS + loads, samples + 1), 1);
	CHECK_GE(check_accounted(&member, LOADS + loads, members_samples), 1);
	CHECK_EQ(check_accounted(&stores, LOADS, 0), 0);
	stats_close(&stats);
}

static const struct ktap_case cases[] = {
	KTAP_ROW("task_event_throttled_at_a_switch", throttled_at_a_task_switch, 0),
	KTAP_ROW("cpu_event_throttled_at_a_switch", throttled_at_a_task_switch, -1),
	KTAP_ROW("a_throttled_precise_sibling_takes_nothing", the_slow_sibling_loses_nothing, 2),
	KTAP_ROW("a_throttled_plain_sibling_takes_nothing", the_slow_sibling_loses_nothing, 0),
	KTAP_CASE(moved_while_throttled),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
