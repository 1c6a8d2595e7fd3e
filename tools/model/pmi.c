// SPDX-License-Identifier: GPL-2.0
/* The way of a PMI through LVTPC, and all that the knobs can do to it on that way. */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "model.h"
#include "hw/i386/apic_internal.h"

static u32 *lvtpc(const struct pmu *pmu)
{
	return &APIC_COMMON(env_archcpu(pmu->env)->apic_state)->lvt[APIC_LVT_PERFORM];
}

static bool masked(const struct pmu *pmu)
{
	return *lvtpc(pmu) & APIC_LVT_MASKED;
}

void pmu_lvtpc_written(X86CPU *cpu)
{
	if (cpu->env.pmu.model)
		cpu->env.pmu.model->counts[MODEL_LVTPC_WRITES]++;
}

static void send_nmi(struct pmu *pmu)
{
	CPUState *cpu = env_cpu(pmu->env);
	bool could_do_io = cpu->neg.can_do_io;

	BQL_LOCK_GUARD();
	/* -icount allows this in mid-block only because the block is then left. */
	cpu->neg.can_do_io = true;
	cpu_interrupt(cpu, CPU_INTERRUPT_NMI);
	cpu->neg.can_do_io = could_do_io;
	pmu->leave_block = true;
}

static bool send_pmi(struct pmu *pmu)
{
	if (masked(pmu))
		return false;
	if ((*lvtpc(pmu) >> 8 & 7) != APIC_DM_NMI)
		pmu_flag(pmu, "LVTPC is %#x, which does not deliver an NMI", *lvtpc(pmu));
	*lvtpc(pmu) |= APIC_LVT_MASKED;
	pmu->counts[MODEL_PMIS]++;
	send_nmi(pmu);
	return true;
}

static void deliver(struct pmu *pmu)
{
	pmu->pmi.state = send_pmi(pmu) ? PMI_IDLE : PMI_MASKED;
}

static void freeze(struct pmu *pmu)
{
	if (pmu->reg.debugctl & DEBUGCTL_FREEZE_LBRS)
		pmu->status |= STATUS_LBRS_FROZEN;
	if (pmu->reg.debugctl & DEBUGCTL_FREEZE_COUNTERS) {
		pmu->status |= STATUS_COUNTERS_FROZEN;
		pmu_replan(pmu);
	}
}

static void start(struct pmu *pmu)
{
	pmu->pmi.skid = knob(MODEL_SKID);
	if (masked(pmu))
		pmu->pmi.state = PMI_MASKED;
	else if (knob_count_down(MODEL_HOLD_PMIS))
		pmu->pmi.state = PMI_HELD;
	else if (pmu->pmi.skid)
		pmu->pmi.state = PMI_SKIDDING;
	else
		deliver(pmu);
}

/* Sets bits of GLOBAL_STATUS on behalf of @counters, and asks for a PMI. */
void pmi_raise(struct pmu *pmu, u64 status, u64 counters)
{
	struct pmi *pmi = &pmu->pmi;
	bool news = status & ~pmu->status;

	pmu->status |= status;
	/* The running handler has yet to clear these bits, so it will see to them. */
	if (!news && in_nmi(pmu))
		return;
	if (pmi->state == PMI_IDLE && knob_count_down(MODEL_LOSE_PMIS)) {
		pmu->counts[MODEL_LOST_PMIS]++;
		return;
	}
	if (pmi->state != PMI_IDLE) {
		pmi->status |= status;
		pmi->counters |= counters;
	} else {
		pmi->status = status;
		pmi->counters = counters;
		start(pmu);
	}
	freeze(pmu);
	pmu_choose_stepping(pmu);
}

void pmi_release_held(struct pmu *pmu)
{
	if (pmu->pmi.state == PMI_HELD && pmu->pmi.counters & ~pmu->plan.running)
		deliver(pmu);
}

void pmi_inject_spurious(struct pmu *pmu, u64 delay)
{
	pmu->pmi.spurious_in = delay;
	if (!delay)
		send_pmi(pmu);
	pmu_choose_stepping(pmu);
}

void pmi_inject_nmi(struct pmu *pmu, u64 delay)
{
	pmu->pmi.nmi_in = delay;
	if (!delay) {
		pmu->counts[MODEL_NMIS]++;
		send_nmi(pmu);
	}
	pmu_choose_stepping(pmu);
}

void pmi_drain_starts(struct pmu *pmu)
{
	if ((!knob(MODEL_DRAIN_PMI) && !knob(MODEL_DRAIN_NMI)) || in_nmi(pmu))
		return;
	if (!arch_has_records(pmu) && !ds_has_records(pmu))
		return;
	pmu->pmi.threshold_in = knob_take(MODEL_DRAIN_PMI) ?: pmu->pmi.threshold_in;
	pmu->pmi.nmi_in = knob_take(MODEL_DRAIN_NMI) ?: pmu->pmi.nmi_in;
	pmu_choose_stepping(pmu);
}

static bool runs_out(u64 *left, u64 instructions)
{
	if (!*left)
		return false;
	*left -= MIN(*left, instructions);
	return !*left;
}

/*
 * Silicon takes long enough to overflow that it does not do so in the few
 * instructions between a handler's restart of the counters and its unmasking.
 * The model can, so it keeps that PMI until the handler has returned, and drops
 * it if the handler cleared its cause.
 */
static void retry_masked(struct pmu *pmu)
{
	if (!(pmu->status & pmu->pmi.status))
		pmu->pmi.state = PMI_IDLE;
	else if (!in_nmi(pmu))
		deliver(pmu);
}

void pmi_advance(struct pmu *pmu, u64 instructions)
{
	struct pmi *pmi = &pmu->pmi;

	if (pmi->state == PMI_MASKED)
		retry_masked(pmu);
	else if (pmi->state == PMI_SKIDDING && runs_out(&pmi->skid, instructions))
		deliver(pmu);
	if (runs_out(&pmi->spurious_in, instructions))
		pmi_inject_spurious(pmu, 0);
	if (runs_out(&pmi->threshold_in, instructions))
		pmi_raise(pmu, pmu->has.arch_pebs ? STATUS_ARCH_PEBS : STATUS_DS_PEBS,
			  pmu->has.counters);
	if (runs_out(&pmi->nmi_in, instructions))
		pmi_inject_nmi(pmu, 0);
	if (!pmi_waiting(pmi))
		pmu_choose_stepping(pmu);
}
