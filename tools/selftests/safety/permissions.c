// SPDX-License-Identifier: GPL-2.0
/* What a user without CAP_PERFMON can do, by default and once the administrator allows it. */
#include <asm/perf_regs.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "lib/module.h"
#include "lib/selftest.h"
#include "lib/stats.h"
#include "lib/workload.h"

#define PARAMETER	"/sys/module/pebs/parameters/allow_unprivileged"
#define REASON		"refused: taking the PMU needs CAP_PERFMON"
/* AX to SS, and R8 to R15. */
#define REGISTERS	0xff0fffULL

static struct pmu pmu;
static struct perf_event_attr attr;

static void prepare(long paranoid)
{
	need_lab("it lowers the host's guard");
	pmu = pin_to_pmu();
	attr = precise_attr(&pmu, ALL_LOADS, 100, PERF_SAMPLE_ADDR);
	attr.disabled = 0;
	sysctl_set("perf_event_paranoid", paranoid);
	CHECK(!strcmp(read_text(PARAMETER), "N"), "unprivileged users are allowed already");
}

static void as_nobody(void (*action)(void))
{
	pid_t child = CHECK_CALL(fork());
	int status;

	if (!child) {
		become_nobody();
		action();
		exit(EXIT_SUCCESS);
	}
	CHECK_CALL(waitpid(child, &status, 0));
	write_text(PARAMETER, "N");
	CHECK_EQ(status, 0);
}

static void be_refused(void)
{
	CHECK_EQ(event_try_open(&attr, 0, -1, -1, 0), -EACCES);
	CHECK_CALL(unshare(CLONE_NEWUSER));
	CHECK_EQ(event_try_open(&attr, 0, -1, -1, 0), -EACCES);
	CHECK(!try_read_text(PMU_DIRECTORY "%s/holder", pmu.name), "the holder is public");
}

/* While root records, a second event would keep the PMU after root had finished. */
static void refused_by_default(long while_held)
{
	int klog = klog_open();

	prepare(-1);
	if (while_held)
		event_open(&attr, 0, -1, -1);
	as_nobody(be_refused);
	CHECK_EQ(klog_count(klog, REASON), 2);
	CHECK_EQ(total_stat("held"), while_held);
	CHECK_EQ(total_stat("events"), while_held);
}

static void cap_perfmon_is_enough(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};
	pid_t child;

	prepare(2);
	workload_buffer();
	child = CHECK_CALL(fork());
	if (!child) {
		CHECK_CALL(prctl(PR_SET_KEEPCAPS, 1));
		become_nobody();
		sets[CAP_TO_INDEX(CAP_PERFMON)].permitted = CAP_TO_MASK(CAP_PERFMON);
		sets[CAP_TO_INDEX(CAP_PERFMON)].effective = CAP_TO_MASK(CAP_PERFMON);
		CHECK_CALL(syscall(SYS_capset, &header, sets));
		check_records_on(test_cpu());
		exit(EXIT_SUCCESS);
	}
	reap(child);
}

static int roots_event;

static void leave_an_heir(void)
{
	close(roots_event);
	if (!CHECK_CALL(fork()))
		pause();
	workload_loads(10000);
}

/* An inherited event is not checked, since the fork would fail. It ends with its parent. */
static void an_heir_cannot_keep_the_pmu(void)
{
	prepare(2);
	workload_buffer();
	attr.inherit = 1;
	roots_event = event_open(&attr, 0, -1, -1);
	as_nobody(leave_an_heir);
	CHECK_EQ(event_read(roots_event).value, 10000);
	CHECK_GE(total_stat("events"), 2);
	close(roots_event);
	check_idle();
}

static void ask_for_too_much(void)
{
	struct perf_event_attr kernel = attr, physical = attr, branches = attr;

	kernel.exclude_kernel = 0;
	physical.sample_type |= PERF_SAMPLE_PHYS_ADDR;
	branches.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	branches.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_KERNEL;
	CHECK_EQ(event_try_open(&kernel, 0, -1, -1, 0), -EACCES);
	CHECK_EQ(event_try_open(&physical, 0, -1, -1, 0), -EACCES);
	CHECK_EQ(event_try_open(&branches, 0, -1, -1, 0), -EACCES);
	CHECK_EQ(event_try_open(&attr, -1, test_cpu(), -1, 0), -EACCES);
	CHECK_EQ(event_try_open(&attr, getppid(), -1, -1, 0), -EACCES);
	event_open(&attr, 0, -1, -1);
}

static void allowed_users_keep_perfs_limits(void)
{
	prepare(2);
	write_text(PARAMETER, "Y");
	as_nobody(ask_for_too_much);
}

static char *secret;

static void check_not_foreign(u64 value)
{
	CHECK((s64)value >= 0, "a sample shows the kernel address %#llx", value);
	CHECK(value - (u64)secret >= SZ_1M, "a sample shows root's address %#llx", value);
}

static void check_own(const struct sample *sample)
{
	CHECK_EQ(sample->pid, getpid());
	check_not_foreign(sample->ip);
	check_not_foreign(sample->addr);
	if (sample->intr_regs.abi) {
		check_not_foreign(sample->intr_regs.value[PERF_REG_X86_IP]);
		check_not_foreign(sample->intr_regs.value[PERF_REG_X86_SP]);
	}
	for (u64 i = 0; i < sample->nr_ips; i++)
		if (sample->ips[i] < PERF_CONTEXT_MAX)
			check_not_foreign(sample->ips[i]);
	for (u64 i = 0; i < sample->nr_branches; i++) {
		check_not_foreign(sample->branches[i].from);
		check_not_foreign(sample->branches[i].to);
		CHECK(sample->branches[i].to != (u64)work_store_ip && sample->branches[i].from -
		      (u64)work_store_ip > 16, "a sample shows root's branch");
	}
}

static void record_self(void)
{
	struct ring ring = ring_open(&attr, 0, -1, SZ_1M / 4);
	char *own = map_private(SZ_1M);
	struct sample sample;
	u64 samples = 0;

	for (int round = 0; round < 10; round++) {
		event_enable(ring.fd);
		for (int i = 0; i < 20; i++) {
			work_loads(own, SZ_1M, 8, 100 + i);
			sched_yield();
		}
		event_disable(ring.fd);
		for (; ring_next(&ring, &sample); samples++)
			check_own(&sample);
	}
	CHECK_GE(samples, 10);
}

/* Root's own recording shares the buffer and the branch records, and includes the kernel. */
static void allowed_users_see_only_themselves(long precise)
{
	struct perf_event_attr roots;

	prepare(2);
	sysctl_set("perf_event_max_sample_rate", 1000);
	secret = map_shared(SZ_1M);
	attr.sample_type |= PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = REGISTERS;
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER;
	roots = attr;
	roots.exclude_kernel = 0;
	roots.sample_period = 2003;
	event_open(&roots, -1, test_cpu(), -1);
	if (!CHECK_CALL(fork())) {
		for (;; sched_yield()) {
			work_loads(secret, SZ_1M, 8, 300);
			work_stores(secret, SZ_1M, 8, 50);
		}
	}

	attr.precise_ip = precise;
	attr.exclude_callchain_kernel = 1;
	attr.sample_type |= precise == 1 ? 0 : PERF_SAMPLE_CALLCHAIN;
	model_set(MODEL_SKID, 300);
	write_text(PARAMETER, "Y");
	as_nobody(record_self);
}

static const struct ktap_case cases[] = {
	KTAP_ROW("cannot_take_the_pmu", refused_by_default, false),
	KTAP_ROW("cannot_join_roots_recording", refused_by_default, true),
	KTAP_CASE(cap_perfmon_is_enough),
	KTAP_CASE(an_heir_cannot_keep_the_pmu),
	KTAP_CASE(allowed_users_keep_perfs_limits),
	KTAP_ROW("allowed_plain_samples_are_their_own", allowed_users_see_only_themselves, 0),
	KTAP_ROW("allowed_batched_samples_are_their_own", allowed_users_see_only_themselves, 1),
	KTAP_ROW("allowed_precise_samples_are_their_own", allowed_users_see_only_themselves, 2),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
