// SPDX-License-Identifier: GPL-2.0
/*
 * An unprivileged user's event shows nothing of the kernel, wherever its interrupt lands, and
 * loses neither a sample nor a signal for that.
 */
#include <signal.h>
#include <sys/syscall.h>

#include "lib/selftest.h"
#include "lib/shapes.h"
#include "lib/signals.h"
#include "lib/workload.h"

#define PARAMETER	"/sys/module/pebs/parameters/allow_unprivileged"
#define NOBODY		65534
#define MAX_ERRNO	4095
#define LONGEST_SKID	1500
#define GETPID_32	20

#define EXACT_FIELDS	(PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER | \
			 PERF_SAMPLE_BRANCH_STACK)

enum { PRECISE = 1, CHAIN = 2, DUMP = 4, PLAIN = CHAIN | DUMP };

static struct perf_event_attr revealing_attr(const char *terms, long kind)
{
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr attr = precise_attr(&pmu, terms, 1, EXACT_FIELDS);

	need_model("it steers the interrupts into the kernel");
	lift_rate_limit();
	attr.precise_ip = kind & PRECISE ? 2 : 0;
	attr.sample_type |= (kind & CHAIN ? PERF_SAMPLE_CALLCHAIN : 0) |
			    (kind & DUMP ? PERF_SAMPLE_STACK_USER : 0);
	attr.sample_regs_intr = GENERAL_REGISTERS;
	attr.sample_regs_user = GENERAL_REGISTERS;
	attr.sample_stack_user = 8;
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	return attr;
}

static struct ring open_as_nobody(struct perf_event_attr *attr)
{
	char setting = *read_text(PARAMETER);
	int fd;

	sysctl_set("perf_event_paranoid", 2);
	write_text(PARAMETER, "Y");
	CHECK_CALL(seteuid(NOBODY));
	fd = event_try_open(attr, 0, -1, -1, 0);
	/* Newer kernels want the privilege even for a kernel chain that is always empty. */
	if (fd == -EACCES) {
		attr->exclude_callchain_kernel = 1;
		fd = event_try_open(attr, 0, -1, -1, 0);
	}
	CHECK_CALL(seteuid(0));
	write_text(PARAMETER, "%c", setting);
	CHECK_GE(fd, 0);
	return ring_map(fd, attr, 4 * SZ_1M);
}

/* The C library keeps this random word in registers. One in 256 looks like a kernel address. */
static u64 stack_canary(void)
{
	u64 canary;

	asm("mov %%fs:0x28, %0" : "=r" (canary));
	return canary;
}

/* Looks at every word. Error numbers and a chain's marks lie above the kernel. */
static const u64 *find_kernel_address(const struct sample *sample)
{
	const u64 *word = (const void *)sample->header;

	for (; (void *)word < (void *)sample->header + sample->header->size; word++)
		if (*word >> 56 == 0xff && *word < (u64)-MAX_ERRNO && *word != stack_canary())
			return word;
	return NULL;
}

static void check_user_only(const struct sample *sample)
{
	const u64 *leak = find_kernel_address(sample);

	CHECK(!leak, "word %td of the sample at %#llx is %#llx",
	      leak - (const u64 *)sample->header, sample->ip, *leak);
	CHECK_EQ(sample->misc & PERF_RECORD_MISC_CPUMODE_MASK, PERF_RECORD_MISC_USER);
	CHECK_EQ(sample->intr_regs.value[PERF_REG_X86_CS] & 3, 3);
	for (u64 i = 0; i < sample->nr_ips; i++)
		CHECK(sample->ips[i] != PERF_CONTEXT_KERNEL, "the chain has a kernel part");
}

/* One load, a system call a few instructions later, and time for the interrupt to come. */
static void call_with_each_skid(int fd)
{
	void *buffer = workload_buffer();

	event_enable(fd);
	for (int skid = 1; skid <= LONGEST_SKID; skid += skid < 100 ? 1 : 7) {
		model_set(MODEL_SKID, skid);
		nested_loads(buffer, 1, SYS_getppid);
		work_spin(LONGEST_SKID);
	}
	event_disable(fd);
}

static void system_call_loop(long kind)
{
	struct perf_event_attr attr = revealing_attr(ALL_LOADS, kind);
	int samples = 0, from_the_kernel = 0, due, code;
	struct sample sample;
	struct ring ring;

	/*
	 * An interrupting counter is never loaded closer than 2 to its overflow. So a task switch
	 * can also put its samples off by one load, and the last beyond the end.
	 */
	attr.sample_period = kind & PRECISE ? 1 : 2;
	ring = open_as_nobody(&attr);
	signals_request(ring.fd);
	call_with_each_skid(ring.fd);
	for (; ring_next(&ring, &sample); samples++) {
		check_user_only(&sample);
		if (kind & PRECISE)
			CHECK_EQ(sample.ip, nested_load_ip);
		/* The kernel's entry code puts an error where the call's result will go. */
		from_the_kernel += (s64)sample.user_regs.value[PERF_REG_X86_AX] < 0;
	}
	CHECK_GE(samples, 100);
	due = event_read(ring.fd).value / attr.sample_period;
	CHECK_RANGE(samples, due - !attr.precise_ip, due);
	CHECK_EQ(signals_take(&code), samples);
	if (!(kind & PRECISE))
		CHECK_GE(from_the_kernel, 5);
}

/* The same search finds plenty in the samples of an event that may see the kernel. */
static void search_finds_kernel_addresses(void)
{
	struct perf_event_attr attr = revealing_attr(ALL_LOADS, PLAIN);
	struct sample sample;
	struct ring ring;
	int found = 0;

	attr.exclude_kernel = 0;
	ring = ring_open(&attr, 0, -1, 4 * SZ_1M);
	call_with_each_skid(ring.fd);
	while (ring_next(&ring, &sample))
		found += !!find_kernel_address(&sample);
	CHECK_GE(found, 20);
}

static void ignore(int signal __always_unused)
{
}

/* Their records have the registers from after the instruction, which are in part the kernel's. */
static void instructions_that_enter_the_kernel(long kind)
{
	struct perf_event_attr attr = revealing_attr(INSTRUCTIONS, kind);
	int entries[3] = {};
	struct sample sample;
	struct ring ring;

	ring = open_as_nobody(&attr);
	signal(SIGTRAP, ignore);
	event_enable(ring.fd);
	for (int i = 0; i < 5; i++) {
		__asm__ volatile("int $0x80" : "+a"((long){ GETPID_32 })
				 : : "r8", "r9", "r10", "r11");
		__asm__ volatile("int3");
		getppid();
	}
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		const u8 *code = (const u8 *)sample.ip;

		check_user_only(&sample);
		entries[0] += code[0] == 0xcd;
		entries[1] += code[0] == 0xcc;
		entries[2] += code[0] == 0x0f && code[1] == 0x05;
	}
	for (size_t i = 0; i < ARRAY_SIZE(entries); i++)
		CHECK_GE(entries[i], 5);
}

static const struct ktap_case cases[] = {
	KTAP_CASE(search_finds_kernel_addresses),
	KTAP_ROW("system_call_loop", system_call_loop, PRECISE),
	KTAP_ROW("system_call_loop_with_a_chain", system_call_loop, PRECISE | CHAIN),
	KTAP_ROW("system_call_loop_with_a_dump", system_call_loop, PRECISE | CHAIN | DUMP),
	KTAP_ROW("system_call_loop_without_a_record", system_call_loop, PLAIN),
	KTAP_ROW("kernel_entries", instructions_that_enter_the_kernel, PRECISE),
	KTAP_ROW("kernel_entries_with_a_dump", instructions_that_enter_the_kernel,
		 PRECISE | CHAIN | DUMP),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
