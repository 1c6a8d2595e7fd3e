// SPDX-License-Identifier: GPL-2.0
/* Whatever can fit on the counters and the extra registers, fits and runs; nothing else opens. */
#include "lib/core.h"
#include "lib/selftest.h"
#include "lib/workload.h"

#define MAX_EVENTS	16
#define PERIOD		1000003
#define FIXED(n)	BIT_ULL(32 + (n))

static struct pmu pmu;
static const struct core *core;

static void prepare(void)
{
	struct perf_event_attr keeper;

	pmu = pin_to_pmu();
	core = this_core();
	/* The module pauses the watchdog by itself. */
	if (pmu.builtin)
		sysctl_set("nmi_watchdog", 0);
	/* Saves taking the PMU for each group. */
	keeper = event_attr(&pmu, INSTRUCTIONS);
	event_open(&keeper, 0, -1, -1);
}

static struct perf_event_attr raw_attr(u64 config, u64 config1)
{
	struct perf_event_attr attr = event_attr(&pmu, INSTRUCTIONS);

	attr.config = config;
	attr.config1 = config1;
	return attr;
}

static void check_ran_throughout(const int *fds, int count)
{
	for (int i = 0; i < count; i++) {
		struct event_count times = event_read(fds[i]);

		CHECK(times.running && times.running == times.enabled,
		      "event %d of %d ran for %llu of %llu ns", i + 1, count, times.running,
		      times.enabled);
	}
}

/* Opens as many of the events as the PMU takes, in order, and runs them. Returns how many. */
static int run_group(const struct perf_event_attr *attrs, int count)
{
	int fds[MAX_EVENTS], taken;

	for (taken = 0; taken < count; taken++) {
		struct perf_event_attr attr = attrs[taken];

		attr.disabled = !taken;
		fds[taken] = event_try_open(&attr, 0, -1, taken ? fds[0] : -1, 0);
		if (fds[taken] < 0) {
			CHECK_EQ(fds[taken], -EINVAL);
			break;
		}
	}
	if (taken) {
		event_enable(fds[0]);
		work_spin(100);
		check_ran_throughout(fds, taken);
	}
	for (int i = taken; i--;)
		close(fds[i]);
	return taken;
}

/* The same events, but each by itself, so that the driver learns of one at a time. */
static void run_singly(const struct perf_event_attr *attrs, int count)
{
	int fds[MAX_EVENTS] = {};

	for (int i = 0; i < count; i++) {
		fds[i] = event_open(&attrs[i], 0, -1, -1);
		event_enable(fds[i]);
	}
	work_spin(100);
	check_ran_throughout(fds, count);
	for (int i = 0; i < count; i++)
		close(fds[i]);
}

static void every_counter_at_once(void)
{
	struct perf_event_attr attrs[MAX_EVENTS];
	int count = 0;

	prepare();
	for (int n = 0; n < 8; n++)
		if (core->fixed & BIT_ULL(n))
			attrs[count++] = raw_attr((n + 1) << 8, 0);
	for (int n = 0; n <= core->counters; n++)
		attrs[count++] = event_attr(&pmu, BRANCHES);
	CHECK_EQ(run_group(attrs, count), count - 1);
}

static void exclusive_group_runs_alone(void)
{
	struct perf_event_attr attr;
	int fds[2], other;

	pmu = pin_to_pmu();
	sysctl_set("nmi_watchdog", 0);
	attr = event_attr(&pmu, BRANCHES);
	attr.disabled = 0;
	attr.pinned = 1;
	attr.exclusive = 1;
	fds[0] = event_open(&attr, 0, -1, -1);
	attr.pinned = 0;
	attr.exclusive = 0;
	fds[1] = event_open(&attr, 0, -1, fds[0]);
	other = event_open(&attr, 0, -1, -1);
	work_spin(100);
	check_ran_throughout(fds, 2);
	CHECK_EQ(event_read(other).running, 0);
}

/* One takes the fixed counter. A table that is too tight would make the rest take turns. */
static void instructions_on_every_counter(void)
{
	struct perf_event_attr attr;
	int fds[MAX_EVENTS];

	prepare();
	attr = event_attr(&pmu, INSTRUCTIONS);
	for (int i = 0; i <= core->counters; i++) {
		fds[i] = event_open(&attr, 0, -1, i ? fds[0] : -1);
		attr.disabled = 0;
	}
	event_enable(fds[0]);
	work_spin(100000);
	event_disable(fds[0]);
	check_ran_throughout(fds, core->counters + 1);
	for (int i = 0; i <= core->counters; i++)
		CHECK_RANGE(event_read(fds[i]).value, 200000, 201000);
}

/* By Hall's theorem, events fit if no subset has fewer counters than members. */
static bool last_fits(const u64 *masks, int count)
{
	for (u32 set = 1 << (count - 1); set < 1U << count; set++) {
		u64 counters = 0;

		for (u32 rest = set; rest; rest &= rest - 1)
			counters |= masks[__builtin_ctz(rest)];
		if (__builtin_popcountll(counters) < __builtin_popcount(set))
			return false;
	}
	return true;
}

static void random_sets_against_brute_force(void)
{
	prepare();

	const u64 general = BIT_ULL(core->counters) - 1;
	const struct {
		struct perf_event_attr attr;
		u64 mask;
	} kinds[] = {
		{ precise_attr(&pmu, "loads", PERIOD, 0), core->loads },
		{ precise_attr(&pmu, "stores", PERIOD, 0), core->stores },
		{ precise_attr(&pmu, ALL_LOADS, PERIOD, 0), core->all_loads },
		{ event_attr(&pmu, BRANCHES), general },
		{ event_attr(&pmu, INSTRUCTIONS), general | FIXED(0) },
		{ event_attr(&pmu, CYCLES), general | FIXED(1) },
		{ raw_attr(0x0100, 0), FIXED(0) },
	};
	struct perf_event_attr attrs[MAX_EVENTS];
	u64 masks[MAX_EVENTS], seed = 19;

	for (int round = 0; round < 100; round++) {
		int count = 0;

		do {
			size_t kind = random_next(&seed) % ARRAY_SIZE(kinds);

			attrs[count] = kinds[kind].attr;
			masks[count++] = kinds[kind].mask;
		} while (last_fits(masks, count));
		CHECK_EQ(run_group(attrs, count), count - 1);
		run_singly(attrs, count - 1);
	}
}

static int response_registers(void)
{
	int count = 0;

	while (core->response[count])
		count++;
	return count;
}

static void response_events_move_to_a_free_register(void)
{
	struct perf_event_attr attrs[MAX_EVENTS];
	int registers;

	prepare();
	registers = response_registers();
	for (int first = 0; first < registers; first++) {
		for (int i = 0; i <= registers; i++)
			attrs[i] = raw_attr(core->response[first], 0x100000001 + i);
		CHECK_EQ(run_group(attrs, registers + 1), registers);
		run_singly(attrs, registers);
	}
}

static void response_events_share_a_register(void)
{
	struct perf_event_attr attrs[4];

	prepare();
	for (int i = 0; i < 4; i++)
		attrs[i] = raw_attr(core->response[0], 1 + i / 2);
	CHECK_EQ(run_group(attrs, 4), 4);
}

static void response_bits_outside_the_mask_are_refused(void)
{
	prepare();
	for (int bit = 0; bit < 64; bit++) {
		struct perf_event_attr attr = raw_attr(core->response[0], BIT_ULL(bit));

		CHECK(run_group(&attr, 1) == (int)(core->response_bits >> bit & 1),
		      "bit %d is judged wrongly", bit);
	}
}

static void loads_share_one_threshold(void)
{
	struct perf_event_attr attrs[2];

	prepare();
	attrs[0] = precise_attr(&pmu, "loads,ldlat=30", PERIOD, 0);
	attrs[1] = attrs[0];
	CHECK_EQ(run_group(attrs, 2), 2);
	attrs[1] = precise_attr(&pmu, "loads", PERIOD, 0);
	CHECK_EQ(run_group(attrs, 2), pmu.builtin ? 1 : 2);
	attrs[1] = precise_attr(&pmu, "loads,ldlat=31", PERIOD, 0);
	CHECK_EQ(run_group(attrs, 2), 1);
	attrs[0].config1 = 0x10000;
	CHECK_EQ(run_group(attrs, 1), 0);
}

/* Small cores have no such register, and take whatever they are given. */
static void front_end_events_share_one_register(void)
{
	struct perf_event_attr attrs[3];

	prepare();
	for (int i = 0; i < 3; i++)
		attrs[i] = raw_attr(core->front_end ?: 0x01c6, 0x11 + i / 2);
	CHECK_EQ(run_group(attrs, 3), core->front_end ? 2 : 3);
	attrs[0].config1 = BIT_ULL(23);
	CHECK_EQ(run_group(attrs, 1), !core->front_end);
}

/* perf steps down from the top level only on these errors, and drops other features first. */
static int settle_precision(struct perf_event_attr *attr, int leader)
{
	for (attr->precise_ip = 3; attr->precise_ip; attr->precise_ip--) {
		int fd = event_try_open(attr, 0, -1, leader, 0);

		if (fd >= 0)
			return fd;
		CHECK(fd == -EINVAL || fd == -EOPNOTSUPP, "level %d gave: %s", attr->precise_ip,
		      strerror(-fd));
	}
	FAIL("no level of precision works");
}

enum { ALONE, BEHIND_HELPER, BEHIND_HELPER_WITH_READS };

static void loads_have_a_data_source(long way)
{
	struct perf_event_attr attr, helper;
	int leader = -1, samples = 0;
	struct sample sample;
	struct ring ring;

	lift_rate_limit();
	prepare();
	sweep_buffer();
	attr = precise_attr(&pmu, "loads", 1009, PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC);
	if (way != ALONE) {
		helper = raw_attr(LOADS_HELPER, 0);
		helper.disabled = 0;
		leader = event_open(&helper, 0, -1, -1);
	}
	if (way == BEHIND_HELPER_WITH_READS) {
		attr.sample_type |= PERF_SAMPLE_READ;
		attr.read_format = PERF_FORMAT_GROUP;
	}
	ring = ring_map(settle_precision(&attr, leader), &attr, SZ_1M);
	CHECK_EQ(attr.precise_ip, core->loads & 1 ? 3 : 2);
	event_enable(ring.fd);
	workload_loads(100 * attr.sample_period);
	event_disable(ring.fd);
	for (; workload_next(&ring, &sample); samples++) {
		CHECK_EQ(sample.data_src & 0x1f, PERF_MEM_OP_LOAD);
		if (way == BEHIND_HELPER_WITH_READS)
			CHECK_EQ(sample.values[1], (samples + 1) * attr.sample_period);
	}
	CHECK_EQ(samples, 100);
}

static void helper_takes_one_counter_only_where_needed(void)
{
	struct perf_event_attr attrs[MAX_EVENTS];

	prepare();
	for (int i = 0; i <= core->counters; i++)
		attrs[i] = i < 2 ? precise_attr(&pmu, "loads", PERIOD, PERF_SAMPLE_DATA_SRC) :
				   event_attr(&pmu, BRANCHES);
	CHECK_EQ(run_group(attrs, core->counters + 1), core->counters - core->needs_helper);
	/* One that the user names serves as well. */
	attrs[0] = raw_attr(LOADS_HELPER, 0);
	CHECK_EQ(run_group(attrs, core->counters + 1), core->counters);
}

static void precise_distribution_needs_a_period_of_128(void)
{
	struct perf_event_attr attr;

	prepare();
	attr = precise_attr(&pmu, ALL_STORES, 128, 0);
	attr.precise_ip = 3;
	CHECK_EQ(run_group(&attr, 1), 1);
	attr.sample_period = 127;
	CHECK_EQ(run_group(&attr, 1), core->one_latency);
}

/* The counter that counts @config, or -1. */
static int counter_of(u64 config)
{
	for (int n = 0; n < core->counters; n++) {
		u64 select = model_peek(n < 8 ? 0x186 + n : 0x1901 + 4 * n);

		if ((select & 0xffff) == config && select & BIT_ULL(22))
			return n;
	}
	return -1;
}

static void running_events_stay_where_they_are(void)
{
	int fds[MAX_EVENTS], places[MAX_EVENTS];

	need_model("it shows the registers");
	prepare();
	for (int i = 0; i < core->counters; i++) {
		struct perf_event_attr attr = raw_attr(0xc5 | i << 8, 0);

		fds[i] = event_open(&attr, 0, -1, -1);
		event_enable(fds[i]);
		places[i] = CHECK_CALL(counter_of(attr.config));
		for (int j = 0; j < i; j++)
			CHECK_EQ(counter_of(0xc5 | j << 8), places[j]);
	}
	for (int i = 0; i < core->counters; i++) {
		close(fds[i]);
		for (int j = i + 1; j < core->counters; j++)
			CHECK_EQ(counter_of(0xc5 | j << 8), places[j]);
	}
}

/* Free events come first, so that first-fit would have to search at each switch. */
static void task_switches_do_not_search(void)
{
	struct perf_event_attr attr;
	int fds[MAX_EVENTS];
	u64 searches;

	prepare();
	for (int i = 0; i < core->counters; i++) {
		attr = i == core->counters - 1 ? precise_attr(&pmu, "stores", PERIOD, 0) :
		       i == core->counters - 2 ? precise_attr(&pmu, "loads", PERIOD, 0) :
						 event_attr(&pmu, BRANCHES);
		fds[i] = event_open(&attr, 0, -1, -1);
		event_enable(fds[i]);
	}
	usleep(100);
	searches = pmu_stat(&pmu, "searches");
	for (int i = 0; i < 100; i++)
		usleep(100);
	CHECK_EQ(pmu_stat(&pmu, "searches"), searches);
	check_ran_throughout(fds, core->counters);
}

static void software_events_join_a_group(void)
{
	struct perf_event_attr attrs[3];

	prepare();
	attrs[0] = event_attr(&pmu, BRANCHES);
	attrs[1] = raw_attr(PERF_COUNT_SW_TASK_CLOCK, 0);
	attrs[1].type = PERF_TYPE_SOFTWARE;
	attrs[2] = attrs[0];
	CHECK_EQ(run_group(attrs, 3), 3);
	CHECK_EQ(run_group(attrs + 1, 2), 2);
}

static const struct ktap_case cases[] = {
	KTAP_CASE(every_counter_at_once),
	KTAP_CASE(exclusive_group_runs_alone),
	KTAP_CASE(instructions_on_every_counter),
	KTAP_CASE(random_sets_against_brute_force, "@slow"),
	KTAP_CASE(response_events_move_to_a_free_register),
	KTAP_CASE(response_events_share_a_register),
	KTAP_CASE(response_bits_outside_the_mask_are_refused),
	KTAP_CASE(loads_share_one_threshold),
	KTAP_CASE(front_end_events_share_one_register),
	KTAP_ROW("loads_alone", loads_have_a_data_source, ALONE),
	KTAP_ROW("loads_behind_the_helper", loads_have_a_data_source, BEHIND_HELPER),
	KTAP_ROW("loads_with_group_reads", loads_have_a_data_source, BEHIND_HELPER_WITH_READS),
	KTAP_CASE(helper_takes_one_counter_only_where_needed),
	KTAP_CASE(precise_distribution_needs_a_period_of_128),
	KTAP_CASE(running_events_stay_where_they_are),
	KTAP_CASE(task_switches_do_not_search),
	KTAP_CASE(software_events_join_a_group),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
