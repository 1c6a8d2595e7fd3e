// SPDX-License-Identifier: GPL-2.0
/* Serves the guest's requests, which control.h describes. */
#include "qemu/osdep.h"
#include "model.h"

u64 pmu_knobs[MODEL_NR_KNOBS];

/* A reset moves this zero point, so that it need not write another CPU's counts. */
static u64 counts_at_reset[MODEL_NR_COUNTS];

static const u64 knob_limits[MODEL_NR_KNOBS] = {
	[MODEL_DAMAGE] = MODEL_NR_DAMAGES - 1,
	[MODEL_TIER_REGION] = 7,
	[MODEL_TIER_LATENCY] = UINT16_MAX,
};

bool knob_count_down(enum model_knob which)
{
	for (u64 left; (left = knob(which));)
		if (qatomic_cmpxchg(&pmu_knobs[which], left, left - 1) == left)
			return true;
	return false;
}

u64 knob_take(enum model_knob which)
{
	return knob(which) ? qatomic_xchg(&pmu_knobs[which], 0) : 0;
}

static struct pmu *pmu_of(CPUState *cpu)
{
	return cpu_env(cpu)->pmu.model;
}

static void choose_stepping_on_cpu(CPUState *cpu, run_on_cpu_data unused)
{
	pmu_choose_stepping(pmu_of(cpu));
}

static bool set_knob(struct pmu *pmu, u32 which, u64 value)
{
	CPUState *cpu;

	if (which >= MODEL_NR_KNOBS || (knob_limits[which] && value > knob_limits[which]))
		return false;
	qatomic_set(&pmu_knobs[which], value);
	if (which != MODEL_MEASURE && which != MODEL_PROFILE)
		return true;
	pmu_choose_stepping(pmu);
	CPU_FOREACH(cpu)
		if (pmu_of(cpu) != pmu)
			async_run_on_cpu(cpu, choose_stepping_on_cpu, RUN_ON_CPU_NULL);
	return true;
}

static u64 total(enum model_count which)
{
	CPUState *cpu;
	u64 sum = 0;

	CPU_FOREACH(cpu)
		sum += qatomic_read(&pmu_of(cpu)->counts[which]);
	return sum;
}

static void reset_counts(void)
{
	for (int i = 0; i < MODEL_NR_COUNTS; i++)
		counts_at_reset[i] = total(i);
	profile_clear();
}

static u64 checksum(void)
{
	u64 hash = 0;
	CPUState *cpu;

	CPU_FOREACH(cpu) {
		const struct pmu *pmu = pmu_of(cpu);
		const u8 *bytes = (const u8 *)&pmu->reg;

		hash += !!pmu->ds_area;
		for (size_t i = 0; i < sizeof(pmu->reg); i++)
			hash = (hash ^ bytes[i]) * 0x100000001b3;
	}
	return hash;
}

static u64 armed_cpus(void)
{
	CPUState *cpu;
	u64 armed = 0;

	CPU_FOREACH(cpu)
		armed += !!pmu_of(cpu)->plan.armed;
	return armed;
}

static bool serve(struct pmu *pmu, enum model_op op, u32 index, u64 *value)
{
	switch (op) {
	case MODEL_OP_SET:
		return set_knob(pmu, index, *value);
	case MODEL_OP_GET:
		*value = index < MODEL_NR_KNOBS ? knob(index) : 0;
		return index < MODEL_NR_KNOBS;
	case MODEL_OP_COUNT:
		*value = index < MODEL_NR_COUNTS ? total(index) - counts_at_reset[index] : 0;
		return index < MODEL_NR_COUNTS;
	case MODEL_OP_RESET:
		reset_counts();
		return true;
	case MODEL_OP_PMI:
		pmi_inject_spurious(pmu, *value);
		return true;
	case MODEL_OP_NMI:
		pmi_inject_nmi(pmu, *value);
		return true;
	case MODEL_OP_GUEST_MODE:
		pmu->guest_mode = *value;
		return true;
	case MODEL_OP_PEEK:
		return pmu_read_register(pmu, index, value);
	case MODEL_OP_POKE:
		return pmu_write_register(pmu, index, *value);
	case MODEL_OP_CHECKSUM:
		*value = checksum();
		return true;
	case MODEL_OP_ARMED:
		*value = armed_cpus();
		return true;
	default:
		*value = profile_read(index, op == MODEL_OP_PROFILE_ADDRESS);
		return true;
	}
}

/* Returns false if this CPUID is not a request. */
bool pmu_control(CPUX86State *env)
{
	target_ulong *regs = env->regs;
	u64 value = (u32)regs[R_EBX] | regs[R_EDX] << 32;
	u32 op = regs[R_EAX] - MODEL_LEAF;

	if (!env->pmu.model || op >= MODEL_NR_OPS)
		return false;
	regs[R_EAX] = serve(env->pmu.model, op, regs[R_ECX], &value) ? MODEL_DONE : 0;
	regs[R_EBX] = (u32)value;
	regs[R_EDX] = value >> 32;
	return true;
}
