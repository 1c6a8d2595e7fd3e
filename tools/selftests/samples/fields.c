// SPDX-License-Identifier: GPL-2.0
/* The rest of a sample: registers, pages, cgroup, group counts, and fields that have no value. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "lib/core.h"
#include "lib/selftest.h"
#include "lib/shapes.h"
#include "lib/workload.h"

#define PERIOD		101
#define SAMPLES		20
#define ROUNDS		(PERIOD * SAMPLES + PERIOD / 2)
#define SMALL_PAGE	4096
#define HUGE_PAGE	(2 * SZ_1M)
#define PAGEMAP_FRAME	(BIT_ULL(55) - 1)
#define CGROUP		"/sys/fs/cgroup/pebs-fields"

static struct pmu pmu;

static struct perf_event_attr field_attr(const char *terms, u64 fields)
{
	pmu = pin_to_pmu();
	lift_rate_limit();
	return precise_attr(&pmu, terms, PERIOD, PERF_SAMPLE_ADDR | fields);
}

static void check_marks(const struct sample_regs *regs, u64 mask)
{
	u64 unmarked = BIT_ULL(PERF_REG_X86_CX) | BIT_ULL(PERF_REG_X86_DI) |
		       BIT_ULL(PERF_REG_X86_SP) | BIT_ULL(PERF_REG_X86_IP) |
		       BIT_ULL(PERF_REG_X86_FLAGS) | BIT_ULL(PERF_REG_X86_CS) |
		       BIT_ULL(PERF_REG_X86_SS);
	u16 cs, ss;

	__asm__("mov %%cs, %0; mov %%ss, %1" : "=r"(cs), "=r"(ss));
	CHECK_EQ(regs->abi, PERF_SAMPLE_REGS_ABI_64);
	CHECK_EQ(regs->value[PERF_REG_X86_IP], marked_load_ip);
	CHECK_EQ(regs->value[PERF_REG_X86_CS], cs);
	CHECK_EQ(regs->value[PERF_REG_X86_SS], ss);
	CHECK_RANGE(regs->value[PERF_REG_X86_SP], (u64)&cs - SZ_1M, (u64)&cs + SZ_1M);
	for (int i = 0; i < 64; i++)
		if (mask & ~unmarked & BIT_ULL(i))
			CHECK_EQ(regs->value[i], MARK + i);
}

/* CX counts the rounds, so it shows that the registers are the record's and not the interrupt's. */
static void registers(long fields)
{
	struct perf_event_attr attr = field_attr(ALL_LOADS, fields);
	void *buffer = workload_buffer();
	struct sample sample;
	struct ring ring;
	int samples = 0;

	attr.sample_regs_user = fields & PERF_SAMPLE_REGS_USER ? GENERAL_REGISTERS : 0;
	if (fields & PERF_SAMPLE_REGS_INTR)
		attr.sample_regs_intr = GENERAL_REGISTERS | XMM_REGISTERS;
	attr.sample_stack_user = fields & PERF_SAMPLE_STACK_USER ? 64 : 0;
	ring = ring_open(&attr, 0, -1, SZ_1M);
	model_set(MODEL_SKID, 31);
	event_enable(ring.fd);
	marked_loads(buffer, ROUNDS);
	event_disable(ring.fd);
	while (workload_next(&ring, &sample)) {
		bool intr = fields & PERF_SAMPLE_REGS_INTR;
		const struct sample_regs *regs = intr ? &sample.intr_regs : &sample.user_regs;

		samples++;
		check_marks(regs, intr ? attr.sample_regs_intr : attr.sample_regs_user);
		CHECK_EQ(regs->value[PERF_REG_X86_DI], buffer);
		if (model_present())
			CHECK_EQ(regs->value[PERF_REG_X86_CX], ROUNDS + 1 - samples * PERIOD);
	}
	CHECK_COUNT(samples, SAMPLES);
}

static u64 physical_address(const void *address)
{
	int pagemap = CHECK_CALL(open("/proc/self/pagemap", O_RDONLY));
	u64 page = (u64)address / SMALL_PAGE, entry;

	CHECK_CALL(pread(pagemap, &entry, sizeof(entry), page * sizeof(entry)));
	close(pagemap);
	return (entry & PAGEMAP_FRAME) * SMALL_PAGE + (u64)address % SMALL_PAGE;
}

static void *map_page(size_t size)
{
	void *area = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
	void *page = (void *)(((u64)area + size - 1) & -size);

	CHECK(area != MAP_FAILED, "cannot map: %m");
	if (size == HUGE_PAGE) {
		need_lab("a huge page must be free");
		CHECK_CALL(madvise(page, size, MADV_HUGEPAGE));
	}
	return memset(page, 1, size);
}

/* The page is unmapped right after the loads, so a sample that waited could not look it up. */
static void pages(long size)
{
	struct perf_event_attr attr = field_attr(ALL_LOADS, PERF_SAMPLE_PHYS_ADDR |
						 PERF_SAMPLE_DATA_PAGE_SIZE |
						 PERF_SAMPLE_CODE_PAGE_SIZE);
	struct ring ring = ring_open(&attr, 0, -1, SZ_1M);
	void *page = map_page(size);
	u64 frame = physical_address(page);
	struct sample sample;
	int samples = 0;

	event_enable(ring.fd);
	work_loads(page, size, size / 64 + 8, ROUNDS);
	munmap(page, size);
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		if (sample.ip != (u64)work_load_ip)
			continue;
		CHECK_EQ(sample.phys_addr, frame + sample.addr - (u64)page);
		CHECK_EQ(sample.data_page_size, size);
		CHECK_EQ(sample.code_page_size, SMALL_PAGE);
		samples++;
	}
	CHECK_RANGE(samples, SAMPLES - 1, SAMPLES + 1);
}

/* A cgroup's id is its inode number. */
static void cgroup_is_that_of_the_access(void)
{
	static const char *const groups[] = { CGROUP, "/sys/fs/cgroup" };
	struct perf_event_attr attr = field_attr(ALL_LOADS, PERF_SAMPLE_CGROUP);
	struct ring ring = ring_open(&attr, 0, -1, SZ_1M);
	u64 *buffer = workload_buffer(), ids[2], samples[2] = {};
	struct sample sample;

	need_lab("it moves to other cgroups");
	CHECK(!mkdir(CGROUP, 0755) || errno == EEXIST, "cannot make a cgroup: %m");
	event_enable(ring.fd);
	for (int i = 0; i < 2; i++) {
		struct stat status;

		CHECK_CALL(stat(groups[i], &status));
		ids[i] = status.st_ino;
		CHECK_CALL(chdir(groups[i]));
		write_text("cgroup.procs", "0");
		work_loads(buffer + i, sizeof(u64), 0, PERIOD * SAMPLES);
	}
	event_disable(ring.fd);
	CHECK_CALL(rmdir(CGROUP));
	while (workload_next(&ring, &sample)) {
		CHECK_EQ(sample.cgroup, ids[workload_word(&sample)]);
		samples[workload_word(&sample)]++;
	}
	CHECK_EQ(samples[0], SAMPLES);
	CHECK_EQ(samples[1], SAMPLES);
}

/* Each period of loads follows 7 stores. */
static void group_counts(long precise)
{
	struct perf_event_attr attr = field_attr(ALL_LOADS, PERF_SAMPLE_READ);
	struct perf_event_attr stores = event_attr(&pmu, ALL_STORES);
	struct sample sample;
	struct ring ring;
	int samples = 0;

	need_model("it counts only the buffer's accesses");
	workload_buffer();
	attr.precise_ip = precise;
	attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	ring = ring_open(&attr, 0, -1, SZ_1M);
	stores.disabled = 0;
	event_open(&stores, 0, -1, ring.fd);
	event_enable(ring.fd);
	for (int i = 0; i < SAMPLES; i++) {
		workload_stores(7);
		workload_loads(PERIOD);
	}
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		CHECK_EQ(sample.nr_values, 2);
		CHECK_EQ(sample.values[0], ++samples * PERIOD);
		CHECK_EQ(sample.values[1], samples * 7);
	}
	CHECK_EQ(samples, SAMPLES);
}

/* Retire latency came with Redwood Cove and Crestmont. */
static bool has_retire_latency(void)
{
	const char *name = this_core()->name;

	return strcmp(name, "Sunny Cove") && strcmp(name, "Golden Cove") &&
	       strcmp(name, "Gracemont");
}

#define EVERY_FIELD	(2 * PERF_SAMPLE_WEIGHT_STRUCT - 1 - PERF_SAMPLE_WEIGHT - PERF_SAMPLE_AUX)

static struct perf_event_attr full_attr(const char *terms)
{
	struct perf_event_attr attr = field_attr(terms, EVERY_FIELD);

	need_model("it fills what a record lacks with poison");
	attr.sample_regs_user = GENERAL_REGISTERS;
	attr.sample_regs_intr = GENERAL_REGISTERS | XMM_REGISTERS;
	attr.sample_stack_user = 8;
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	return attr;
}

static void check_nothing_stale(const struct sample *sample)
{
	const u16 *parts = (const void *)sample->header;

	for (size_t i = 0; i + 1 < sample->header->size / sizeof(*parts); i++)
		CHECK((parts[i] | parts[i + 1] << 16) != (int)MODEL_POISON,
		      "poison at byte %zu", 2 * i);
	CHECK_EQ(sample->raw_size, sizeof(u32));
	CHECK_EQ(*(const u32 *)sample->raw, 0);
	CHECK_EQ(sample->transaction, 0);
}

static void latencies_that_the_core_lacks_are_zero(void)
{
	struct perf_event_attr attr = full_attr("loads,ldlat=3");
	struct ring ring = loads_ring_open(&pmu, &attr, 0, -1, SZ_1M);
	struct sample sample;
	int samples = 0;

	sweep_buffer();
	event_enable(ring.fd);
	workload_loads(ROUNDS);
	event_disable(ring.fd);
	for (; workload_next(&ring, &sample); samples++) {
		check_nothing_stale(&sample);
		CHECK_EQ(sample.weight.var1_dw, model_sweep_latency(sample.addr));
		CHECK_EQ(sample.weight.var2_w,
			 this_core()->one_latency ? 0 : model_sweep_insn_latency(sample.addr));
		CHECK_EQ(sample.weight.var3_w,
			 has_retire_latency() ? model_sweep_retire_latency(sample.addr) : 0);
	}
	CHECK_EQ(samples, SAMPLES);
}

/* The loads of another event have just filled every field, in the same buffer. */
static void sample_without_an_access(long precise)
{
	struct perf_event_attr loads = full_attr("loads,ldlat=3"), attr = full_attr(BRANCHES);
	struct ring filler = loads_ring_open(&pmu, &loads, 0, -1, SZ_1M), ring;
	struct sample sample;
	int samples = 0;

	attr.precise_ip = precise;
	attr.sample_regs_intr = GENERAL_REGISTERS;
	attr.sample_period = PERIOD + 2;
	ring = ring_open(&attr, 0, -1, SZ_1M);
	sweep_buffer();
	event_enable(filler.fd);
	event_enable(ring.fd);
	workload_loads(ROUNDS);
	event_disable(ring.fd);
	for (; ring_next(&ring, &sample); samples++) {
		union perf_mem_data_src source = { .val = sample.data_src };

		check_nothing_stale(&sample);
		CHECK_EQ(sample.addr | sample.phys_addr | sample.data_page_size, 0);
		CHECK_EQ(sample.weight.var1_dw | sample.weight.var2_w, 0);
		CHECK_EQ(sample.weight.var3_w, precise && has_retire_latency());
		CHECK_EQ(source.mem_op, PERF_MEM_OP_NA);
		CHECK_EQ(source.mem_lvl, PERF_MEM_LVL_NA);
	}
	CHECK_GE(samples, SAMPLES - 1);
	CHECK_EQ(ring_count(&filler), SAMPLES);
}

static void fields_with_no_source_are_refused(void)
{
	struct perf_event_attr attr = field_attr(ALL_LOADS, PERF_SAMPLE_REGS_INTR);

	attr.sample_regs_intr = XMM_REGISTERS;
	attr.precise_ip = 0;
	CHECK_EQ(event_try_open(&attr, 0, -1, -1, 0), -EINVAL);
	attr = field_attr(ALL_LOADS, PERF_SAMPLE_REGS_USER);
	attr.sample_regs_user = XMM_REGISTERS;
	CHECK_EQ(event_try_open(&attr, 0, -1, -1, 0), -EINVAL);
	attr = field_attr(ALL_LOADS, PERF_SAMPLE_AUX);
	attr.aux_sample_size = SMALL_PAGE;
	CHECK_EQ(event_try_open(&attr, 0, -1, -1, 0), -EOPNOTSUPP);
}

static const struct ktap_case cases[] = {
	KTAP_ROW("interrupt_registers", registers, PERF_SAMPLE_REGS_INTR),
	KTAP_ROW("user_registers", registers, PERF_SAMPLE_REGS_USER),
	KTAP_ROW("interrupt_registers_with_a_chain", registers,
		 PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_CALLCHAIN),
	KTAP_ROW("user_registers_with_a_chain", registers,
		 PERF_SAMPLE_REGS_USER | PERF_SAMPLE_CALLCHAIN),
	KTAP_ROW("interrupt_registers_with_a_dump", registers,
		 PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER),
	KTAP_ROW("small_page", pages, SMALL_PAGE),
	KTAP_ROW("huge_page", pages, HUGE_PAGE),
	KTAP_CASE(cgroup_is_that_of_the_access),
	KTAP_ROW("group_counts", group_counts, 2),
	KTAP_ROW("group_counts_without_a_record", group_counts, 0),
	KTAP_CASE(latencies_that_the_core_lacks_are_zero),
	KTAP_ROW("record_without_an_access", sample_without_an_access, 2),
	KTAP_ROW("sample_without_a_record", sample_without_an_access, 0),
	KTAP_CASE(fields_with_no_source_are_refused),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
