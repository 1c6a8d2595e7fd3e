// SPDX-License-Identifier: GPL-2.0
/* Faults that the model injects. Every sample arrives, or its loss is counted and has a cause. */
#include <sys/resource.h>

#include "lib/module.h"
#include "lib/selftest.h"
#include "lib/stats.h"
#include "lib/workload.h"

#define PERIOD		10
#define SAMPLES		2000
#define LOADS		(PERIOD * SAMPLES)

#define MSR_SELECT	0x186
#define MSR_GLOBAL	0x38f
#define MSR_DS_ENABLE	0x3f1
#define MSR_COUNTER	0x4c1
#define MSR_CFG_C(n)	(0x1903 + 4 * (n))
#define SELECT_ENABLE	BIT_ULL(22)

enum kind { BATCHED, UNBATCHED, PLAIN };

static struct pmu pmu;
static struct ring ring;
static struct stats stats;
static struct event_count count;
static u64 samples, unclaimed;

static void start_with_period(enum kind kind, u64 period)
{
	struct perf_event_attr attr;

	need_model("it injects faults");
	pmu = pin_to_pmu();
	unclaimed = unclaimed_nmis();
	lift_rate_limit();
	workload_buffer();
	attr = precise_attr(&pmu, ALL_LOADS, period, PERF_SAMPLE_ADDR);
	attr.wakeup_events = kind == UNBATCHED;
	attr.precise_ip = kind == PLAIN ? 0 : 2;
	attr.disabled = 0;
	stats = stats_open();
	ring = ring_open(&attr, 0, -1, 4 * SZ_1M);
}

static void start(enum kind kind)
{
	start_with_period(kind, PERIOD);
}

/* Reading the count drains the buffer. */
static u64 collect(void)
{
	u64 before = samples;
	struct sample sample;

	count = event_read(ring.fd);
	for (; ring_next(&ring, &sample); samples++)
		CHECK(!ring.attr.precise_ip || sample.ip == (u64)work_load_ip,
		      "a sample has the IP %#llx", sample.ip);
	return samples - before;
}

/* Once the timer has seen to the fault, sampling must be exact again. */
static void finish(void)
{
	for (int knob = MODEL_SKID; knob <= MODEL_FRAGMENT; knob++)
		model_set(knob, 0);
	spin_ms(30);
	collect();
	workload_loads(LOADS);
	/* A plain event's overdue sample comes with its next interrupt. */
	CHECK_RANGE(collect() - LOADS / ring.attr.sample_period, 0, !ring.attr.precise_ip);
	ring_close(&ring);
	stats = stats_close(&stats);
	CHECK_EQ(unclaimed_nmis() - unclaimed, 0);
}

/* @loads are those made before the call. */
static void finish_with_exact_count(u64 loads)
{
	finish();
	CHECK_EQ(count.value, loads + LOADS);
	CHECK_EQ(samples + count.lost, count.value / ring.attr.sample_period);
	CHECK_EQ(count.lost, stats.missed + stats.full + stats.unowned + stats.damaged);
}

static void finish_without_loss(u64 loads)
{
	finish_with_exact_count(loads);
	CHECK_EQ(count.lost, 0);
}

static void late_interrupts(long kind)
{
	start(kind);
	model_set(MODEL_SKID, 700);
	workload_loads(LOADS);
	finish_with_exact_count(LOADS);
	CHECK_EQ(!!count.lost, kind == PLAIN);
}

static void lost_interrupts(long kind)
{
	u64 lost_pmis = model_count(MODEL_LOST_PMIS);

	start(kind);
	model_set(MODEL_LOSE_PMIS, 3);
	workload_loads(2 * LOADS);
	finish_with_exact_count(2 * LOADS);
	CHECK_GE(model_count(MODEL_LOST_PMIS) - lost_pmis, 1);
}

static void spurious_interrupts(long kind)
{
	start(kind);
	for (int i = 0; i < 200; i++) {
		model_spurious_pmi(i);
		workload_loads(LOADS / 200);
	}
	finish_without_loss(LOADS);
	CHECK_GE(stats.interrupts, 100);
}

static void fragmented_records(long kind)
{
	start(kind);
	model_set(MODEL_FRAGMENT, 1);
	workload_loads(LOADS);
	finish_without_loss(LOADS);
}

/* At the start, in the middle and at the end of a batch. */
static void damaged_record(long damage)
{
	const u64 batch = 20, rounds = damage == MODEL_DAMAGE_RANDOM ? 40 : 3;
	u64 damaged = model_count(MODEL_DAMAGED);

	start(BATCHED);
	for (u64 round = 0; round < rounds; round++) {
		u64 position = round % 3 * (batch - 1) / 2;

		if (position)
			workload_loads(position * PERIOD);
		model_set(MODEL_DAMAGE, damage);
		workload_loads((batch - position) * PERIOD);
		CHECK_RANGE(collect(), position, batch);
	}
	finish_with_exact_count(rounds * batch * PERIOD);
	CHECK_EQ(model_count(MODEL_DAMAGED) - damaged, rounds);
	if (damage == MODEL_DAMAGE_TWO_COUNTERS)
		CHECK_EQ(count.lost, 0);
	else if (damage < MODEL_DAMAGE_TWO_COUNTERS)
		CHECK_EQ(stats.unowned, rounds);
	else
		CHECK_GE(stats.damaged, rounds);
}

/* Hardware does this when two counters overflow on one instruction. */
static void record_names_two_events(void)
{
	struct perf_event_attr attr;
	struct ring other;

	start(BATCHED);
	attr = precise_attr(&pmu, ALL_STORES, PERIOD, PERF_SAMPLE_ADDR);
	other = ring_open(&attr, 0, -1, SZ_1M);
	event_enable(other.fd);
	model_set(MODEL_DAMAGE, MODEL_DAMAGE_TWO_COUNTERS);
	workload_loads(LOADS);
	finish_without_loss(LOADS);
	CHECK_EQ(ring_count(&other), 1);
}

/* The model sees a drain begin only with architectural PEBS. Otherwise @delay runs from now. */
static void interrupt_next_drain(enum model_knob knob, u64 delay, bool architectural)
{
	model_set(MODEL_SKID, architectural ? 0 : delay);
	workload_loads(3 * PERIOD);
	if (architectural)
		model_set(knob, delay);
	else if (knob == MODEL_DRAIN_NMI)
		model_foreign_nmi(delay);
}

/* Moves the interrupt through the whole of a drain, made by a read or by a task switch. */
static void interrupt_in_a_drain(long knob)
{
	u64 loads = 0, nmis = model_count(MODEL_NMIS);
	bool architectural;

	pmu = pin_to_pmu();
	architectural = is_architectural(&pmu);
	start(architectural || knob == MODEL_DRAIN_NMI ? BATCHED : UNBATCHED);
	for (int delay = 1; delay < 6000; delay += 1 + delay / 40) {
		interrupt_next_drain(knob, delay, architectural);
		loads += 3 * PERIOD;
		if (delay % 2)
			collect();
		else
			usleep(100);
		work_spin(delay);
	}
	nmis = model_count(MODEL_NMIS) - nmis;
	unclaimed += nmis;
	finish_without_loss(loads);
	CHECK_GE(knob == MODEL_DRAIN_NMI ? nmis : stats.interrupts, 100);
}

static int running_counter(void)
{
	for (int counter = 0; counter < 4; counter++)
		if (model_peek(MSR_SELECT + counter) & SELECT_ENABLE)
			return counter;
	FAIL("no counter runs");
}

enum victim { SELECT, ARMING, COUNTER, GLOBAL_CONTROL };

static void poke(enum victim victim)
{
	int counter = running_counter();
	u32 msrs[] = {
		[SELECT] = MSR_SELECT + counter,
		[ARMING] = is_architectural(&pmu) ? MSR_CFG_C(counter) : MSR_DS_ENABLE,
		[COUNTER] = MSR_COUNTER + counter,
		[GLOBAL_CONTROL] = MSR_GLOBAL,
	};

	/* The model objects to the write itself. */
	model_set(MODEL_QUIET, 1);
	CHECK_EQ(model_poke(msrs[victim], 0), 0);
	model_set(MODEL_QUIET, 0);
}

static long task_switches(void)
{
	struct rusage usage;

	CHECK_CALL(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

/* Returns false if a task switch may have rewritten the register before it was found changed. */
static bool record_across_a_poke(enum victim victim)
{
	long switches;

	samples = 0;
	start_with_period(BATCHED, 1000);
	CHECK_CALL(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	workload_loads(LOADS + 500);
	switches = task_switches();
	poke(victim);
	workload_loads(LOADS);
	spin_ms(250);
	switches = task_switches() - switches;
	finish();
	CHECK_RANGE(count.value, 2 * LOADS, 3 * LOADS + 500);
	return !switches;
}

static void register_zeroed(long victim)
{
	for (int tries = 1; !record_across_a_poke(victim); tries++)
		CHECK(tries < 5, "the task never kept its CPU for long enough");
	CHECK_EQ(stats.repairs, 1);
	CHECK_GE(count.lost, 1);
	/* A disarmed counter goes on counting, so no event may be missing. */
	if (victim == ARMING)
		CHECK_EQ(count.value, 3 * LOADS + 500);
}

static void counting_counter_zeroed(void)
{
	struct perf_event_attr attr;
	int fd;

	need_model("it injects faults");
	pmu = pin_to_pmu();
	workload_buffer();
	attr = event_attr(&pmu, ALL_LOADS);
	fd = event_open(&attr, 0, -1, -1);
	event_enable(fd);
	workload_loads(LOADS);
	event_read(fd);
	poke(COUNTER);
	workload_loads(LOADS);
	count = event_read(fd);
	CHECK_EQ(count.value, 2 * LOADS);
	CHECK_EQ(count.lost, 1);
}

static const struct ktap_case cases[] = {
	KTAP_ROW("late_interrupts_batched", late_interrupts, BATCHED),
	KTAP_ROW("late_interrupts_unbatched", late_interrupts, UNBATCHED),
	KTAP_ROW("late_interrupts_plain", late_interrupts, PLAIN),
	KTAP_ROW("lost_interrupts_unbatched", lost_interrupts, UNBATCHED),
	KTAP_ROW("lost_interrupts_plain", lost_interrupts, PLAIN),
	KTAP_ROW("spurious_interrupts_batched", spurious_interrupts, BATCHED),
	KTAP_ROW("spurious_interrupts_unbatched", spurious_interrupts, UNBATCHED),
	KTAP_ROW("spurious_interrupts_plain", spurious_interrupts, PLAIN),
	KTAP_ROW("fragmented_records_batched", fragmented_records, BATCHED),
	KTAP_ROW("fragmented_records_unbatched", fragmented_records, UNBATCHED),
	KTAP_ROW("record_names_no_counter", damaged_record, MODEL_DAMAGE_NO_COUNTER),
	KTAP_ROW("record_names_an_idle_counter", damaged_record, MODEL_DAMAGE_IDLE_COUNTER),
	KTAP_ROW("record_names_an_idle_counter_too", damaged_record, MODEL_DAMAGE_TWO_COUNTERS),
	KTAP_CASE(record_names_two_events),
	KTAP_ROW("record_of_size_zero", damaged_record, MODEL_DAMAGE_SIZE_ZERO),
	KTAP_ROW("record_past_the_end", damaged_record, MODEL_DAMAGE_SIZE_PAST_END),
	KTAP_ROW("record_of_random_bytes", damaged_record, MODEL_DAMAGE_RANDOM),
	KTAP_ROW("own_interrupt_in_a_drain", interrupt_in_a_drain, MODEL_DRAIN_PMI),
	KTAP_ROW("foreign_nmi_in_a_drain", interrupt_in_a_drain, MODEL_DRAIN_NMI,
		 "@needs-foreign-nmis"),
	KTAP_ROW("event_select_zeroed", register_zeroed, SELECT),
	KTAP_ROW("pebs_disarmed", register_zeroed, ARMING),
	KTAP_ROW("recording_counter_zeroed", register_zeroed, COUNTER),
	KTAP_ROW("global_control_zeroed", register_zeroed, GLOBAL_CONTROL),
	KTAP_CASE(counting_counter_zeroed),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
