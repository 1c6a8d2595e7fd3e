// SPDX-License-Identifier: GPL-2.0
#include "random.h"
#include "selftest.h"

/* AX to SS, and R8 to R15. */
#define GENERAL_REGISTERS	0xff0fffULL
#define XMM_REGISTERS		0xffffffff00000000ULL

#define LOAD_LATENCY		0x01cd

static u64 state;

void random_seed(u64 seed)
{
	state = seed;
}

u64 below(u64 limit)
{
	return random_next(&state) % limit;
}

bool one_in(u64 cases)
{
	return !below(cases);
}

static u64 some_of(u64 bits, int rarity)
{
	while (rarity--)
		bits &= random_next(&state);
	return bits;
}

static void choose_event(struct perf_event_attr *attr)
{
	/* What the model counts on some core, then codes with a fixed counter or a register. */
	static const u16 codes[] = {
		0x81d0, 0x81d0, 0x82d0, 0x01cd, 0x01cd, 0x02cd, 0x05d0, 0x06d0, 0x00c0, 0x00c4,
		0x003c, 0x013c, 0x0100, 0x0300, 0x0400, 0x012a, 0x022a, 0x012b, 0x01b7,
		0x01c6, 0x03c6,
	};

	attr->config = one_in(20) ? below(0x10000) : PICK(codes);
	if (one_in(12))
		attr->config ^= BIT_ULL(below(64));
	if (one_in(2))
		attr->config1 = one_in(8) ? BIT_ULL(below(64)) : 1 + below(4);
	attr->config2 = one_in(100);
}

static void choose_fields(struct perf_event_attr *attr)
{
	static const u64 common = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
		PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
		PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_IDENTIFIER;
	static const u64 rare = PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW |
		PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
		PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_PHYS_ADDR |
		PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE;
	static const u64 weights[] = { 0, PERF_SAMPLE_WEIGHT, PERF_SAMPLE_WEIGHT_STRUCT };
	static const u64 branches[] = {
		PERF_SAMPLE_BRANCH_ANY, PERF_SAMPLE_BRANCH_ANY_CALL, PERF_SAMPLE_BRANCH_COND,
		PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_TYPE_SAVE | PERF_SAMPLE_BRANCH_HW_INDEX,
		PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_USER,
	};

	attr->sample_type = some_of(common, 1) | PICK(weights) | (one_in(2) ? some_of(rare, 2) : 0);
	attr->branch_sample_type = PICK(branches) | (one_in(8) ? BIT_ULL(below(20)) : 0);
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		attr->sample_regs_user = some_of(GENERAL_REGISTERS, 1) | 1;
	attr->sample_regs_intr = some_of(GENERAL_REGISTERS, 1) | (one_in(4) ? XMM_REGISTERS : 1);
	attr->sample_stack_user = 8 * below(64);
}

static void choose_sampling(struct perf_event_attr *attr)
{
	attr->freq = one_in(4);
	if (attr->freq)
		attr->sample_freq = 1 + below(500);
	else
		attr->sample_period = 1 + below(BIT_ULL(one_in(6) ? below(63) : 9 + below(10)));
	attr->precise_ip = below(4);
	attr->wakeup_events = one_in(8) ? below(5) : 0;
	attr->watermark = one_in(8);
	attr->use_clockid = one_in(8);
	attr->clockid = CLOCK_MONOTONIC;
	choose_fields(attr);
}

struct perf_event_attr random_attr(const struct pmu *pmu)
{
	struct perf_event_attr attr = { .type = pmu->type, .size = sizeof(attr) };

	choose_event(&attr);
	if (!one_in(4))
		choose_sampling(&attr);
	/* The model objects to these records without their helper, even if no source is read. */
	if ((u16)attr.config == LOAD_LATENCY && attr.precise_ip)
		attr.sample_type |= PERF_SAMPLE_DATA_SRC;
	attr.read_format = below(PERF_FORMAT_MAX);
	attr.disabled = one_in(3);
	attr.inherit = one_in(3);
	attr.inherit_stat = one_in(8);
	attr.pinned = one_in(12);
	attr.exclusive = one_in(20);
	attr.exclude_kernel = !one_in(4);
	attr.exclude_user = one_in(10);
	attr.exclude_host = one_in(30);
	attr.exclude_guest = one_in(3);
	attr.enable_on_exec = one_in(6);
	attr.remove_on_exec = !attr.enable_on_exec && one_in(8);
	attr.task = one_in(8);
	attr.context_switch = one_in(16);
	attr.sample_id_all = one_in(2);
	return attr;
}
