// SPDX-License-Identifier: GPL-2.0
/* Branch records in samples, of code whose branches are known. */
#include <sys/syscall.h>

#include "lib/selftest.h"
#include "lib/shapes.h"
#include "lib/workload.h"

#define PERIOD		101
#define SAMPLES		200
#define ANY_TYPE	(~0ULL)
#define CALLS		(BIT_ULL(PERF_BR_CALL) | BIT_ULL(PERF_BR_IND_CALL))
#define MAZE_LENGTH	(maze_branches_end - maze_branches)

enum { ANY, ANY_CALL, ANY_RETURN, CALL, IND_CALL, IND_JUMP, COND, MIXED };

static const struct filter {
	u64 wanted;
	u64 types;
} filters[] = {
	[ANY] = { PERF_SAMPLE_BRANCH_ANY, ANY_TYPE },
	[ANY_CALL] = { PERF_SAMPLE_BRANCH_ANY_CALL, CALLS },
	[ANY_RETURN] = { PERF_SAMPLE_BRANCH_ANY_RETURN, BIT_ULL(PERF_BR_RET) },
	[CALL] = { PERF_SAMPLE_BRANCH_CALL, BIT_ULL(PERF_BR_CALL) },
	[IND_CALL] = { PERF_SAMPLE_BRANCH_IND_CALL, BIT_ULL(PERF_BR_IND_CALL) },
	[IND_JUMP] = { PERF_SAMPLE_BRANCH_IND_JUMP, BIT_ULL(PERF_BR_IND) },
	[COND] = { PERF_SAMPLE_BRANCH_COND, BIT_ULL(PERF_BR_COND) },
	[MIXED] = { PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_ANY_CALL,
		    BIT_ULL(PERF_BR_COND) | CALLS },
};

static struct perf_event_attr branch_attr(const struct pmu *pmu, const char *terms, u64 wanted)
{
	struct perf_event_attr attr = precise_attr(pmu, terms, PERIOD,
						   PERF_SAMPLE_ADDR | PERF_SAMPLE_BRANCH_STACK);

	lift_rate_limit();
	attr.branch_sample_type = wanted | PERF_SAMPLE_BRANCH_TYPE_SAVE;
	return attr;
}

static u64 depth_of(const struct pmu *pmu)
{
	return atoi(read_text(PMU_DIRECTORY "%s/caps/branches", pmu->name));
}

/* Steps back from branch @index to the next that passes the filter. Returns the distance. */
static u64 step_back(int *index, u64 types)
{
	u64 instructions = 0;

	do {
		instructions += maze_branches[*index].instructions;
		*index = (*index + MAZE_LENGTH - 1) % MAZE_LENGTH;
	} while (!(types & BIT_ULL(maze_branches[*index].type)));
	return instructions;
}

/*
 * Every entry must be the right branch. Returns whether the cycles and predictions are those of
 * the model too, where an instruction takes a cycle. An interrupt upsets them.
 */
static bool follows_the_maze(const struct sample *sample, u64 types)
{
	bool undisturbed = true;
	int index = 0;

	step_back(&index, types);
	for (u64 i = 0; i < sample->nr_branches; i++) {
		const struct perf_branch_entry *entry = &sample->branches[i];
		const struct maze_branch *branch = &maze_branches[index];

		CHECK_EQ(entry->from, branch->from);
		CHECK_EQ(entry->to, branch->to);
		CHECK_EQ(entry->type, branch->type);
		CHECK_EQ(entry->mispred + entry->predicted, 1);
		CHECK_EQ(entry->in_tx + entry->abort, 0);
		undisturbed &= entry->cycles == step_back(&index, types) &&
			       entry->mispred == (branch->from == (u64)maze_fickle_jump);
	}
	return undisturbed;
}

static void sample_maze(const struct pmu *pmu, const struct perf_event_attr *attr, u64 types)
{
	struct ring ring = ring_open(attr, 0, -1, SZ_1M);
	u64 depth = depth_of(pmu), samples = 0, full = 0, undisturbed = 0;
	void *buffer = workload_buffer();
	struct sample sample;

	event_enable(ring.fd);
	maze(buffer, PERIOD * SAMPLES + PERIOD / 2);
	event_disable(ring.fd);
	for (; (attr->precise_ip ? workload_next : ring_next)(&ring, &sample); samples++) {
		undisturbed += follows_the_maze(&sample, types);
		full += sample.nr_branches == depth;
	}
	CHECK_GE(samples, model_present() ? SAMPLES : SAMPLES / 4);
	CHECK_GE(full, samples / 2);
	if (model_present())
		CHECK_GE(undisturbed, samples / 2);
}

static void filter(long row)
{
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr attr = branch_attr(&pmu, ALL_LOADS, filters[row].wanted);

	sample_maze(&pmu, &attr, filters[row].types);
}

/* The record has the branches of its own moment. */
static void with_skid(void)
{
	need_model("it delays the interrupts");
	model_set(MODEL_SKID, 33);
	filter(ANY);
}

static void without_a_record(void)
{
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr attr = branch_attr(&pmu, ALL_LOADS, PERF_SAMPLE_BRANCH_ANY);

	need_model("its interrupts have no skid");
	attr.precise_ip = 0;
	attr.branch_sample_type |= PERF_SAMPLE_BRANCH_HW_INDEX;
	sample_maze(&pmu, &attr, ANY_TYPE);
}

static void stay_batched(void)
{
	struct pmu pmu = module_pmu(test_cpu());
	u64 interrupts = pmu_stat(&pmu, "interrupts");

	filter(ANY);
	CHECK_RANGE(pmu_stat(&pmu, "interrupts") - interrupts, 0, SAMPLES / 10);
}

static bool has_branch(const struct sample *sample, int type, u64 from, u64 to)
{
	for (u64 i = 0; i < sample->nr_branches; i++) {
		const struct perf_branch_entry *entry = &sample->branches[i];

		if (entry->type == type && (entry->from == from || entry->to == to))
			return true;
	}
	return false;
}

/* With both privilege levels, a system call counts as a call and its end as a return. */
static void far_branches(long type)
{
	bool entry = type == PERF_BR_SYSCALL;
	int opposite = entry ? PERF_BR_SYSRET : PERF_BR_SYSCALL;
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr attr = branch_attr(&pmu, entry ? INSTRUCTIONS : ALL_LOADS,
						  entry ? PERF_SAMPLE_BRANCH_ANY_CALL :
							  PERF_SAMPLE_BRANCH_ANY_RETURN);
	u64 after = (u64)nested_after_call, found = 0;
	void *buffer = workload_buffer();
	struct sample sample;
	struct ring ring;

	attr.branch_sample_type |= PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_USER;
	attr.exclude_kernel = 0;
	attr.sample_period = entry ? 10007 : PERIOD;
	ring = ring_open(&attr, 0, -1, SZ_1M);
	event_enable(ring.fd);
	nested_loads(buffer, PERIOD * 20, SYS_getppid);
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		found += has_branch(&sample, type, after - 2, after);
		CHECK(!has_branch(&sample, opposite, after - 2, after),
		      "a far branch of the other direction passed the filter");
	}
	CHECK_GE(found, 10);
}

static void kernel_only(void)
{
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr attr = branch_attr(&pmu, ALL_LOADS, PERF_SAMPLE_BRANCH_KERNEL |
						  PERF_SAMPLE_BRANCH_ANY);
	struct ring ring = ring_open(&attr, 0, -1, SZ_1M);
	void *buffer = workload_buffer();
	struct sample sample;
	u64 entries = 0;

	event_enable(ring.fd);
	nested_loads(buffer, PERIOD * 20, SYS_getppid);
	event_disable(ring.fd);
	while (workload_next(&ring, &sample))
		for (u64 i = 0; i < sample.nr_branches; i++, entries++)
			CHECK((s64)(sample.branches[i].from | sample.branches[i].to) < 0,
			      "the branch at %#llx is all in user mode", sample.branches[i].from);
	CHECK_GE(entries, 20);
}

/* There is one set of registers. */
static void two_filters_in_a_group_are_refused(void)
{
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr calls = branch_attr(&pmu, ALL_LOADS, PERF_SAMPLE_BRANCH_ANY_CALL);
	struct perf_event_attr member = branch_attr(&pmu, ALL_STORES, PERF_SAMPLE_BRANCH_COND);
	int leader = event_open(&calls, 0, -1, -1);

	CHECK_EQ(event_try_open(&member, 0, -1, leader, 0), -EINVAL);
	member.branch_sample_type = calls.branch_sample_type;
	event_open(&member, 0, -1, leader);
}

static const struct ktap_case cases[] = {
	KTAP_ROW("filter_any", filter, ANY),
	KTAP_ROW("filter_any_call", filter, ANY_CALL),
	KTAP_ROW("filter_any_ret", filter, ANY_RETURN),
	KTAP_ROW("filter_call", filter, CALL),
	KTAP_ROW("filter_ind_call", filter, IND_CALL),
	KTAP_ROW("filter_ind_jmp", filter, IND_JUMP),
	KTAP_ROW("filter_cond", filter, COND),
	KTAP_ROW("filter_cond_and_any_call", filter, MIXED),
	KTAP_CASE(with_skid),
	KTAP_CASE(without_a_record),
	KTAP_CASE(stay_batched, "@needs-module"),
	KTAP_ROW("system_calls", far_branches, PERF_BR_SYSCALL),
	KTAP_ROW("system_returns", far_branches, PERF_BR_SYSRET),
	KTAP_CASE(kernel_only),
	KTAP_CASE(two_filters_in_a_group_are_refused),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
