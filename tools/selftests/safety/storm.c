// SPDX-License-Identifier: GPL-2.0
/*
 * Several processes make random calls on random events. Afterwards the statistics must balance and
 * the host must be as it was. The lab fails the run if the kernel warns or the model objects.
 *
 * SELFTEST_SEED fixes each process's choices, though not how they interleave. A case ends once
 * it has taken SELFTEST_STEPS steps, run for SELFTEST_SECONDS and read SELFTEST_SAMPLES samples.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "lib/module.h"
#include "lib/random.h"
#include "lib/selftest.h"
#include "lib/stats.h"
#include "lib/workload.h"

#define WORKERS		3
#define SLOTS		10
#define RING_BYTES	0x4000
#define PARSED_SAMPLES	8
#define MAX_RATE	4000
/* Every so many steps the workers close everything, so that the PMU changes hands. */
#define ROUND_STEPS	150
/* Dense recordings after a round, in a run that must reach a number of samples. */
#define MAX_TOP_UPS	20

enum trouble { CALM, HARDWARE_FAULTS, ADMINISTRATOR };

static struct tally {
	u64 steps, opened, refused, samples;
	bool over;
	pthread_barrier_t round;
} *tally;

static struct slot {
	struct ring ring;	/* unmapped if it has no control page */
	bool open, ours;
	bool mixed;		/* other events write to its ring */
	pid_t pid;
	int cpu;
} slots[SLOTS];

static struct pmu ours[CPU_SETSIZE], theirs[CPU_SETSIZE];
static int cpus;
static char *memory;

static void add(u64 *sum, u64 amount)
{
	__atomic_add_fetch(sum, amount, __ATOMIC_RELAXED);
}

/* The CPU may be offline. */
static void move_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

static void migrate(void)
{
	move_to(below(cpus));
}

static void work(void)
{
	work_loads(memory, SZ_1M, 8 << below(6), 1 + below(3000));
	work_stores(memory, SZ_1M, 64, 1 + below(1000));
}

/* Reads only what is there at first, since reading causes more samples. */
static void read_ring(struct slot *slot)
{
	const struct perf_event_attr *attr = &slot->ring.attr;
	u64 head = __atomic_load_n(&slot->ring.control->data_head, __ATOMIC_ACQUIRE), samples = 0;

	while (slot->ring.control->data_tail < head) {
		const struct perf_event_header *header = ring_next_record(&slot->ring);
		struct sample sample;

		/* Parsing all would take most of the time. */
		if (header->type != PERF_RECORD_SAMPLE || samples++ >= PARSED_SAMPLES ||
		    slot->mixed)
			continue;
		sample_parse(attr, header, &sample);
		CHECK(!attr->exclude_kernel || (s64)(sample.ip | sample.addr) >= 0,
		      "a user-only sample has IP %#llx, address %#llx", sample.ip, sample.addr);
	}
	add(&tally->samples, samples);
}

static void close_slot(struct slot *slot)
{
	if (slot->ring.control)
		ring_close(&slot->ring);
	else if (slot->open)
		CHECK_CALL(close(slot->ring.fd));
	*slot = (struct slot){};
}

static void close_one(void)
{
	close_slot(&PICK(slots));
}

/* The built-in driver's events only count, so that all records are the module's. */
static struct perf_event_attr foreign_attr(int cpu)
{
	struct perf_event_attr attr = {
		.type = theirs[cpu].type,
		.size = sizeof(attr),
		.config = one_in(2) ? 0x3c : 0xc4,
		.pinned = one_in(10),
		.inherit = one_in(3),
	};

	if (one_in(2)) {
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = one_in(2) ? PERF_COUNT_SW_CONTEXT_SWITCHES : PERF_COUNT_SW_DUMMY;
	}
	return attr;
}

static void open_one(void)
{
	struct slot *slot = &PICK(slots), *leader = &PICK(slots);
	int cpu = below(cpus), leader_fd = -1, fd;
	struct perf_event_attr attr;

	close_slot(slot);
	slot->ours = !one_in(8);
	attr = slot->ours ? random_attr(&ours[cpu]) : foreign_attr(cpu);
	slot->pid = one_in(4) ? -1 : 0;
	slot->cpu = slot->pid || one_in(3) ? cpu : -1;
	if (leader->open && one_in(2)) {
		leader_fd = leader->ring.fd;
		slot->pid = leader->pid;
		slot->cpu = leader->cpu;
		attr.inherit = leader->ring.attr.inherit;
		attr.use_clockid = leader->ring.attr.use_clockid;
		attr.pinned = 0;
		attr.exclusive = 0;
	}

	fd = event_try_open(&attr, slot->pid, slot->cpu, leader_fd, PERF_FLAG_FD_CLOEXEC);
	add(fd < 0 ? &tally->refused : &tally->opened, 1);
	if (fd < 0) {
		CHECK(fd == -EINVAL || fd == -EOPNOTSUPP || fd == -EBUSY || fd == -ENODEV ||
		      fd == -ENOENT, "an open failed with: %s", strerror(-fd));
		return;
	}
	slot->open = true;
	if (one_in(6) || (attr.inherit && slot->cpu < 0))
		slot->ring = (struct ring){ .fd = fd, .attr = attr };
	else
		slot->ring = ring_map(fd, &attr, RING_BYTES);
}

static void redirect(struct slot *slot)
{
	struct slot *target = &PICK(slots);

	if (target->open && !ioctl(slot->ring.fd, PERF_EVENT_IOC_SET_OUTPUT, target->ring.fd))
		for (int i = 0; i < SLOTS; i++)
			slots[i].mixed = true;
}

/* Any of these may be refused. */
static void control(void)
{
	static const unsigned long switches[] = {
		PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_DISABLE,
		PERF_EVENT_IOC_RESET, PERF_EVENT_IOC_PAUSE_OUTPUT,
	};
	u64 period = below(BIT_ULL(one_in(8) ? below(64) : 14)), values[64];
	struct slot *slot = &PICK(slots);
	int fd = slot->ring.fd, choice = below(12);

	if (!slot->open)
		return;
	if (choice == 0)
		ioctl(fd, PERF_EVENT_IOC_REFRESH, below(5));
	else if (choice == 1)
		ioctl(fd, PERF_EVENT_IOC_PERIOD, &period);
	else if (choice == 2)
		CHECK_CALL(fcntl(fd, F_SETOWN, getpid()) | fcntl(fd, F_SETFL, below(2) * O_ASYNC));
	else if (choice == 3)
		redirect(slot);
	else if (choice < 7)
		CHECK(read(fd, values, sizeof(values)) >= 0 || errno == ECHILD, "cannot read: %m");
	else
		ioctl(fd, PICK(switches), below(2));
}

static void read_rings(void)
{
	for (int i = 0; i < SLOTS; i++)
		if (slots[i].ring.control)
			read_ring(&slots[i]);
}

/* The child lives on while its parent closes the events that it has inherited. */
static void spawn(void)
{
	bool exec = one_in(10), killed = one_in(4);
	pid_t child = fork();

	/* The core refuses to inherit a group whose members it finds changing. */
	if (child < 0)
		return;
	if (!child) {
		migrate();
		work();
		if (exec)
			execl("/bin/true", "true", NULL);
		_exit(0);
	}
	close_one();
	if (killed)
		kill_and_wait(child);
	else
		reap(child);
}

static void *thread_work(void *unused)
{
	for (int i = 0; i < 3; i++) {
		work_loads(memory, SZ_1M, 8, 500);
		sched_yield();
	}
	return unused;
}

static void spawn_thread(void)
{
	pthread_t thread;

	CHECK_EQ(pthread_create(&thread, NULL, thread_work, NULL), 0);
	thread_work(NULL);
	pthread_join(thread, NULL);
}

/* An ordinary dense recording, among the others. */
static void record_densely(void)
{
	int cpu = below(cpus);
	struct perf_event_attr attr = precise_attr(&ours[cpu], ALL_LOADS, 1 + one_in(4),
						   PERF_SAMPLE_ADDR);
	struct slot slot = {};
	int fd;

	move_to(cpu);
	fd = event_try_open(&attr, 0, -1, -1, 0);
	if (fd < 0)
		return;
	slot.ring = ring_map(fd, &attr, SZ_1M / 2);
	event_enable(fd);
	work_loads(memory, SZ_1M, 8, 12000);
	event_disable(fd);
	read_ring(&slot);
	close_slot(&slot);
}

static bool holds_pmu(void)
{
	for (int i = 0; i < SLOTS; i++)
		if (slots[i].open && slots[i].ours)
			return true;
	return false;
}

/* Damage to a record's size is left out: it hides how many records follow. */
static void inject_fault(void)
{
	static const struct {
		enum model_knob knob;
		u64 limit;
	} faults[] = {
		{ MODEL_SKID, 3000 }, { MODEL_SKID, 1 }, { MODEL_LOSE_PMIS, 3 },
		{ MODEL_HOLD_PMIS, 3 }, { MODEL_FRAGMENT, 2 },
		{ MODEL_DAMAGE, MODEL_DAMAGE_SIZE_ZERO }, { MODEL_FULL, 2 },
	};
	size_t choice = below(ARRAY_SIZE(faults));

	model_set(faults[choice].knob, below(faults[choice].limit));
	if (holds_pmu() && one_in(4))
		model_spurious_pmi(0);
	work();
	model_set(MODEL_FULL, 0);
}

static void administer(void)
{
	if (one_in(2))
		write_text("/proc/sys/kernel/nmi_watchdog", "%d", one_in(2));
	else if (cpus > 1 && one_in(3))
		CHECK_EQ(try_set_online(1 + below(cpus - 1), !one_in(3)), 0);
}

static void step(enum trouble trouble)
{
	static void (*const steps[])(void) = {
		open_one, open_one, open_one, open_one, open_one, control, control, control,
		control, control, work, work, work, read_rings, read_rings, close_one, migrate,
	};
	static void (*const slow_steps[])(void) = { spawn, spawn_thread, record_densely };

	if (trouble == HARDWARE_FAULTS && one_in(10))
		inject_fault();
	if (trouble == ADMINISTRATOR && one_in(30))
		administer();
	(one_in(12) ? PICK(slow_steps) : PICK(steps))();
}

static bool is_enough(u64 start)
{
	return tally->steps >= setting("SELFTEST_STEPS", 1500) &&
	       tally->samples >= setting("SELFTEST_SAMPLES", 0) &&
	       clock_ns(CLOCK_MONOTONIC) - start >= setting("SELFTEST_SECONDS", 0) * NSEC_PER_SEC;
}

/* Whether the samples wanted are behind the share of the time that has passed. */
static bool lacks_samples(u64 start)
{
	u64 ms = (clock_ns(CLOCK_MONOTONIC) - start) / NSEC_PER_MSEC;
	u64 wanted = setting("SELFTEST_SAMPLES", 0);

	return tally->samples < wanted &&
	       tally->samples * 1000 * setting("SELFTEST_SECONDS", 0) < wanted * ms;
}

static void run_worker(enum trouble trouble, u64 start)
{
	signal(SIGIO, SIG_IGN);
	while (!tally->over) {
		for (int i = 0; i < ROUND_STEPS; i++)
			step(trouble);
		add(&tally->steps, ROUND_STEPS);
		for (int i = 0; i < SLOTS; i++)
			close_slot(&slots[i]);
		pthread_barrier_wait(&tally->round);
		for (int i = 0; i < MAX_TOP_UPS && lacks_samples(start); i++)
			record_densely();
		if (pthread_barrier_wait(&tally->round)) {
			tally->over = is_enough(start);
			/* The kernel lowers it, since emulated NMIs look slow. */
			write_text("/proc/sys/kernel/perf_event_max_sample_rate", "%d", MAX_RATE);
		}
		pthread_barrier_wait(&tally->round);
	}
	exit(EXIT_SUCCESS);
}

static void prepare(void)
{
	pthread_barrierattr_t shared;

	cpus = cpu_count();
	for (int cpu = 0; cpu < cpus; cpu++) {
		ours[cpu] = module_pmu(cpu);
		theirs[cpu] = builtin_pmu(cpu);
	}
	sysctl_set("perf_event_max_sample_rate", MAX_RATE);
	memory = map_shared(SZ_1M);
	tally = map_shared(sizeof(*tally));
	pthread_barrierattr_init(&shared);
	pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(&tally->round, &shared, WORKERS);
}

static void storm(long trouble)
{
	u64 seed = setting("SELFTEST_SEED", 1), start = clock_ns(CLOCK_MONOTONIC);
	struct stats stats = stats_open();

	need_model("it injects faults, and counts the records itself");
	prepare();
	for (int i = 0; i < WORKERS; i++) {
		random_seed(seed << 16 | trouble << 8 | i);
		if (!CHECK_CALL(fork()))
			run_worker(trouble, start);
	}
	for (int i = 0; i < WORKERS; i++)
		reap(-1);
	check_idle();
	stats = stats_close(&stats);
	ktap_note("seed %llu: %llu s, %llu steps, %llu opened, %llu refused, %llu samples read",
		  seed, (clock_ns(CLOCK_MONOTONIC) - start) / NSEC_PER_SEC, tally->steps,
		  tally->opened, tally->refused, tally->samples);
	ktap_note("%llu records: %llu delivered, %llu filtered, %llu stopped, %llu unowned",
		  stats.records, stats.delivered, stats.filtered, stats.stopped, stats.unowned);
	CHECK_GE(tally->opened, tally->refused / 2);
	CHECK_GE(tally->samples, tally->steps);
	CHECK_EQ(stats.damaged, 0);
	if (trouble != HARDWARE_FAULTS)
		CHECK_EQ(stats.unowned + stats.repairs, 0);

	for (int cpu = 1; trouble == ADMINISTRATOR && cpu < cpus; cpu++)
		CHECK_EQ(try_set_online(cpu, true), 0);
	if (trouble == ADMINISTRATOR)
		shell("cd /proc/sys/kernel && echo 0 >nmi_watchdog && echo 1 >nmi_watchdog");
	CHECK(watchdog_runs(), "the watchdog is dead");
	workload_buffer();
	model_set(MODEL_DAMAGE, MODEL_DAMAGE_NONE);
	for (int cpu = 0; cpu < cpus; cpu++)
		check_records_on(cpu);
}

static const struct ktap_case cases[] = {
	KTAP_ROW("calls", storm, CALM),
	KTAP_ROW("calls_and_hardware_faults", storm, HARDWARE_FAULTS),
	KTAP_ROW("calls_hotplug_and_watchdog", storm, ADMINISTRATOR),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
