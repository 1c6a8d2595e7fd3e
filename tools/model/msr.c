// SPDX-License-Identifier: GPL-2.0
/* The register file: which MSRs exist, which of their bits, and what an access sets off. */
#include "qemu/osdep.h"
#include "model.h"
#include "tcg/helper-tcg.h"

enum {
	PMC0 = 0xc1,
	SELECT0 = 0x186,
	MISC_ENABLE = 0x1a0,
	LBR_SELECT = 0x1c8,
	LBR_TOS = 0x1c9,
	DEBUGCTL = 0x1d9,
	FIXED0 = 0x309,
	METRICS = 0x329,
	CAPABILITIES = 0x345,
	FIXED_CTRL = 0x38d,
	GLOBAL_STATUS = 0x38e,
	GLOBAL_CTRL = 0x38f,
	STATUS_CLEAR = 0x390,
	STATUS_SET = 0x391,
	PEBS_ENABLE = 0x3f1,
	PEBS_DATA_CFG = 0x3f2,
	PEBS_BASE = 0x3f4,
	PEBS_INDEX = 0x3f5,
	FULL_PMC0 = 0x4c1,
	DS_AREA = 0x600,
	LBR_FROM0 = 0x680,
	LBR_TO0 = 0x6c0,
	LBR_INFO0 = 0xdc0,
	ARCH_LBR_INFO0 = 0x1200,
	ARCH_LBR_CTL = 0x14ce,
	ARCH_LBR_DEPTH = 0x14cf,
	ARCH_LBR_FROM0 = 0x1500,
	ARCH_LBR_TO0 = 0x1600,
	ALIAS0 = 0x1900,	/* four to a counter: count, select, CFG_B, CFG_C */
};

static const u32 extra_msrs[NR_EXTRAS] = {
	[EXTRA_LOAD_LATENCY] = 0x3f6,
	[EXTRA_FRONT_END] = 0x3f7,
	[EXTRA_OFFCORE_0] = 0x1a6, 0x1a7,
	[EXTRA_SNOOP_0] = 0x1328, 0x1329,
	[EXTRA_OMR_0] = 0x3e0, 0x3e1, 0x3e2, 0x3e3,
};

#define READ_ONLY	0

struct reg {
	bool ours;
	u64 *storage;		/* NULL if this CPU lacks it */
	u64 writable;
};

static struct reg reg_if(bool present, u64 *storage, u64 writable)
{
	return (struct reg){ true, present ? storage : NULL, writable };
}

static bool has_counter(const struct pmu *pmu, u32 counter)
{
	return pmu->has.counters >> counter & 1;
}

static struct reg count_reg(struct pmu *pmu, u32 counter, u64 writable)
{
	return reg_if(has_counter(pmu, counter), pmu->value + counter % NR_COUNTERS, writable);
}

static struct reg select_reg(struct pmu *pmu, u32 counter)
{
	const struct features *has = &pmu->has;

	return reg_if(counter < MAX_GP && has_counter(pmu, counter),
		      pmu->reg.select + counter % MAX_GP,
		      UINT32_MAX | (has->ds_pebs ? SELECT_ADAPTIVE : 0) |
		      (has->wide_select ? SELECT_EQUAL_UMASK2 : 0) |
		      (has->product->has_rdpmc_disable ? SELECT_NO_USER_RDPMC : 0));
}

static struct reg alias_reg(struct pmu *pmu, u32 counter, u32 which)
{
	if (pmu->has.product->version < 6 || !has_counter(pmu, counter))
		return reg_if(false, NULL, 0);
	if (which == 0)
		return count_reg(pmu, counter, COUNTER_MASK);
	if (which == 1)
		return select_reg(pmu, counter);
	/* CFG_B belongs to automatic counter reload, which the model does not offer. */
	return reg_if(which == 3 && pmu->has.arch_pebs, &pmu->reg.cfg_c[counter],
		      UINT32_MAX | pmu_cfg_c_features(pmu) | CFG_C_PEBS);
}

static u64 fixed_ctrl_bits(const struct features *has)
{
	u64 each = 0xf | (u64)has->ds_pebs << 32 | (u64)has->product->has_rdpmc_disable << 33;
	u64 bits = 0;

	for (u64 set = has->counters >> FIXED; set;)
		bits |= each << 4 * pop_counter(&set);
	return bits;
}

static u64 data_cfg_bits(const struct features *has)
{
	u64 bits = 0xff00000f;

	if (has->product->pebs_format >= 6)
		bits |= 0x30 | (u64)(u32)has->counters << 32 | has->counters >> FIXED << 48;
	return bits;
}

static struct reg global_reg(struct pmu *pmu, u32 msr)
{
	const struct features *has = &pmu->has;
	bool on = has->product->version, metrics = on && !has->core->atom;
	u64 enables = has->counters | (metrics ? STATUS_METRICS : 0);
	u64 statuses = enables | STATUS_LBRS_FROZEN | STATUS_COUNTERS_FROZEN | 7ULL << 61 |
		       (has->arch_pebs ? STATUS_ARCH_PEBS : 0);

	switch (msr) {
	case DEBUGCTL:
		return reg_if(true, &pmu->reg.debugctl, 0xdfc7);
	case METRICS:
		return reg_if(metrics, &pmu->metrics, ~0ULL);
	case CAPABILITIES:
	case GLOBAL_STATUS:
		return reg_if(on, &pmu->status, READ_ONLY);
	case STATUS_CLEAR:
	case STATUS_SET:
		return reg_if(on, &pmu->status, statuses);
	case GLOBAL_CTRL:
		return reg_if(on, &pmu->global_ctrl, enables);
	case FIXED_CTRL:
		return reg_if(on, &pmu->reg.fixed_ctrl, fixed_ctrl_bits(has));
	case DS_AREA:
		return reg_if(has->product->pebs_format, &pmu->ds_area, ~0ULL);
	case PEBS_ENABLE:
		return reg_if(has->ds_pebs, &pmu->reg.pebs_enable, has->counters);
	case PEBS_DATA_CFG:
		return reg_if(has->ds_pebs, &pmu->reg.pebs_data_cfg, data_cfg_bits(has));
	case PEBS_BASE:
		return reg_if(has->arch_pebs, &pmu->reg.pebs_base,
			      (BIT_ULL(env_archcpu(pmu->env)->phys_bits) - 1) & ~0xff0ULL);
	case PEBS_INDEX:
		return reg_if(has->arch_pebs, &pmu->reg.pebs_index,
			      MAKE_64BIT_MASK(4, 23) | 3ULL << 31 | MAKE_64BIT_MASK(36, 23));
	}
	for (int i = 0; i < NR_EXTRAS; i++)
		if (msr == extra_msrs[i])
			return reg_if(on && has->core->extra_valid[i], &pmu->reg.extra[i],
				      has->core->extra_valid[i]);
	return (struct reg){};
}

static struct reg lbr_reg(struct pmu *pmu, u32 msr)
{
	bool legacy = pmu->has.product->lbr_format == LBR_FORMAT_LEGACY;
	bool arch = pmu->has.product->lbr_format == LBR_FORMAT_ARCH;
	u32 index = msr % LBR_ENTRIES;
	bool in_depth = arch && index < pmu->reg.lbr_depth;

	switch (msr) {
	case LBR_SELECT:
		return reg_if(legacy, &pmu->reg.lbr_select, 0x3ff);
	case LBR_TOS:
		return reg_if(legacy, &pmu->lbr.top, LBR_ENTRIES - 1);
	case ARCH_LBR_CTL:
		return reg_if(arch, &pmu->reg.lbr_ctl, 0x7f000f);
	case ARCH_LBR_DEPTH:
		return reg_if(arch, &pmu->reg.lbr_depth, 8 | 16 | 32);
	}
	switch (msr - index) {
	case LBR_FROM0:
		return reg_if(legacy, &pmu->lbr.entry[index].from, ~0ULL);
	case LBR_TO0:
		return reg_if(legacy, &pmu->lbr.entry[index].to, ~0ULL);
	case LBR_INFO0:
		return reg_if(legacy, &pmu->lbr.entry[index].info, 7ULL << 61 | 0xffff);
	case ARCH_LBR_FROM0:
		return reg_if(in_depth, &lbr_by_age(pmu, index)->from, ~0ULL);
	case ARCH_LBR_TO0:
		return reg_if(in_depth, &lbr_by_age(pmu, index)->to, ~0ULL);
	case ARCH_LBR_INFO0:
		return reg_if(in_depth, &lbr_by_age(pmu, index)->info, 0xffULL << 56 | 0xffff);
	}
	return (struct reg){};
}

static struct reg find_reg(struct pmu *pmu, u32 msr)
{
	struct reg reg;

	switch (msr) {
	case PMC0 ... PMC0 + MAX_GP - 1:
		return count_reg(pmu, msr - PMC0, ~0ULL);
	case FULL_PMC0 ... FULL_PMC0 + MAX_GP - 1:
		return count_reg(pmu, msr - FULL_PMC0, COUNTER_MASK);
	case FIXED0 ... FIXED0 + MAX_FIXED - 1:
		return count_reg(pmu, FIXED + msr - FIXED0, COUNTER_MASK);
	case SELECT0 ... SELECT0 + MAX_GP - 1:
		return select_reg(pmu, msr - SELECT0);
	case ALIAS0 ... ALIAS0 + 4 * 64 - 1:
		return alias_reg(pmu, (msr - ALIAS0) / 4, msr % 4);
	}
	reg = global_reg(pmu, msr);
	return reg.ours ? reg : lbr_reg(pmu, msr);
}

static u64 capabilities(const struct features *has)
{
	const struct product *product = has->product;
	/* Hybrids keep quiet about metrics, or an older Linux would enable them on E-cores. */
	bool metrics = !has->core->atom && !has->hybrid;

	return product->lbr_format | (product->pebs_format ? 3 << 6 : 0) |
	       product->pebs_format << 8 | BIT(12) | BIT(13) | has->ds_pebs << 14 |
	       metrics << 15 | has->retire_latency << 17;
}

/* Performance monitoring, never BTS, and perhaps no PEBS of the DS kind. */
static u64 misc_enable(const struct pmu *pmu)
{
	return (pmu->env->msr_ia32_misc_enable & ~(BIT(7) | BIT(12))) |
	       !!pmu->has.product->version << 7 | BIT(11) | !pmu->has.ds_pebs << 12;
}

bool pmu_read_register(struct pmu *pmu, u32 msr, u64 *value)
{
	struct reg reg = find_reg(pmu, msr);

	if (!reg.storage)
		return false;
	clock_catch_up(pmu);
	if (msr == CAPABILITIES)
		*value = capabilities(&pmu->has);
	else if (msr == STATUS_CLEAR || msr == STATUS_SET)
		*value = 0;
	else
		*value = *reg.storage;
	return true;
}

/* A driver that has read an extra register may skip writing the same value. */
static void note_extra_known(struct pmu *pmu, u32 msr)
{
	for (int i = 0; i < NR_EXTRAS; i++)
		pmu->extras_known |= (msr == extra_msrs[i]) << i;
}

static bool may_write(struct reg reg, u32 msr, u64 value)
{
	if (!reg.storage || reg.writable == READ_ONLY || value & ~reg.writable)
		return false;
	if (msr == DS_AREA)
		return value == (u64)sextract64(value, 0, 48);
	return msr != ARCH_LBR_DEPTH || is_power_of_2(value);
}

bool pmu_write_register(struct pmu *pmu, u32 msr, u64 value)
{
	struct reg reg = find_reg(pmu, msr);

	if (!may_write(reg, msr, value))
		return false;
	clock_catch_up(pmu);
	if (msr >= PMC0 && msr < PMC0 + MAX_GP)
		value = sextract64(value, 0, 32) & COUNTER_MASK;
	else if (msr == STATUS_CLEAR)
		value = pmu->status & ~value;
	else if (msr == STATUS_SET)
		value |= pmu->status;
	else if (msr == ARCH_LBR_DEPTH)
		memset(pmu->lbr.entry, 0, sizeof(pmu->lbr.entry));
	else if (msr == PEBS_DATA_CFG && value != *reg.storage && ds_has_records(pmu))
		pmu_flag(pmu, "PEBS_DATA_CFG changed over records that were not drained");
	note_extra_known(pmu, msr);
	*reg.storage = value;
	pmu_replan(pmu);
	return true;
}

static void fault(struct pmu *pmu, uintptr_t return_address)
{
	pmu->counts[MODEL_FAULTS]++;
	raise_exception_err_ra(pmu->env, EXCP0D_GPF, 0, return_address);
}

static bool answer(CPUX86State *env, u64 value)
{
	env->regs[R_EAX] = (u32)value;
	env->regs[R_EDX] = value >> 32;
	return true;
}

bool pmu_rdmsr(CPUX86State *env, uintptr_t return_address)
{
	struct pmu *pmu = env->pmu.model;
	u32 msr = env->regs[R_ECX];
	u64 value = 0;

	if (pmu && msr == MISC_ENABLE)
		return answer(env, misc_enable(pmu));
	if (!pmu || !find_reg(pmu, msr).ours)
		return false;
	pmu->counts[MODEL_RDMSR]++;
	if (!pmu_read_register(pmu, msr, &value))
		fault(pmu, return_address);
	note_extra_known(pmu, msr);
	if (msr == PEBS_INDEX)
		pmi_drain_starts(pmu);
	return answer(env, value);
}

bool pmu_wrmsr(CPUX86State *env, u64 value, uintptr_t return_address)
{
	struct pmu *pmu = env->pmu.model;
	u32 msr = env->regs[R_ECX];

	if (!pmu || !find_reg(pmu, msr).ours)
		return false;
	pmu->counts[MODEL_WRMSR]++;
	if (!pmu_write_register(pmu, msr, value))
		fault(pmu, return_address);
	if (msr == GLOBAL_CTRL && !value)
		pmi_drain_starts(pmu);
	return true;
}

bool pmu_rdpmc(CPUX86State *env, uintptr_t return_address)
{
	struct pmu *pmu = env->pmu.model;
	u32 index = env->regs[R_ECX], number = index & ~BIT(30);
	u32 counter = (index & BIT(30) ? FIXED : 0) + number;

	if (!pmu)
		return false;
	pmu->counts[MODEL_RDPMC]++;
	if (index == BIT(29) && find_reg(pmu, METRICS).storage)
		return answer(env, pmu->metrics);
	if (number >= FIXED || !has_counter(pmu, counter))
		fault(pmu, return_address);
	if (in_user_mode(pmu) && pmu_select(pmu, counter) & SELECT_NO_USER_RDPMC)
		return answer(env, 0);
	clock_catch_up(pmu);
	return answer(env, pmu->value[counter]);
}
