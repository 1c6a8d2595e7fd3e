// SPDX-License-Identifier: GPL-2.0
/*
 * The TSC, and the counters that follow the virtual clock. These are brought up
 * to date on demand and overflow by a timer, so a watchdog alone costs nothing.
 */
#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "exec/translation-block.h"
#include "system/cpu-timers.h"
#include "model.h"

#define NS_PER_MS	1000000

static u64 ticks(u64 ns, u32 khz)
{
	return muldiv64(ns, khz, NS_PER_MS);
}

u64 pmu_tsc(void)
{
	return ticks(qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL), MODEL_TSC_KHZ);
}

u64 clock_now(struct pmu *pmu)
{
	CPUState *cpu = env_cpu(pmu->env);
	bool could_do_io = cpu->neg.can_do_io;
	u64 now;

	/* Under -icount, QEMU forbids this in mid-block: it has charged the whole block. */
	cpu->neg.can_do_io = true;
	now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	cpu->neg.can_do_io = could_do_io;
	if (pmu->block && icount_enabled())
		now -= icount_to_ns(pmu->block->icount - pmu->next_info.position);
	return now;
}

u64 clock_tsc(struct pmu *pmu)
{
	return ticks(clock_now(pmu), MODEL_TSC_KHZ);
}

static u32 rate_khz(const struct pmu *pmu, int counter)
{
	if (pmu->plan.event[counter] == EVENT_REF_CYCLES)
		return MODEL_TSC_KHZ;
	if (pmu->plan.event[counter] == EVENT_SLOTS)
		return MODEL_CYCLES_KHZ * pmu->has.core->slots;
	return MODEL_CYCLES_KHZ;
}

static u64 ticking_counters(const struct pmu *pmu)
{
	const u64 *counting = pmu->plan.counting[pmu->clock_user];

	if (pmu->halted)
		return 0;
	return counting[EVENT_CYCLES] | counting[EVENT_REF_CYCLES] | counting[EVENT_SLOTS];
}

void clock_catch_up(struct pmu *pmu)
{
	u64 then = pmu->clock_ns, wrapped = 0;

	if (!pmu->plan.timed)
		return;
	pmu->clock_ns = MAX(then, clock_now(pmu));
	for (u64 set = ticking_counters(pmu); set;) {
		int counter = pop_counter(&set);
		u32 khz = rate_khz(pmu, counter);
		u64 value = pmu->value[counter] + ticks(pmu->clock_ns, khz) - ticks(then, khz);

		/* A record needs an instruction, so a precise counter waits at the brink. */
		if (value > COUNTER_MASK && pmu->plan.precise & BIT_ULL(counter)) {
			pmu->due |= BIT_ULL(counter);
			value = COUNTER_MASK;
		}
		wrapped |= value > COUNTER_MASK ? BIT_ULL(counter) : 0;
		pmu->value[counter] = value & COUNTER_MASK;
	}
	if (wrapped)
		pmu_overflow(pmu, wrapped, NULL);
}

/* The timer may fire early, after a halt or a reload. It is then set again. */
void clock_arm(struct pmu *pmu)
{
	u64 soonest = UINT64_MAX;

	for (u64 set = ticking_counters(pmu) & ~pmu->due; set;) {
		int counter = pop_counter(&set);
		u64 left = COUNTER_MASK + 1 - pmu->value[counter];

		soonest = MIN(soonest, muldiv64(left, NS_PER_MS, rate_khz(pmu, counter)) + 1);
	}
	if (soonest != UINT64_MAX)
		timer_mod_anticipate(pmu->timer, pmu->clock_ns + soonest);
}

static void expire_on_cpu(CPUState *cpu, run_on_cpu_data data)
{
	clock_catch_up(data.host_ptr);
	clock_arm(data.host_ptr);
}

static void expire(void *opaque)
{
	struct pmu *pmu = opaque;

	async_run_on_cpu(env_cpu(pmu->env), expire_on_cpu, RUN_ON_CPU_HOST_PTR(pmu));
}

void clock_init(struct pmu *pmu)
{
	pmu->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, expire, pmu);
}
