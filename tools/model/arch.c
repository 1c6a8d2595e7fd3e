// SPDX-License-Identifier: GPL-2.0
/* Architectural PEBS: records made of fragments, in a physical buffer. */
#include "qemu/osdep.h"
#include "record.h"
#include "exec/address-spaces.h"

#define INDEX_OFFSET		MAKE_64BIT_MASK(4, 23)
#define INDEX_FULL		BIT_ULL(31)
#define INDEX_INTERRUPT		BIT_ULL(32)

/* A header announces the other groups by their bits of CFG_C. */
#define HEADER_64_BIT		BIT_ULL(30)
#define HEADER_CONTINUED	BIT_ULL(31)
#define HEADER_BASIC		BIT_ULL(63)
#define CFG_C_VALUES		(CFG_C_GP_VALUES | CFG_C_FIXED_VALUES | CFG_C_METRICS)

bool arch_has_records(const struct pmu *pmu)
{
	return pmu->reg.pebs_index & INDEX_OFFSET;
}

static void put_basic(struct record *record, u64 cfg)
{
	u16 latency;

	put_origin(record);
	if (record_retire_latency(record, &latency))
		put(record, latency | BIT(16) | MODEL_POISON << 32);
	else
		put(record, MODEL_POISON & ~BIT_ULL(16));
	put_poison(record, 2);
}

static void put_aux(struct record *record, u64 cfg)
{
	put_data_address(record);
	put_poison(record, 4);
	put_data_source(record);
}

static void put_gpr_group(struct record *record, u64 cfg)
{
	put_gprs(record);
	put(record, 0);		/* no shadow stack */
	put_poison(record, 1);
}

static void put_vector_group(struct record *record, u64 cfg)
{
	put(record, XSTATE_SSE_MASK);
	put_poison(record, 1);
	put_xmms(record);
}

static void put_lbr_group(struct record *record, u64 cfg)
{
	const struct controls *reg = &record->pmu->reg;
	unsigned int eights = extract64(cfg, 40, 2);

	put_poison(record, 1);
	put(record, reg->lbr_ctl);
	put(record, reg->lbr_depth);
	for (int i = 0; i < 3; i++)
		put(record, 0);	/* no last event record */
	put_lbrs(record, eights == 3 ? reg->lbr_depth : 8 * eights);
}

static void put_counter_group(struct record *record, u64 cfg)
{
	u64 kinds = (cfg & CFG_C_GP_VALUES ? UINT32_MAX : 0) |
		    (cfg & CFG_C_FIXED_VALUES ? ~0ULL << FIXED : 0);
	u64 shown = 0;

	for (int counter = 0; counter < NR_COUNTERS; counter++)
		if (record->pmu->reg.cfg_c[counter] & CFG_C_IN_RECORDS)
			shown |= BIT_ULL(counter);
	put_counters(record, shown & kinds, cfg & CFG_C_METRICS);
}

/* In the order of the record. PEBS is on, so its bit stands for the basic group. */
static const struct {
	u64 bits;
	void (*put)(struct record *record, u64 cfg);
} groups[] = {
	{ HEADER_BASIC, put_basic },
	{ CFG_C_AUX, put_aux },
	{ CFG_C_GPR, put_gpr_group },
	{ CFG_C_XMM, put_vector_group },
	{ CFG_C_LBR, put_lbr_group },
	{ CFG_C_VALUES, put_counter_group },
};

static unsigned int open_fragment(struct record *record, u64 header)
{
	put(record, header);
	put_poison(record, 1);
	return record->length - 2;
}

static void close_fragment(struct record *record, unsigned int header, u64 bits)
{
	put_poison(record, record->length % 2);
	record->words[header] |= bits | (record->length - header) * sizeof(u64);
}

static void put_padding(struct record *record, int words)
{
	unsigned int header = open_fragment(record, 0);

	put_poison(record, words);
	close_fragment(record, header, 0);
}

static void build(struct record *record, u64 cfg)
{
	u64 mode = record->pmu->env->hflags & HF_CS64_MASK ? HEADER_64_BIT : 0;
	bool split = knob(MODEL_FRAGMENT);
	unsigned int header;

	if (split)
		put_padding(record, 2);
	header = open_fragment(record, mode);
	record->size_word = header;
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		if (!(cfg & groups[i].bits))
			continue;
		if (split && i) {
			close_fragment(record, header, HEADER_CONTINUED);
			put_padding(record, 2 * (i % 3));
			header = open_fragment(record, mode);
		}
		record->words[header] |= cfg & groups[i].bits;
		groups[i].put(record, cfg);
	}
	close_fragment(record, header, 0);
}

/* How many bytes of whole fragments fit into @room. */
static u64 fitting_bytes(const struct record *record, u64 room)
{
	u64 size = 0;

	while (size < record_bytes(record) && size + (u16)record->words[size / 8] <= room)
		size += (u16)record->words[size / 8];
	return size;
}

static void append(struct record *record)
{
	struct pmu *pmu = record->pmu;
	u64 *index = &pmu->reg.pebs_index, offset = *index & INDEX_OFFSET, size = 0;
	u64 base = pmu->reg.pebs_base & ~0xfffULL, end = 4096ULL << (pmu->reg.pebs_base & 0xf);

	if (!base || offset > end) {
		pmu_flag(pmu, "a record is due at offset %#llx of PEBS_BASE %#llx", offset,
			 pmu->reg.pebs_base);
		return;
	}
	if (!(*index & INDEX_FULL) && !knob(MODEL_FULL))
		size = fitting_bytes(record, end - offset);
	if (size == record_bytes(record)) {
		record_finish(record);
	} else {
		pmu->counts[MODEL_DROPPED]++;
		*index |= INDEX_FULL;
	}
	if (!size)
		return;
	if (address_space_write(&address_space_memory, base + offset, MEMTXATTRS_UNSPECIFIED,
				record->words, size))
		pmu_flag(pmu, "there is no memory at PEBS_BASE %#llx", base);
	*index += size;
	if (*index & INDEX_INTERRUPT && offset + size >= extract64(*index, 36, 23) * 16)
		pmi_raise(pmu, STATUS_ARCH_PEBS, record->counters);
}

/* Each counter has its own layout, and so its own record. */
void arch_record(struct pmu *pmu, u64 counters, const struct access *access)
{
	while (counters) {
		int counter = pop_counter(&counters);
		u64 cfg = pmu->reg.cfg_c[counter];
		struct record record;

		record_begin(&record, pmu, BIT_ULL(counter), access);
		build(&record, cfg);
		append(&record);
		/* Linux's frequency mode needs a reload of 0 to leave the counter at 0. */
		pmu->value[counter] = (u32)cfg ? (cfg | ~0ULL << 32) & COUNTER_MASK : 0;
	}
}
