// SPDX-License-Identifier: GPL-2.0
/*
 * "--call-graph lbr": each task keeps its own call stack, and sees no other's branches. A load's
 * address says by which path it was reached, so each sample carries its own true answer.
 */

#include <fcntl.h>
#include <sys/stat.h>

#include "lib/selftest.h"
#include "lib/shapes.h"
#include "lib/workload.h"

#define DEPTH		12
#define ROUNDS		100
#define CGROUP		"/sys/fs/cgroup/pebs-branches"
#define AFTER_EXEC	"--after-exec"

static const u64 *buffer;
static struct pmu pmu;

/* As perf opens it. Rings that children inherit belong to a CPU. */
static struct perf_event_attr call_stack_attr(void)
{
	struct perf_event_attr attr;

	pmu = pin_to_pmu();
	buffer = workload_buffer();
	lift_rate_limit();
	attr = precise_attr(&pmu, ALL_LOADS, 3,
			    PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK);
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
				  PERF_SAMPLE_BRANCH_NO_CYCLES | PERF_SAMPLE_BRANCH_NO_FLAGS |
				  PERF_SAMPLE_BRANCH_HW_INDEX;
	attr.disabled = 0;
	return attr;
}

static void stay(void)
{
}

static void yield(void)
{
	sched_yield();
}

static void migrate(void)
{
	pin(!sched_getcpu());
}

static void wander(u64 seed, int rounds, u64 depth, void (*pause)(void))
{
	while (rounds--) {
		u64 path = random_next(&seed) % BIT_ULL(DEPTH);

		descend(buffer + path, path, depth, pause);
	}
}

static void wander_together(int tasks, int rounds, void (*pause)(void))
{
	pid_t children[tasks];

	for (int i = 0; i < tasks; i++) {
		children[i] = CHECK_CALL(fork());
		if (!children[i]) {
			wander(i + 1, rounds, DEPTH, pause);
			_exit(0);
		}
	}
	for (int i = 0; i < tasks; i++)
		reap(children[i]);
}

struct tally {
	u64 samples;
	u64 whole;	/* those with at least @depth calls, or as many as the hardware holds */
};

/* A chain may be short, but what it has must be true. */
static void check_chains(struct ring *ring, u64 depth, struct tally *tally)
{
	/* The call of the pause has pushed one out. */
	u64 most = atoi(read_text(PMU_DIRECTORY "%s/caps/branches", pmu.name)) - 1;
	struct sample sample;

	for (; workload_next(ring, &sample); tally->samples++) {
		for (u64 i = 0; i < depth && i < sample.nr_branches; i++) {
			CHECK_EQ(sample.branches[i].from,
				 descend_calls[workload_word(&sample) >> (depth - 1 - i) & 1]);
			CHECK_EQ(sample.branches[i].to, descend);
		}
		CHECK_EQ(sample.ips[0], PERF_CONTEXT_USER);
		tally->whole += sample.nr_branches >= (depth < most ? depth : most);
	}
}

static void check_all_whole(const struct tally *tally, u64 loads)
{
	CHECK_GE(tally->samples, model_present() ? loads / 3 - 6 : 1);
	CHECK_EQ(tally->whole, tally->samples);
}

static void one_task(long depth)
{
	struct perf_event_attr attr = call_stack_attr();
	struct ring ring = ring_open(&attr, 0, -1, 4 * SZ_1M);
	struct tally tally = {};

	wander(1, ROUNDS, depth, stay);
	event_disable(ring.fd);
	check_chains(&ring, depth, &tally);
	check_all_whole(&tally, ROUNDS);
}

static void stays_batched(void)
{
	struct pmu module = module_pmu(test_cpu());
	u64 interrupts = pmu_stat(&module, "interrupts"), samples = pmu_stat(&module, "delivered");

	one_task(DEPTH);
	samples = pmu_stat(&module, "delivered") - samples;
	CHECK_RANGE(pmu_stat(&module, "interrupts") - interrupts, 0, samples / 10);
}

enum { SYSTEM_WIDE = 1, MIGRATING = 2, CROWDED = 4 };

/* The tasks leave their CPU at the bottom of each descent, just before the load. */
static void many_tasks(long how)
{
	int cpus = how & MIGRATING ? 2 : 1, tasks = how & CROWDED ? 80 * cpu_count() : 3;
	int rounds = how & CROWDED ? 6 : ROUNDS;
	struct perf_event_attr attr = call_stack_attr();
	struct tally tally = {};
	struct ring rings[2];

	if (how & CROWDED)
		need_lab("it starts 80 tasks for each CPU");
	if (how & MIGRATING && !(CPU_ISSET(0, &pmu.cpus) && CPU_ISSET(1, &pmu.cpus)))
		ktap_skip("CPUs 0 and 1 are not of the tested type");
	attr.inherit = !(how & SYSTEM_WIDE);
	for (int i = 0; i < cpus; i++)
		rings[i] = ring_open(&attr, attr.inherit ? 0 : -1, i ? !test_cpu() : test_cpu(),
				     4 * SZ_1M);
	wander_together(tasks, rounds, how & MIGRATING ? migrate : yield);
	for (int i = 0; i < cpus; i++) {
		event_disable(rings[i].fd);
		check_chains(&rings[i], DEPTH, &tally);
	}
	if (how & CROWDED)
		CHECK_GE(tally.samples, tasks);
	else
		check_all_whole(&tally, tasks * rounds);
}

/* It leaves the watched CPU by one path, and comes back by another to the very same place. */
static void stack_from_before_an_absence_is_dropped(void)
{
	struct perf_event_attr attr = call_stack_attr();
	struct ring ring = ring_open(&attr, 0, test_cpu(), 4 * SZ_1M);
	struct tally tally = {};

	wander(1, ROUNDS, DEPTH, migrate);
	event_disable(ring.fd);
	check_chains(&ring, DEPTH, &tally);
	CHECK_GE(tally.samples, ROUNDS / 10);
}

/* Its event is started in mid-switch, while a task that is not watched is still current. */
static void kept_in_a_cgroup(void)
{
	struct perf_event_attr attr = call_stack_attr();
	struct tally tally = {};
	struct ring ring;
	pid_t child;
	int fd;

	need_lab("it makes a cgroup");
	CHECK(!mkdir(CGROUP, 0755) || errno == EEXIST, "cannot make a cgroup: %m");
	fd = event_try_open(&attr, open(CGROUP, O_RDONLY), test_cpu(), -1, PERF_FLAG_PID_CGROUP);
	ring = ring_map(CHECK_CALL(fd), &attr, 4 * SZ_1M);
	child = CHECK_CALL(fork());
	if (!child)
		write_text(CGROUP "/cgroup.procs", "0");
	wander(child, ROUNDS, DEPTH, yield);
	if (!child)
		_exit(0);
	reap(child);
	check_chains(&ring, DEPTH, &tally);
	check_all_whole(&tally, ROUNDS);
	CHECK_CALL(rmdir(CGROUP));
}

static void exec_self(void)
{
	execl("/proc/self/exe", "branch_stacks", AFTER_EXEC, NULL);
	FAIL("cannot exec: %m");
}

static int after_exec(void)
{
	static u64 word;

	model_set(MODEL_RANGE_START, (u64)&word);
	model_set(MODEL_RANGE_END, (u64)(&word + 1));
	work_loads(&word, sizeof(word), 0, ROUNDS);
	return 0;
}

static bool has_call_from(const struct sample *sample, u64 from)
{
	for (u64 i = 0; i < sample->nr_branches; i++)
		if (sample->branches[i].from == from)
			return true;
	return false;
}

static void exec_leaves_no_frame_behind(void)
{
	struct perf_event_attr attr = call_stack_attr();
	struct sample sample;
	struct ring ring;
	int samples = 0;
	pid_t child;

	need_model("it samples nothing of the program's start");
	attr.inherit = 1;
	ring = ring_open(&attr, 0, test_cpu(), SZ_1M);
	child = CHECK_CALL(fork());
	if (!child)
		descend(buffer, 0, 4, exec_self);
	reap(child);
	for (; ring_next(&ring, &sample); samples++) {
		CHECK_EQ(sample.ip, work_load_ip);
		CHECK_GE(sample.nr_branches, 1);
		CHECK(!has_call_from(&sample, descend_calls[0]), "an old call is there");
	}
	CHECK_EQ(samples, ROUNDS / 3);
}

enum { ALL_CALLS = 8, NO_RECORD = 16 };

static void keep_to_one_side(int side)
{
	for (int i = 0; i < 3 * ROUNDS; i++)
		descend(buffer, -side, 4, yield);
}

/*
 * Two tasks take turns, each with a call site of its own. Kernel instructions are sampled, so
 * that many samples come from the middle of a task switch.
 */
static void no_task_sees_another(long how)
{
	struct perf_event_attr attr = call_stack_attr();
	u64 own[2] = {};
	struct sample sample;
	struct ring ring;
	pid_t child;

	attr.config = event_attr(&pmu, INSTRUCTIONS).config;
	attr.sample_period = 1009;
	attr.sample_type &= ~PERF_SAMPLE_CALLCHAIN;
	attr.exclude_kernel = 0;
	attr.inherit = !(how & SYSTEM_WIDE);
	if (how & ALL_CALLS)
		attr.branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_ANY_CALL;
	/* With the short period, it would sample little but the end of its own interrupts. */
	if (how & NO_RECORD) {
		attr.precise_ip = 0;
		attr.sample_period = 10007;
	}
	ring = ring_open(&attr, attr.inherit ? 0 : -1, test_cpu(), 8 * SZ_1M);
	child = CHECK_CALL(fork());
	keep_to_one_side(!child);
	if (!child)
		_exit(0);
	reap(child);
	event_disable(ring.fd);

	while (ring_next(&ring, &sample)) {
		pid_t owners[] = { getpid(), child };

		for (int side = 0; side < 2; side++) {
			if (!has_call_from(&sample, descend_calls[side]))
				continue;
			CHECK(sample.tid == (u32)owners[side],
			      "task %d has a call of task %d, at %#llx",
			      sample.tid, owners[side], sample.ip);
			own[side]++;
		}
	}
	CHECK(own[0] >= 10 && own[1] >= 10, "only %llu and %llu samples have calls; %llu were lost",
	      own[0], own[1], event_read(ring.fd).lost);
}

static const struct ktap_case cases[] = {
	KTAP_ROW("one_task", one_task, DEPTH),
	KTAP_ROW("deeper_than_the_hardware", one_task, 40),
	KTAP_CASE(stays_batched),
	KTAP_ROW("kept_over_switches", many_tasks, 0),
	KTAP_ROW("kept_over_switches_system_wide", many_tasks, SYSTEM_WIDE),
	KTAP_ROW("kept_over_migration", many_tasks, MIGRATING),
	KTAP_ROW("kept_over_migration_system_wide", many_tasks, MIGRATING | SYSTEM_WIDE),
	KTAP_CASE(kept_in_a_cgroup),
	KTAP_ROW("never_wrong_with_more_tasks_than_are_kept", many_tasks, CROWDED),
	KTAP_CASE(stack_from_before_an_absence_is_dropped),
	KTAP_CASE(exec_leaves_no_frame_behind),
	KTAP_ROW("private_stack", no_task_sees_another, 0),
	KTAP_ROW("private_stack_system_wide", no_task_sees_another, SYSTEM_WIDE),
	KTAP_ROW("private_stack_without_a_record", no_task_sees_another, NO_RECORD),
	KTAP_ROW("private_calls", no_task_sees_another, ALL_CALLS, "@slow"),
	KTAP_ROW("private_calls_system_wide", no_task_sees_another, ALL_CALLS | SYSTEM_WIDE,
		 "@slow"),
};

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], AFTER_EXEC))
		return after_exec();
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
