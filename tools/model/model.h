/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Shared by the model's files. A struct pmu is changed only by its own vCPU's
 * thread, or with all vCPUs stopped; the knobs and the last-level cache are shared.
 */
#ifndef PMU_MODEL_MODEL_H
#define PMU_MODEL_MODEL_H

#include "control.h"
#include "hooks.h"
#include "products.h"

/* Counters are numbered as in GLOBAL_STATUS. */
#define FIXED			32
#define MAX_GP			10
#define MAX_FIXED		7
#define NR_COUNTERS		(FIXED + MAX_FIXED)
#define COUNTER_WIDTH		48
#define COUNTER_MASK		(BIT_ULL(COUNTER_WIDTH) - 1)
#define LBR_ENTRIES		32

#define SELECT_USER		BIT_ULL(16)
#define SELECT_KERNEL		BIT_ULL(17)
#define SELECT_INTERRUPT	BIT_ULL(20)
#define SELECT_ANY_THREAD	BIT_ULL(21)
#define SELECT_ENABLE		BIT_ULL(22)
#define SELECT_ADAPTIVE		BIT_ULL(34)
#define SELECT_NO_USER_RDPMC	BIT_ULL(37)
#define SELECT_EQUAL_UMASK2	(BIT_ULL(36) | 0xffULL << 40)

#define STATUS_METRICS		BIT_ULL(48)
#define STATUS_ARCH_PEBS	BIT_ULL(54)
#define STATUS_LBRS_FROZEN	BIT_ULL(58)
#define STATUS_COUNTERS_FROZEN	BIT_ULL(59)
#define STATUS_DS_PEBS		BIT_ULL(62)

#define DEBUGCTL_LBR		BIT_ULL(0)
#define DEBUGCTL_FREEZE_LBRS	BIT_ULL(11)
#define DEBUGCTL_FREEZE_COUNTERS BIT_ULL(12)

#define CFG_C_IN_RECORDS	BIT_ULL(35)
#define CFG_C_GP_VALUES		BIT_ULL(36)
#define CFG_C_FIXED_VALUES	BIT_ULL(37)
#define CFG_C_METRICS		BIT_ULL(38)
#define CFG_C_LBR		(3ULL << 40)
#define CFG_C_XMM		BIT_ULL(49)
#define CFG_C_GPR		BIT_ULL(61)
#define CFG_C_AUX		BIT_ULL(62)
#define CFG_C_PEBS		BIT_ULL(63)

#define RING_KERNEL		BIT(0)
#define RING_USER		BIT(1)
#define BOTH_RINGS		(RING_KERNEL | RING_USER)

#define SUBLEAF_COUNTERS	BIT(1)
#define SUBLEAF_EVENTS		BIT(3)
#define SUBLEAVES_PEBS		(BIT(4) | BIT(5))

/* Removes the lowest counter from a set that is not empty. */
static inline int pop_counter(u64 *set)
{
	int counter = ctz64(*set);

	*set &= *set - 1;
	return counter;
}

enum event {
	EVENT_NOTHING,
	EVENT_INSTRUCTIONS,
	EVENT_BRANCHES,
	EVENT_LOADS,
	EVENT_STORES,
	EVENT_SLOW_LOADS,
	EVENT_SAMPLED_STORES,
	EVENT_LOAD_HELPER,
	EVENT_CYCLES,
	EVENT_REF_CYCLES,
	EVENT_SLOTS,
	NR_EVENTS
};

/* What one CPU has, after the product's row and the properties. */
struct features {
	const struct product *product;
	const struct core *core;
	u32 signature;
	u32 native_model;
	u32 subleaves;
	u64 counters, common_counters, pebs_counters;
	bool hybrid, ds_pebs, arch_pebs, retire_latency, wide_select;
};

/* The registers that a driver must leave as it found them. */
struct controls {
	u64 select[MAX_GP];
	u64 cfg_c[NR_COUNTERS];
	u64 extra[NR_EXTRAS];
	u64 fixed_ctrl, debugctl;
	u64 pebs_enable, pebs_data_cfg;
	u64 pebs_base, pebs_index;
	u64 lbr_ctl, lbr_select, lbr_depth;
};

/* The controls, digested. Sets hold running counters only, except for "armed". */
struct plan {
	u64 running, precise, interrupting, timed, armed;
	u64 counting[2][NR_EVENTS];	/* by ring: kernel, user */
	u64 select[NR_COUNTERS];
	u8 event[NR_COUNTERS];
	u8 insn_rings, access_rings;	/* where every instruction matters, or every access */
	bool polls_clock, uses_cache, lbr_on;
};

struct lbr_entry {
	u64 from, to, info;
};

struct lbr {
	struct lbr_entry entry[LBR_ENTRIES];
	u64 top;
	u64 age;		/* instructions since the newest entry */
	u64 predicted[256];
};

struct pmi {
	enum { PMI_IDLE, PMI_SKIDDING, PMI_HELD, PMI_MASKED } state;
	u64 status, counters;	/* its causes */
	u64 skid, spurious_in, threshold_in, nmi_in;	/* instructions to go */
};

struct insn {
	u64 ip;
	union pmu_insn_info info;
	bool user, in_flight;
};

struct access {
	u64 address;
	u64 source;
	u16 latency, insn_latency, retire_latency;
	bool l1_hit;
};

struct pmu {
	CPUX86State *env;
	int index;
	struct features has;
	QEMUTimer *timer;
	struct private_caches *caches;
	u64 counts[MODEL_NR_COUNTS];

	/* A reset clears the rest. */
	struct controls reg;
	u64 global_ctrl, status, ds_area, metrics;
	u64 value[NR_COUNTERS];
	u32 extras_known;
	struct plan plan;
	struct lbr lbr;
	struct pmi pmi;
	bool guest_mode, armed_at_boot;

	u64 clock_ns;		/* timed counters are up to date as of then */
	u64 due;		/* precise timed counters that overflow at the next instruction */
	u32 steps;
	bool clock_user, halted;

	struct insn insn;
	u64 next_ip;
	bool only_accesses;	/* other instructions need not retire */
	/* Only within the step helper: the instruction about to start, and its block. */
	union pmu_insn_info next_info;
	const TranslationBlock *block;
	bool leave_block;
};

static inline bool in_user_mode(const struct pmu *pmu)
{
	return pmu->env->hflags & HF_CPL_MASK;
}

static inline bool in_nmi(const struct pmu *pmu)
{
	return pmu->env->hflags2 & HF2_NMI_MASK;
}

/* model.c */
void pmu_flag(struct pmu *pmu, const char *format, ...) G_GNUC_PRINTF(2, 3);
void pmu_notice_boot(struct pmu *pmu);

/* control.c */
extern u64 pmu_knobs[MODEL_NR_KNOBS];

static inline u64 knob(enum model_knob which)
{
	return qatomic_read(&pmu_knobs[which]);
}

bool knob_count_down(enum model_knob which);
u64 knob_take(enum model_knob which);

/* profile.c */
void profile_add(u64 address);
void profile_clear(void);
u64 profile_read(u32 index, bool address);

/* cpuid.c */
u64 pmu_cfg_c_features(const struct pmu *pmu);

/* msr.c */
bool pmu_read_register(struct pmu *pmu, u32 msr, u64 *value);
bool pmu_write_register(struct pmu *pmu, u32 msr, u64 value);

/* counters.c */
u64 pmu_select(const struct pmu *pmu, int counter);
void pmu_replan(struct pmu *pmu);
void pmu_overflow(struct pmu *pmu, u64 counters, const struct access *access);

/* clock.c */
u64 clock_now(struct pmu *pmu);
u64 clock_tsc(struct pmu *pmu);
void clock_init(struct pmu *pmu);
void clock_catch_up(struct pmu *pmu);
void clock_arm(struct pmu *pmu);

/* step.c */
void pmu_choose_stepping(struct pmu *pmu);

/* pmi.c */
void pmi_raise(struct pmu *pmu, u64 status, u64 counters);
void pmi_inject_spurious(struct pmu *pmu, u64 delay);
void pmi_inject_nmi(struct pmu *pmu, u64 delay);
void pmi_advance(struct pmu *pmu, u64 instructions);
void pmi_release_held(struct pmu *pmu);
void pmi_drain_starts(struct pmu *pmu);

static inline bool pmi_waiting(const struct pmi *pmi)
{
	return pmi->state == PMI_SKIDDING || pmi->state == PMI_MASKED ||
	       pmi->spurious_in || pmi->threshold_in || pmi->nmi_in;
}

/* cache.c */
void caches_init(struct pmu *pmu);
void cache_access(struct pmu *pmu, int kind, struct access *access);

/* lbr.c */
u8 lbr_rings(const struct pmu *pmu);
struct lbr_entry *lbr_by_age(struct pmu *pmu, unsigned int age);
void lbr_branch(struct pmu *pmu);

/* ds.c and arch.c: each writes the records of some counters and reloads them. */
void ds_record(struct pmu *pmu, u64 counters, const struct access *access);
bool ds_has_records(struct pmu *pmu);
void arch_record(struct pmu *pmu, u64 counters, const struct access *access);
bool arch_has_records(const struct pmu *pmu);

#endif
