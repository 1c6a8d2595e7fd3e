// SPDX-License-Identifier: GPL-2.0
/* Bad events are refused at open, and the log gives the cause and then the remedy. */
#include <glob.h>
#include <sys/ioctl.h>

#include "lib/module.h"
#include "lib/selftest.h"
#include "lib/stats.h"
#include "lib/workload.h"

#define PREFIX		"pebs: refused: "
/* The log's limit is so many lines in so many seconds. */
#define BURST		50
#define INTERVAL	5
/* USR, OS, INT and EN, which the driver sets as it needs. */
#define IGNORED_BITS	0x530000ULL
#define XMM0		(3ULL << 32)
#define PERIOD		1000

static struct pmu pmu;
static int klog;

static void prepare(void)
{
	pmu = pin_to_pmu();
	klog = klog_open();
}

static void check_logged(const char *cause, const char *remedy)
{
	char message[1024], *text;
	ssize_t size;

	do {
		size = read(klog, message, sizeof(message) - 1);
		CHECK(size > 0, "nothing was logged about '%s'", cause);
		message[size] = '\0';
		text = strstr(message, PREFIX);
	} while (!text);
	text = strstr(text, cause);
	text = text ? strstr(text, ": ") : NULL;
	CHECK(text && strstr(text, remedy), "no '%s: %s' in %s", cause, remedy, message);
	CHECK_EQ(klog_count(klog, PREFIX), 0);
}

static void check_refused(struct perf_event_attr attr, int leader, int error, const char *cause,
			  const char *remedy)
{
	int result = event_try_open(&attr, 0, -1, leader, 0);

	CHECK(result == -error, "'%s' gives %d, not -%d", cause, result, error);
	check_logged(cause, remedy);
}

/* The arguments after the remedy are attributes, besides those that every event has. */
#define REFUSED(error, cause, remedy, ...)							\
	check_refused((struct perf_event_attr){ .type = pmu.type, .size = PERF_ATTR_SIZE_VER7,	\
						.exclude_kernel = 1, __VA_ARGS__ },		\
		      -1, error, cause, remedy)
#define SAMPLING(code, precise) .config = (code), .sample_period = PERIOD, .precise_ip = (precise)

static void bad_codes(void)
{
	u64 loads;

	prepare();
	loads = event_attr(&pmu, "loads").config;
	REFUSED(EINVAL, "config has bits", "format/", .config = 0xc0 | BIT_ULL(63));
	REFUSED(EINVAL, "no counter", "check its code", .config = 0x0f00);
	REFUSED(EINVAL, "config1 has bits", "clear", SAMPLING(loads, 2), .config1 = BIT_ULL(16));
	REFUSED(EOPNOTSUPP, "counter reload", "clear config2", .config = 0xc0, .config2 = 1);
	REFUSED(EOPNOTSUPP, "so precisely", ":pp", SAMPLING(loads, 3));
	REFUSED(EINVAL, "period of 128", ":pp", .config = 0xc0, .sample_period = 127,
		.precise_ip = 3);
	check_idle();
}

static void bad_attributes(void)
{
	prepare();
	REFUSED(EINVAL, "must sample", "give a period", .config = 0xc0, .precise_ip = 1);
	REFUSED(EINVAL, "host and guest", "drop one", .config = 0xc0, .exclude_host = 1,
		.exclude_guest = 1);
	REFUSED(EOPNOTSUPP, "guest mode", ":G", SAMPLING(0xc0, 2), .exclude_host = 1);
	REFUSED(EOPNOTSUPP, "sigtrap", "O_ASYNC", SAMPLING(0xc0, 2), .sigtrap = 1,
		.remove_on_exec = 1);
	REFUSED(EOPNOTSUPP, "AUX", "built-in driver", SAMPLING(0xc0, 2), .aux_output = 1);
	REFUSED(EINVAL, "XMM registers", "-I", SAMPLING(0xc0, 0),
		.sample_type = PERF_SAMPLE_REGS_INTR, .sample_regs_intr = XMM0);
	REFUSED(EOPNOTSUPP, "call stack", "choose one", SAMPLING(0xc0, 2),
		.sample_type = PERF_SAMPLE_BRANCH_STACK,
		.branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_COND);
	REFUSED(EOPNOTSUPP, "no kind of branch", "add one", SAMPLING(0xc0, 2),
		.sample_type = PERF_SAMPLE_BRANCH_STACK,
		.branch_sample_type = PERF_SAMPLE_BRANCH_NO_FLAGS);
	check_idle();
}

static void bad_groups(void)
{
	struct perf_event_attr branches, theirs;
	struct pmu builtin = builtin_pmu(test_cpu());
	int leader;

	prepare();
	branches = event_attr(&pmu, BRANCHES);
	theirs = event_attr(&builtin, BRANCHES);
	check_refused(branches, event_open(&theirs, 0, -1, -1), EINVAL, "another hardware PMU",
		      "split it");

	leader = event_open(&branches, 0, -1, -1);
	branches.disabled = 0;
	while (event_try_open(&branches, 0, -1, leader, 0) >= 0)
		;
	check_logged("does not fit", "split it");

	theirs = event_attr(&pmu, "loads,ldlat=5");
	branches = event_attr(&pmu, "loads,ldlat=6");
	check_refused(branches, event_open(&theirs, 0, -1, -1), EINVAL, "does not fit", "ldlat");
}

static void bad_period(void)
{
	struct perf_event_attr attr;
	u64 period = 127;

	prepare();
	attr = precise_attr(&pmu, INSTRUCTIONS, PERIOD, 0);
	attr.precise_ip = 3;
	CHECK_EQ(ioctl(event_open(&attr, 0, -1, -1), PERF_EVENT_IOC_PERIOD, &period), -1);
	check_logged("period of 128", "raise it");
}

/* The bits of @config ("config" or "config1") that some file of format/ names. */
static u64 advertised_bits(const char *config)
{
	u64 mask = 0;
	glob_t found;
	char *path;

	CHECK_CALL(asprintf(&path, PMU_DIRECTORY "%s/format/*", pmu.name));
	CHECK_EQ(glob(path, 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *format = read_text("%s", found.gl_pathv[i]);
		cpu_set_t bits;

		if (strcmp(strsep(&format, ":"), config))
			continue;
		parse_cpu_list(format, &bits);
		for (int bit = 0; bit < 64; bit++)
			mask |= CPU_ISSET(bit, &bits) ? BIT_ULL(bit) : 0;
	}
	return mask;
}

/* Returns whether the event was accepted, and so has run. */
static bool try_event(struct perf_event_attr attr, int precise)
{
	int fd;

	attr.precise_ip = precise;
	attr.disabled = 0;
	fd = event_try_open(&attr, 0, -1, -1, 0);
	CHECK(fd >= 0 || fd == -EINVAL || fd == -EOPNOTSUPP, "cannot open: %s", strerror(-fd));
	if (fd >= 0) {
		workload_loads(2 * PERIOD);
		close(fd);
	}
	return fd >= 0;
}

/* The model faults a write of a reserved bit, and objects to an event on the wrong counter. */
static void each_bit_at_each_precision(void)
{
	static const char *const events[] = { INSTRUCTIONS, ALL_LOADS, "loads", "stores",
					      "event=0x2a,umask=1", "event=0xc6,umask=3" };
	struct stats stats = stats_open();
	u64 known, accepted = 0;

	prepare();
	workload_buffer();
	known = advertised_bits("config") | IGNORED_BITS;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		struct perf_event_attr attr = precise_attr(&pmu, events[i], PERIOD,
							   PERF_SAMPLE_DATA_SRC);

		/* Disabled, it only keeps the PMU from changing hands each time. */
		event_open(&attr, 0, -1, -1);
		for (int n = 0; n < 4 * 64; n++) {
			struct perf_event_attr flipped = attr, extra = attr;
			u64 bit = BIT_ULL(n / 4);

			flipped.config ^= bit;
			extra.config1 ^= bit;
			CHECK(!try_event(flipped, n % 4) || (known & bit),
			      "%s is accepted with config bit %d", events[i], n / 4);
			accepted += try_event(extra, n % 4);
		}
	}
	CHECK_GE(accepted, 64);
	stats_close(&stats);
}

static void the_log_is_not_flooded(void)
{
	struct perf_event_attr attr;
	u64 start;

	prepare();
	attr = event_attr(&pmu, INSTRUCTIONS);
	attr.config2 = 1;
	sleep(INTERVAL + 1);
	start = clock_ns(CLOCK_MONOTONIC);
	for (int i = 0; i < 20 * BURST; i++)
		CHECK_EQ(event_try_open(&attr, 0, -1, -1, 0), -EOPNOTSUPP);
	CHECK_RANGE(klog_count(klog, PREFIX), BURST,
		    BURST * (1 + (clock_ns(CLOCK_MONOTONIC) - start) / NSEC_PER_SEC / INTERVAL));
}

/* The last two use up the log's allowance. */
static const struct ktap_case cases[] = {
	KTAP_CASE(bad_codes),
	KTAP_CASE(bad_attributes),
	KTAP_CASE(bad_groups),
	KTAP_CASE(bad_period),
	KTAP_CASE(each_bit_at_each_precision),
	KTAP_CASE(the_log_is_not_flooded, "@slow"),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
