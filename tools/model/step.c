// SPDX-License-Identifier: GPL-2.0
/*
 * Retires instructions. While anything needs it, translated code calls in before
 * each one. That retires the one before, whose results and successor are known by
 * then. An instruction that faults is forgotten, so counts are exact.
 */
#include "qemu/osdep.h"
#include "model.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "exec/tb-flush.h"

/* Without -icount the timer comes late, so short periods also look at the clock. */
#define STEPS_PER_POLL	64

void pmu_choose_stepping(struct pmu *pmu)
{
	u32 *tb_flags = pmu->env->pmu.tb_flags;
	u8 rings = pmu->plan.insn_rings;

	if (pmi_waiting(&pmu->pmi) || knob(MODEL_MEASURE) || knob(MODEL_PROFILE))
		rings = BOTH_RINGS;
	pmu->only_accesses = !rings;
	rings |= pmu->plan.access_rings;
	for (int user = 0; user < 2; user++) {
		u32 flags = rings & BIT(user) ? PMU_TB_STEP : 0;

		/* Or QEMU would chain this block to one of the other kind. */
		pmu->leave_block |= flags != tb_flags[user];
		tb_flags[user] = flags;
	}
	if (!tb_flags[pmu->insn.user])
		pmu->insn.in_flight = false;
}

static void count(struct pmu *pmu, u64 counters, const struct access *access)
{
	u64 wrapped = 0;

	while (counters) {
		int counter = pop_counter(&counters);

		pmu->value[counter] = (pmu->value[counter] + 1) & COUNTER_MASK;
		wrapped |= pmu->value[counter] ? 0 : BIT_ULL(counter);
	}
	if (wrapped)
		pmu_overflow(pmu, wrapped, access);
}

static void retire_access(struct pmu *pmu, u64 address, int kind)
{
	const u64 *counting = pmu->plan.counting[pmu->insn.user];
	struct access access = { .address = address };
	u64 counters;

	if (pmu->plan.uses_cache)
		cache_access(pmu, kind, &access);
	if (kind & PMU_STORE)
		counters = counting[EVENT_STORES] | counting[EVENT_SAMPLED_STORES];
	else if (access.latency > pmu->reg.extra[EXTRA_LOAD_LATENCY])
		counters = counting[EVENT_LOADS] | counting[EVENT_SLOW_LOADS];
	else
		counters = counting[EVENT_LOADS];
	count(pmu, counters, &access);
}

static void retire_accesses(struct pmu *pmu)
{
	const struct pmu_probe *probe = &pmu->env->pmu;
	const u64 *counting = pmu->plan.counting[pmu->insn.user];
	u64 start = knob(MODEL_RANGE_START), end = knob(MODEL_RANGE_END);

	if (!(counting[EVENT_LOADS] | counting[EVENT_SLOW_LOADS] |
	      counting[EVENT_STORES] | counting[EVENT_SAMPLED_STORES]))
		return;
	for (int i = 0; i < PMU_MAX_ACCESSES && probe->any_access >> 8 * i; i++) {
		u64 address = probe->address[i];

		if (end && (address < start || address >= end))
			continue;
		if (probe->kind[i] & PMU_LOAD)
			retire_access(pmu, address, probe->kind[i] & ~PMU_STORE);
		if (probe->kind[i] & PMU_STORE)
			retire_access(pmu, address, probe->kind[i] & ~PMU_LOAD);
	}
}

static void measure(struct pmu *pmu, bool finished)
{
	bool user = pmu->insn.user;

	if (knob(MODEL_MEASURE)) {
		pmu->counts[user ? MODEL_USER_INSNS : MODEL_KERNEL_INSNS] += finished;
		if (pmu->insn.info.kind == PMU_REP && pmu->env->pmu.any_access)
			pmu->counts[user ? MODEL_USER_REP_ROUNDS : MODEL_KERNEL_REP_ROUNDS]++;
	}
	if (knob(MODEL_PROFILE) && finished && !user)
		profile_add(pmu->insn.ip);
}

static void retire_due(struct pmu *pmu)
{
	const u64 *counting = pmu->plan.counting[pmu->insn.user];
	u64 due = pmu->due &
		  (counting[EVENT_CYCLES] | counting[EVENT_REF_CYCLES] | counting[EVENT_SLOTS]);

	if (!due)
		return;
	clock_catch_up(pmu);
	pmu->due &= ~due;
	count(pmu, due, NULL);
	clock_arm(pmu);
}

static void retire(struct pmu *pmu, u64 next_ip)
{
	const u64 *counting = pmu->plan.counting[pmu->insn.user];
	enum pmu_insn_kind kind = pmu->insn.info.kind;
	/* A REP comes by once for each round, and retires when it moves on. */
	bool finished = kind != PMU_REP || next_ip != pmu->insn.ip;

	pmu->insn.in_flight = false;
	pmu->next_ip = next_ip;
	pmu->lbr.age++;
	if (pmu->plan.lbr_on && kind <= PMU_INTERRUPT)
		lbr_branch(pmu);
	if (kind == PMU_INTERRUPT)
		return;
	if (pmi_waiting(&pmu->pmi))
		pmi_advance(pmu, 1);
	measure(pmu, finished);
	if (finished && counting[EVENT_INSTRUCTIONS])
		count(pmu, counting[EVENT_INSTRUCTIONS], NULL);
	if (kind <= PMU_FAR && counting[EVENT_BRANCHES])
		count(pmu, counting[EVENT_BRANCHES], NULL);
	if (pmu->env->pmu.any_access)
		retire_accesses(pmu);
	if (pmu->due)
		retire_due(pmu);
}

static void poll_clock(struct pmu *pmu, bool user)
{
	if (!pmu->plan.polls_clock)
		return;
	if (pmu->clock_user != user) {
		clock_catch_up(pmu);
		pmu->clock_user = user;
		clock_arm(pmu);
	} else if (++pmu->steps % STEPS_PER_POLL == 0) {
		clock_catch_up(pmu);
	}
}

static void settle(struct pmu *pmu, u64 next_ip)
{
	if (pmu->insn.in_flight)
		retire(pmu, next_ip);
	poll_clock(pmu, in_user_mode(pmu));
	pmu->env->pmu.any_access = 0;
}

static void settle_in_block(struct pmu *pmu, u64 ip, u32 info, void *block,
			    uintptr_t return_address)
{
	pmu->next_info.word = info;
	pmu->block = block;
	pmu->leave_block = false;
	settle(pmu, ip);
	pmu->block = NULL;
	if (!pmu->leave_block)
		return;
	/* Unwinding does not restore the lazy flags at the start of a REP. */
	if (pmu->next_info.cc_op != CC_OP_DYNAMIC)
		pmu->env->cc_op = pmu->next_info.cc_op;
	cpu_loop_exit_restore(env_cpu(pmu->env), return_address);
}

void helper_pmu_step(CPUX86State *env, target_ulong ip, u32 info, void *block)
{
	struct pmu *pmu = env->pmu.model;

	if (env->pmu.any_access || !pmu->only_accesses)
		settle_in_block(pmu, ip, info, block, GETPC());
	pmu->insn = (struct insn){ ip, { .word = info }, in_user_mode(pmu), true };
}

/* After a far branch, since the ring that it enters may not call in. */
void helper_pmu_far_branch(CPUX86State *env)
{
	settle(env->pmu.model, env->eip);
}

void pmu_abandon_insn(CPUX86State *env)
{
	if (env->pmu.model)
		env->pmu.model->insn.in_flight = false;
}

void pmu_halt(CPUX86State *env)
{
	struct pmu *pmu = env->pmu.model;

	if (!pmu)
		return;
	clock_catch_up(pmu);
	pmu->halted = true;
	/* What waits for more instructions would otherwise wait for the next interrupt. */
	if (pmi_waiting(&pmu->pmi))
		pmi_advance(pmu, UINT64_MAX);
}

/* Before the CPU takes an interrupt or an exception. */
void pmu_interrupt(CPUX86State *env, bool software, bool external, u64 next_ip)
{
	struct pmu *pmu = env->pmu.model;

	if (!pmu)
		return;
	if (pmu->halted) {
		clock_catch_up(pmu);
		pmu->halted = false;
		clock_arm(pmu);
	}
	/* An exception that points at the instruction in flight is its fault. */
	if (pmu->insn.in_flight && (software || external || env->eip != pmu->insn.ip))
		retire(pmu, software ? next_ip : env->eip);
	poll_clock(pmu, false);
	pmu->insn = (struct insn){ env->eip, { .kind = PMU_INTERRUPT }, false,
				   env->pmu.tb_flags[0] };
}

/*
 * QEMU drops a page's translations before a store to it lands, so another vCPU can
 * translate the old byte in between and keep it. Linux patches its code through an
 * INT3, and dies if that outlives the patching. Returns true to run the address again.
 */
bool pmu_forget_stale_int3(CPUX86State *env, u64 next_ip)
{
	u8 opcode;

	if (next_ip != env->eip + 1 || (env->hflags & HF_CPL_MASK) ||
	    cpu_memory_rw_debug(env_cpu(env), env->eip, &opcode, 1, false) || opcode == 0xcc)
		return false;
	pmu_abandon_insn(env);
	tb_flush(env_cpu(env));
	return true;
}
