// SPDX-License-Identifier: GPL-2.0
/* Adaptive PEBS in the DS area, formats 4 to 6. Every address here is linear. */
#include "qemu/osdep.h"
#include "record.h"

#define DS_BUFFER		0x20
#define DS_GP_RELOAD		0x40
#define DS_FIXED_RELOAD_4	0x80
#define DS_FIXED_RELOAD_5	0x140

#define CFG_MEMORY		BIT(0)
#define CFG_GPRS		BIT(1)
#define CFG_XMMS		BIT(2)
#define CFG_LBRS		BIT(3)
#define CFG_COUNTERS		BIT(4)
#define CFG_METRICS		BIT(5)

struct buffer {
	u64 base, index, end, threshold;
};

/* Through the page tables of the moment, which under isolation are the user's. */
static bool transfer(struct pmu *pmu, u64 address, void *data, size_t size, bool write)
{
	return !cpu_memory_rw_debug(env_cpu(pmu->env), address, data, size, write);
}

static bool transfer_or_flag(struct pmu *pmu, u64 address, void *data, size_t size, bool write)
{
	if (transfer(pmu, address, data, size, write))
		return true;
	pmu_flag(pmu, "a PEBS %s at %#llx faulted, with DS_AREA at %#llx",
		 write ? "write" : "read", address, pmu->ds_area);
	return false;
}

bool ds_has_records(struct pmu *pmu)
{
	struct buffer buffer;

	return pmu->has.ds_pebs && pmu->ds_area &&
	       transfer(pmu, pmu->ds_area + DS_BUFFER, &buffer, sizeof(buffer), false) &&
	       buffer.index != buffer.base;
}

static u64 configuration(const struct pmu *pmu, u64 counters)
{
	while (counters)
		if (pmu_select(pmu, pop_counter(&counters)) & SELECT_ADAPTIVE)
			return pmu->reg.pebs_data_cfg;
	return 0;
}

static void build(struct record *record)
{
	u64 cfg = configuration(record->pmu, record->counters);
	u16 retire_latency;

	put(record, 0);
	put_origin(record);
	if (cfg & CFG_MEMORY) {
		put_data_address(record);
		put_data_source(record);
	}
	if (cfg & CFG_GPRS)
		put_gprs(record);
	if (cfg & CFG_XMMS)
		put_xmms(record);
	if (cfg & CFG_LBRS)
		put_lbrs(record, extract64(cfg, 24, 8) + 1);
	if (cfg & (CFG_COUNTERS | CFG_METRICS))
		put_counters(record, extract64(cfg, 32, 16) | extract64(cfg, 48, 8) << FIXED,
			     cfg & CFG_METRICS);
	record_retire_latency(record, &retire_latency);
	if (!record->pmu->has.retire_latency)
		retire_latency = (u16)MODEL_POISON;
	record->size_shift = 48;
	record->words[0] = (u32)cfg | (u64)retire_latency << 32 | record_bytes(record) << 48;
}

static void append(struct record *record, struct buffer *buffer)
{
	struct pmu *pmu = record->pmu;
	u64 size = record_bytes(record);

	if (buffer->index < buffer->base || buffer->index > buffer->end) {
		pmu_flag(pmu, "the PEBS index %#llx lies outside its buffer", buffer->index);
		return;
	}
	if (knob(MODEL_FULL) || size > buffer->end - buffer->index) {
		pmu->counts[MODEL_DROPPED]++;
		return;
	}
	record_finish(record);
	if (!transfer_or_flag(pmu, buffer->index, record->words, size, true))
		return;
	buffer->index += size;
	transfer(pmu, pmu->ds_area + DS_BUFFER + offsetof(struct buffer, index), &buffer->index,
		 sizeof(buffer->index), true);
	if (buffer->index >= buffer->threshold)
		pmi_raise(pmu, STATUS_DS_PEBS, record->counters);
}

static void reload(struct pmu *pmu, int counter)
{
	u64 fixed = pmu->has.product->pebs_format == 4 ? DS_FIXED_RELOAD_4 : DS_FIXED_RELOAD_5;
	u64 offset = counter < FIXED ? DS_GP_RELOAD + 8 * counter : fixed + 8 * (counter - FIXED);
	u64 value;

	if (transfer_or_flag(pmu, pmu->ds_area + offset, &value, sizeof(value), false))
		pmu->value[counter] = value & COUNTER_MASK;
}

/* Counters that overflow on the same event share one record. */
void ds_record(struct pmu *pmu, u64 counters, const struct access *access)
{
	struct record record;
	struct buffer buffer;

	if (!transfer_or_flag(pmu, pmu->ds_area + DS_BUFFER, &buffer, sizeof(buffer), false))
		return;
	record_begin(&record, pmu, counters, access);
	build(&record);
	append(&record, &buffer);
	while (counters)
		reload(pmu, pop_counter(&counters));
}
