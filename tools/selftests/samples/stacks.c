// SPDX-License-Identifier: GPL-2.0
/* Call chains and stack dumps, of code whose frames are known. */
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>

#include "lib/selftest.h"
#include "lib/shapes.h"
#include "lib/workload.h"

#define DUMP_FIELDS	(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)
#define LARGEST_DUMP	65528
#define PERIOD		101
#define SAMPLES		20
#define LONGEST_SKID	20	/* more than a round of nested_loads() */

static struct perf_event_attr stack_attr(const char *terms, u64 fields)
{
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr attr = precise_attr(&pmu, terms, PERIOD, PERF_SAMPLE_ADDR | fields);

	lift_rate_limit();
	if (fields & PERF_SAMPLE_STACK_USER) {
		attr.sample_regs_user = GENERAL_REGISTERS;
		attr.sample_stack_user = 512;
	}
	return attr;
}

/* The place of @ip in the chain, or -1. */
static int find_ip(const struct sample *sample, u64 ip)
{
	for (u64 i = 0; i < sample->nr_ips; i++)
		if (sample->ips[i] == ip)
			return i;
	return -1;
}

/* How many frames of nested_loads() the user chain has below its top. They must be true. */
static int true_callers(const struct sample *sample, u64 outermost)
{
	const u64 callers[] = { (u64)nested_in_middle, (u64)nested_in_outer, outermost };
	int top = find_ip(sample, PERF_CONTEXT_USER) + 1, count = find_ip(sample, outermost) - top;

	CHECK(top, "the chain has no user part");
	CHECK_RANGE(sample->ips[top], nested_loads, (u64)nested_end - 1);
	CHECK_RANGE(count, 1, ARRAY_SIZE(callers));
	for (int i = 0; i < count; i++)
		CHECK_EQ(sample->ips[top + count - i], callers[ARRAY_SIZE(callers) - 1 - i]);
	return count;
}

/* Returns the fewest callers that a chain had. */
static int sample_nested_loads(struct ring *ring, void *buffer)
{
	int samples = 0, fewest = 3;
	struct sample sample;
	u64 outermost;

	event_enable(ring->fd);
	outermost = nested_loads(buffer, PERIOD * SAMPLES + PERIOD / 2, 0);
	event_disable(ring->fd);
	for (; workload_next(ring, &sample); samples++) {
		int callers = true_callers(&sample, outermost);

		CHECK_EQ(sample.ip, nested_load_ip);
		CHECK(sample.misc & PERF_RECORD_MISC_EXACT_IP, "the IP is not marked exact");
		CHECK_EQ(sample.ips[0], PERF_CONTEXT_USER);
		fewest = MIN(fewest, callers);
	}
	CHECK_GE(samples, model_present() ? SAMPLES : 1);
	return fewest;
}

static void user_chain(void)
{
	struct perf_event_attr attr = stack_attr(ALL_LOADS, PERF_SAMPLE_CALLCHAIN);
	struct ring ring = ring_open(&attr, 0, -1, SZ_1M);

	CHECK_RANGE(sample_nested_loads(&ring, workload_buffer()), model_present() ? 3 : 1, 3);
}

/* The interrupt comes at each instruction in turn, also after two functions have returned. */
static void user_chain_with_skid(void)
{
	struct perf_event_attr attr = stack_attr(ALL_LOADS, PERF_SAMPLE_CALLCHAIN);
	void *buffer = workload_buffer();
	u64 depths = 0;

	need_model("it delays the interrupts");
	for (int skid = 1; skid <= LONGEST_SKID; skid++) {
		struct ring ring = ring_open(&attr, 0, -1, SZ_1M / 16);

		model_set(MODEL_SKID, skid);
		depths |= BIT_ULL(sample_nested_loads(&ring, buffer));
		ring_close(&ring);
	}
	CHECK_EQ(depths, BIT_ULL(1) | BIT_ULL(2) | BIT_ULL(3));
}

static const struct frame_rule *rule_at(u64 ip)
{
	for (const struct frame_rule *rule = frame_rules; rule < frame_rules_end; rule++)
		if (rule->ip == ip)
			return rule;
	return NULL;
}

/* What a DWARF unwinder does: it finds the return address by the rule for the registers' IP. */
static void registers_and_dump_agree(long skid)
{
	struct perf_event_attr attr = stack_attr(INSTRUCTIONS, DUMP_FIELDS);
	struct ring ring = ring_open(&attr, 0, -1, SZ_1M);
	u64 rules = frame_rules_end - frame_rules, seen = 0, return_address = 0;
	struct sample sample;
	const u64 *place;

	if (skid)
		need_model("it delays the interrupts");
	model_set(MODEL_SKID, skid);
	event_enable(ring.fd);
	place = frame_moves(3 * PERIOD);
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		const u64 *regs = sample.user_regs.value, *dump = sample.stack;
		const struct frame_rule *rule = rule_at(regs[PERF_REG_X86_IP]);
		u64 word = ((u64)place - regs[PERF_REG_X86_SP]) / sizeof(u64);

		if (!rule || !rule_at(sample.ip))
			continue;
		CHECK(regs[rule->base] + rule->depth == (u64)place, "rule %td is off by %lld",
		      rule - frame_rules, regs[rule->base] + rule->depth - (u64)place);
		CHECK_RANGE(word, 0, sample.stack_used / sizeof(u64) - 1);
		return_address = return_address ?: dump[word];
		CHECK_EQ(dump[word], return_address);
		seen |= BIT_ULL(rule_at(sample.ip) - frame_rules);
	}
	CHECK_RANGE(return_address, registers_and_dump_agree, (u64)registers_and_dump_agree + 4096);
	if (model_present())
		CHECK_EQ(seen, BIT_ULL(rules) - 1);
}

/* Dumps @size bytes of a stack of which @mapped are there. */
static void check_dumps(u32 size, size_t mapped)
{
	struct perf_event_attr attr = stack_attr(ALL_LOADS, DUMP_FIELDS);
	u64 *area = map_private(2 * SZ_1M), *end = area + SZ_1M / sizeof(u64), seed = 1;
	const void *stack = (void *)end - mapped, *buffer = workload_buffer();
	struct sample sample;
	struct ring ring;
	int samples = 0;

	for (u64 *word = end - mapped / sizeof(u64); word < end; word++)
		*word = random_next(&seed);
	CHECK_CALL(mprotect(end, SZ_1M, PROT_NONE));
	attr.sample_stack_user = size;
	ring = ring_open(&attr, 0, -1, 2 * SZ_1M);
	event_enable(ring.fd);
	loads_on_stack(buffer, PERIOD * SAMPLES + PERIOD / 2, stack);
	event_disable(ring.fd);

	for (; workload_next(&ring, &sample); samples++) {
		CHECK_EQ(sample.user_regs.abi, PERF_SAMPLE_REGS_ABI_64);
		CHECK_EQ(sample.user_regs.value[PERF_REG_X86_SP], stack);
		/* The core cuts the dump where the sample's 16-bit size ends. */
		if (size == LARGEST_DUMP)
			CHECK_EQ(sample.header->size, LARGEST_DUMP);
		else
			CHECK_EQ(sample.stack_size, size);
		CHECK_EQ(sample.stack_used, MIN(mapped, sample.stack_size));
		CHECK(!memcmp(sample.stack, stack, sample.stack_used), "the dump is not the stack");
	}
	CHECK_COUNT(samples, SAMPLES);
}

static void dump_of_size(long size)
{
	check_dumps(size, LARGEST_DUMP);
}

static void stack_that_ends_after(long bytes)
{
	check_dumps(8192, bytes);
}

#define TEXT_32		0x8048000
#define OPCODE_RET	0xc3

/* The program has direct calls of 5 bytes, and indirect ones of 2 to 4. */
static bool follows_a_call(const u8 *text, size_t size, u64 address)
{
	u64 at = address - TEXT_32;

	return at >= 5 && at < size && (text[at - 5] == 0xe8 || memchr(text + at - 4, 0xff, 3));
}

/* Where the registers are at a return, the dump starts with its target. */
static void program_of_32_bits(long skid)
{
	struct perf_event_attr attr = stack_attr(ALL_LOADS, PERF_SAMPLE_CALLCHAIN | DUMP_FIELDS);
	FILE *file = popen("cat \"$(command -v tiny_calls32)\"", "r");
	static u8 text[0x2000];
	size_t size = fread(text, 1, sizeof(text), file);
	int returns = 0, callers = 0;
	struct sample sample;
	struct ring ring;

	pclose(file);
	CHECK_EQ(size, sizeof(text));
	model_set(MODEL_SKID, skid);
	attr.inherit = 1;
	attr.sample_period = 1009;
	attr.sample_stack_user = 8;
	ring = ring_open(&attr, 0, test_cpu(), 4 * SZ_1M);
	event_enable(ring.fd);
	CHECK_EQ(system("exec tiny_calls32 20000"), 0);
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		u64 at = sample.user_regs.value[PERF_REG_X86_IP] - TEXT_32;

		if (at >= size)
			continue;
		CHECK_EQ(sample.user_regs.abi, PERF_SAMPLE_REGS_ABI_32);
		callers += sample.nr_ips > 2 && follows_a_call(text, size, sample.ips[2]);
		if (text[at] != OPCODE_RET)
			continue;
		CHECK(follows_a_call(text, size, *(const u32 *)sample.stack),
		      "%#x is no return address", *(const u32 *)sample.stack);
		returns++;
	}
	CHECK_GE(returns, 20);
	CHECK_GE(callers, 20);
}

struct span {
	u64 start, end;
};

static struct span kernel_function(const char *name)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	struct span span = {};
	char symbol[512];

	while (symbols && fscanf(symbols, "%llx %*c %511s%*[^\n]", &span.end, symbol) == 2) {
		if (span.start && span.end > span.start)
			return span;
		if (!strcmp(symbol, name))
			span.start = span.end;
	}
	FAIL("/proc/kallsyms does not show %s", name);
}

static bool chain_enters(const struct sample *sample, struct span function)
{
	for (u64 i = 0; i < sample->nr_ips; i++)
		if (sample->ips[i] > function.start && sample->ips[i] <= function.end)
			return true;
	return false;
}

/* uname() stores into the buffer. */
static void sample_in_the_kernel(long skid)
{
	struct perf_event_attr attr = stack_attr(ALL_STORES, PERF_SAMPLE_CALLCHAIN | DUMP_FIELDS);
	struct span entry = kernel_function("do_syscall_64");
	int samples = 0, through_entry = 0, whole = 0;
	void *buffer = workload_buffer();
	struct sample sample;
	struct ring ring;
	u64 outermost;

	need_model("it sees only the stores of one system call");
	attr.exclude_kernel = 0;
	attr.sample_period = 4999;
	ring = ring_open(&attr, 0, -1, SZ_1M);
	model_set(MODEL_SKID, skid);
	event_enable(ring.fd);
	outermost = nested_loads(buffer, 2000, SYS_uname);
	event_disable(ring.fd);

	for (; workload_next(&ring, &sample); samples++) {
		const u64 *dump = sample.stack;

		CHECK((s64)sample.ip < 0, "%#llx is not in the kernel", sample.ip);
		CHECK_EQ(sample.misc, PERF_RECORD_MISC_KERNEL | PERF_RECORD_MISC_EXACT_IP);
		CHECK_EQ(sample.ips[0], PERF_CONTEXT_KERNEL);
		through_entry += chain_enters(&sample, entry);
		whole += true_callers(&sample, outermost) == 3 && sample.stack_size &&
			 sample.user_regs.value[PERF_REG_X86_IP] == (u64)nested_after_call &&
			 dump[1] == (u64)nested_in_middle;
	}
	CHECK_GE(samples, 10);
	CHECK_GE(through_entry, samples - 1);
	CHECK_GE(whole, samples - 1);
}

/* Wherever the interrupt finds it, a kernel-mode sample has no user address in its kernel chain. */
static void kernel_sample_with_its_interrupt_in_user_mode(void)
{
	struct perf_event_attr attr = stack_attr(ALL_STORES, PERF_SAMPLE_CALLCHAIN);
	void *buffer = workload_buffer();
	struct sample sample;
	struct ring ring;
	int frameless = 0;

	need_model("it delays the interrupts");
	attr.exclude_kernel = 0;
	attr.sample_period = 499;
	ring = ring_open(&attr, 0, -1, SZ_1M);
	model_set(MODEL_SKID, 20000);
	event_enable(ring.fd);
	for (int i = 0; i < 100; i++) {
		nested_loads(buffer, 1, SYS_uname);
		work_spin(20000);
	}
	event_disable(ring.fd);
	while (workload_next(&ring, &sample)) {
		int user = find_ip(&sample, PERF_CONTEXT_USER);

		CHECK_EQ(sample.misc & PERF_RECORD_MISC_CPUMODE_MASK, PERF_RECORD_MISC_KERNEL);
		CHECK_GE(user, 1);
		for (int i = 0; i < user; i++)
			CHECK((s64)sample.ips[i] < 0, "%#llx is a kernel frame", sample.ips[i]);
		frameless += user == 1;
	}
	CHECK_GE(frameless, 5);
}

static bool is_kernel_thread(pid_t tid)
{
	const char *status = tid ? try_read_text("/proc/%d/status", tid) : "";

	return status && !strstr(status, "VmSize") && !strstr(status, "zombie");
}

static void kernel_threads_have_no_user_stack(void)
{
	struct perf_event_attr attr = stack_attr(INSTRUCTIONS, PERF_SAMPLE_CALLCHAIN | DUMP_FIELDS);
	int idle = 0, others = 0;
	struct sample sample;
	struct ring ring;

	attr.exclude_kernel = 0;
	attr.sample_period = 10007;
	ring = ring_open(&attr, -1, test_cpu(), 4 * SZ_1M);
	event_enable(ring.fd);
	/* Leaving a CPU wakes its migration thread. */
	for (int i = 0; i < 200; i++) {
		pin(!test_cpu());
		pin(test_cpu());
	}
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		if (sample.pid == (u32)getpid() || !is_kernel_thread(sample.tid))
			continue;
		CHECK_EQ(sample.user_regs.abi, PERF_SAMPLE_REGS_ABI_NONE);
		CHECK_EQ(sample.stack_size, 0);
		CHECK_EQ(sample.ips[0], PERF_CONTEXT_KERNEL);
		CHECK_EQ(find_ip(&sample, PERF_CONTEXT_USER), -1);
		*(sample.tid ? &others : &idle) += sample.nr_ips > 2;
	}
	CHECK_GE(idle, 5);
	CHECK_GE(others, 5);
}

static const struct ktap_case cases[] = {
	KTAP_CASE(user_chain),
	KTAP_CASE(user_chain_with_skid),
	KTAP_ROW("registers_and_dump_agree", registers_and_dump_agree, 0),
	KTAP_ROW("registers_and_dump_agree_with_skid", registers_and_dump_agree, 7),
	KTAP_ROW("dump_of_8_bytes", dump_of_size, 8),
	KTAP_ROW("dump_of_8_kib", dump_of_size, 8192),
	KTAP_ROW("dump_of_the_largest_size", dump_of_size, LARGEST_DUMP),
	KTAP_ROW("stack_that_ends_early", stack_that_ends_after, 200),
	KTAP_ROW("stack_that_is_not_mapped", stack_that_ends_after, 0),
	KTAP_ROW("program_of_32_bits", program_of_32_bits, 0),
	KTAP_ROW("program_of_32_bits_with_skid", program_of_32_bits, 2),
	KTAP_ROW("sample_in_the_kernel", sample_in_the_kernel, 0),
	KTAP_ROW("sample_in_the_kernel_with_skid", sample_in_the_kernel, 10),
	KTAP_CASE(kernel_sample_with_its_interrupt_in_user_mode),
	KTAP_CASE(kernel_threads_have_no_user_stack),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
