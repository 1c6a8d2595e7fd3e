// SPDX-License-Identifier: GPL-2.0
/* Every interrupt of ours is claimed, however late it comes, and no other NMI is. */
#include "lib/module.h"
#include "lib/selftest.h"
#include "lib/stats.h"
#include "lib/workload.h"

#define PERIOD		100

enum ending { DISABLE, CLOSE, UNLOAD };

static struct pmu pmu;
static u64 unclaimed;

static void prepare(void)
{
	need_model("it sends NMIs");
	pmu = pin_to_pmu();
	unclaimed = unclaimed_nmis();
	fix_rate_limit(10000);
	workload_buffer();
}

static int open_unbatched(const char *terms, u64 period, int precise, bool kernel)
{
	struct perf_event_attr attr = precise_attr(&pmu, terms, period, 0);

	attr.precise_ip = precise;
	attr.wakeup_events = 1;
	attr.exclude_kernel = !kernel;
	attr.disabled = 0;
	return event_open(&attr, 0, -1, -1);
}

static void check_foreign_nmi_gets_through(void)
{
	CHECK_EQ(unclaimed_nmis() - unclaimed, 0);
	model_foreign_nmi(0);
	CHECK_EQ(unclaimed_nmis() - unclaimed, 1);
	unclaimed++;
}

static void end(int fd, enum ending ending)
{
	if (ending == DISABLE)
		event_disable(fd);
	else
		close(fd);
	if (ending == UNLOAD)
		CHECK_EQ(try_unload(), 0);
}

/* The interrupt comes just after the write that stops its counter. */
static void interrupt_just_after(long ending)
{
	prepare();
	for (int precise = 0; precise <= 2; precise += 2) {
		int fd = open_unbatched(ALL_LOADS, PERIOD, precise, false);
		u64 pmis = model_count(MODEL_PMIS);

		model_set(MODEL_HOLD_PMIS, 1);
		workload_loads(PERIOD);
		end(fd, ending);
		CHECK_GE(model_count(MODEL_PMIS) - pmis, 1);
		check_foreign_nmi_gets_through();
		if (ending == UNLOAD) {
			CHECK_EQ(try_load(), 0);
			pmu = pin_to_pmu();
		}
	}
}

/* With the watchdog off, the built-in handler is not there to claim it or to unmask. */
static void interrupt_after_the_pmu_is_given_back(long watchdog)
{
	u64 pmis;

	prepare();
	sysctl_set("nmi_watchdog", watchdog);
	check_records_on(test_cpu());
	check_idle();
	pmis = model_count(MODEL_PMIS);
	model_spurious_pmi(0);
	CHECK_GE(model_count(MODEL_PMIS) - pmis, 1);
	check_foreign_nmi_gets_through();
	check_records_on(test_cpu());
}

static void foreign_nmis_between_samples(void)
{
	prepare();
	check_foreign_nmi_gets_through();
	open_unbatched(ALL_LOADS, PERIOD, 2, false);
	open_unbatched(ALL_LOADS, PERIOD + 1, 0, false);
	for (int i = 0; i < 100; i++) {
		workload_loads(PERIOD + i);
		check_foreign_nmi_gets_through();
	}
}

/* Counters that run in the kernel overflow on the way into and out of each other's NMIs. */
static void interrupts_back_to_back(long skid)
{
	struct stats stats;

	prepare();
	stats = stats_open();
	model_set(MODEL_SKID, skid);
	for (u64 period = 150; period < 3000; period += period / 4) {
		int first = open_unbatched(INSTRUCTIONS, period, 0, true);
		int second = open_unbatched(BRANCHES, period / 3, 0, true);
		int third = open_unbatched(INSTRUCTIONS, 2 * period + 1, 2, true);

		work_spin(50 * period);
		close(third);
		close(second);
		close(first);
	}
	CHECK_GE(stats_close(&stats).interrupts, 1000);
	check_foreign_nmi_gets_through();
}

/* The counter overflows in the tail of its own NMI, so nothing else runs until it is throttled. */
static void no_limit_does_not_hang(long precise)
{
	struct stats stats;

	need_model("it could hang the host");
	pmu = pin_to_pmu();
	lift_rate_limit();
	stats = stats_open();
	close(open_unbatched(INSTRUCTIONS, 20, precise, true));
	CHECK_GE(stats_close(&stats).throttles, 1);
}

static const struct ktap_case cases[] = {
	KTAP_ROW("interrupt_just_after_a_stop", interrupt_just_after, DISABLE),
	KTAP_ROW("interrupt_just_after_a_close", interrupt_just_after, CLOSE),
	KTAP_ROW("interrupt_just_before_an_unload", interrupt_just_after, UNLOAD),
	KTAP_ROW("interrupt_after_the_give_back", interrupt_after_the_pmu_is_given_back, true),
	KTAP_ROW("interrupt_after_the_give_back_without_watchdog",
		 interrupt_after_the_pmu_is_given_back, false),
	KTAP_CASE(foreign_nmis_between_samples),
	KTAP_ROW("interrupts_back_to_back", interrupts_back_to_back, 0),
	KTAP_ROW("late_interrupts_back_to_back", interrupts_back_to_back, 400),
	KTAP_ROW("no_limit_does_not_hang_plain", no_limit_does_not_hang, 0),
	KTAP_ROW("no_limit_does_not_hang_precise", no_limit_does_not_hang, 2),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
