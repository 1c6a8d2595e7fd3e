// SPDX-License-Identifier: GPL-2.0
/*
 * Where an access is served, and how slowly. Each CPU has three direct-mapped
 * levels and an STLB; a shared last level knows who holds each line. vCPUs use
 * that one without a lock: a race can only misjudge an access.
 */
#include "qemu/osdep.h"
#include "model.h"
#include "exec/cpu_ldst.h"

#define LINE_SHIFT		6
#define L0_LINES		64
#define L1_LINES		512
#define L2_LINES		16384
#define L3_LINES		131072
#define STLB_ENTRIES		2048
#define STLB_MISS_CYCLES	9
#define TIER_CYCLES		600
#define CONTENTION_NS		250000000

struct private_caches {
	u64 l0[L0_LINES], l1[L1_LINES], l2[L2_LINES], stlb[STLB_ENTRIES];
	u32 contended_loads;
};

static struct shared_line {
	u64 tag;
	u64 holders;
	u64 moved_ns;		/* when one CPU last took it modified from another */
	u32 moves;		/* how often in a row that came soon after the time before */
	bool modified;
} l3[L3_LINES];

static const u16 level_cycles[NR_LEVELS] = { 4, 5, 16, 70, 120, 250 };

void caches_init(struct pmu *pmu)
{
	pmu->caches = g_new0(struct private_caches, 1);
}

static bool hit_or_fill(u64 *tags, size_t size, u64 tag)
{
	bool hit = tags[tag % size] == tag;

	tags[tag % size] = tag;
	return hit;
}

static enum level private_level(struct private_caches *caches, u64 tag)
{
	bool l0 = hit_or_fill(caches->l0, L0_LINES, tag);
	bool l1 = hit_or_fill(caches->l1, L1_LINES, tag);
	bool l2 = hit_or_fill(caches->l2, L2_LINES, tag);

	return l0 ? LEVEL_L0 : l1 ? LEVEL_L1 : l2 ? LEVEL_L2 : LEVEL_L3;
}

static void note_move(struct pmu *pmu, struct shared_line *line)
{
	u64 now = clock_now(pmu);

	line->moves = now - line->moved_ns < CONTENTION_NS ? line->moves + 1 : 1;
	line->moved_ns = now;
}

/*
 * vCPUs may take turns for milliseconds where cores would run at once. So a line
 * that keeps changing hands is taken to be lost again before every third load.
 */
static bool lost_meanwhile(struct pmu *pmu, struct shared_line *line)
{
	if (line->moves < 3 || ++pmu->caches->contended_loads % 3)
		return false;
	if (clock_now(pmu) - line->moved_ns >= CONTENTION_NS)
		line->moves = 0;
	return line->moves;
}

static enum level look_up(struct pmu *pmu, u64 tag, bool store)
{
	struct shared_line *line = &l3[tag % L3_LINES];
	enum level level = private_level(pmu->caches, tag);
	u64 self = BIT_ULL(pmu->index % 64);

	if (line->tag != tag) {
		*line = (struct shared_line){ .tag = tag };
		level = LEVEL_RAM;
	} else if (!(line->holders & self)) {
		level = line->modified ? LEVEL_HITM : LEVEL_L3;
		if (line->modified)
			note_move(pmu, line);
		line->modified = false;
	} else if (!store && lost_meanwhile(pmu, line)) {
		level = LEVEL_HITM;
	}
	line->holders = store ? self : line->holders | self;
	line->modified |= store;
	return level;
}

/* The host's address stands in for the physical one. Devices have none. */
static u64 line_tag(struct pmu *pmu, u64 address)
{
	void *host = tlb_vaddr_to_host(pmu->env, address, MMU_DATA_LOAD,
				       pmu->insn.user ? MMU_USER64_IDX : MMU_KNOSMAP64_IDX);

	return (host ? (uintptr_t)host : address) >> LINE_SHIFT;
}

static void simulate(struct pmu *pmu, int kind, struct access *access)
{
	const struct source_format *format = pmu->has.core->source;
	u64 address = access->address, cycles, region = 0;
	enum level level = look_up(pmu, line_tag(pmu, address), kind & PMU_STORE);
	bool stlb_miss = !hit_or_fill(pmu->caches->stlb, STLB_ENTRIES, address >> 12);

	cycles = level_cycles[level];
	if (level == LEVEL_RAM && address >= knob(MODEL_TIER_START) &&
	    address < knob(MODEL_TIER_END)) {
		level = knob(MODEL_TIER_REMOTE) ? LEVEL_REMOTE_RAM : LEVEL_RAM;
		cycles = knob(MODEL_TIER_LATENCY) ?: TIER_CYCLES;
		region = format->has_regions ? knob(MODEL_TIER_REGION) : 0;
	}
	/* Beyond the core, latencies spread by up to a quarter. */
	if (level >= LEVEL_L3)
		cycles += cycles * (address * 0x9e3779b97f4a7c15 >> 56) / 1024;
	access->source = (format->code[level] + region) | stlb_miss << format->stlb_miss_bit |
			 !!(kind & PMU_LOCKED) << format->lock_bit;
	access->l1_hit = level <= LEVEL_L1;
	access->latency = MIN(cycles, UINT16_MAX - STLB_MISS_CYCLES - 2);
	access->insn_latency = access->latency + 2 + (stlb_miss ? STLB_MISS_CYCLES : 0);
	access->retire_latency = access->latency / 2;
}

/* Fills in @access for a load or a store at its address. */
void cache_access(struct pmu *pmu, int kind, struct access *access)
{
	if (!knob(MODEL_SWEEP)) {
		simulate(pmu, kind, access);
		return;
	}
	access->source = model_sweep_word(access->address);
	access->latency = model_sweep_latency(access->address);
	access->insn_latency = model_sweep_insn_latency(access->address);
	access->retire_latency = model_sweep_retire_latency(access->address);
}
