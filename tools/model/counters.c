// SPDX-License-Identifier: GPL-2.0
/* Works out from the registers what each counter counts, and whether it can. */
#include "qemu/osdep.h"
#include "model.h"

/* Edge, invert and the counter mask make another event of it, which counts nothing here. */
#define SELECT_MODIFIERS	(BIT_ULL(18) | BIT_ULL(23) | 0xffULL << 24 | SELECT_EQUAL_UMASK2)

/* The event select of a general counter, or what it would be for a fixed one. */
u64 pmu_select(const struct pmu *pmu, int counter)
{
	static const u16 fixed_events[MAX_FIXED] = { 0x00c0, 0x003c, 0x013c, 0x01a4 };
	u64 bits;

	if (counter < FIXED)
		return pmu->reg.select[counter];
	bits = pmu->reg.fixed_ctrl >> 4 * (counter - FIXED);
	return fixed_events[counter - FIXED] |
	       (bits & BIT(0) ? SELECT_KERNEL | SELECT_ENABLE : 0) |
	       (bits & BIT(1) ? SELECT_USER | SELECT_ENABLE : 0) |
	       (bits & BIT(3) ? SELECT_INTERRUPT : 0) |
	       (bits & BIT_ULL(32) ? SELECT_ADAPTIVE : 0) |
	       (bits & BIT_ULL(33) ? SELECT_NO_USER_RDPMC : 0);
}

/* "Fewer than 16 instructions retire": what Linux makes of precise cycles on an unknown CPU. */
static bool is_cycles_alias(u64 select)
{
	return (select & (SELECT_MODIFIERS | 0xffff)) == 0x108000c0;
}

static enum event decode_event(const struct core *core, u64 select)
{
	u16 event = select;

	if (is_cycles_alias(select))
		return EVENT_CYCLES;
	if (!event || select & SELECT_MODIFIERS)
		return EVENT_NOTHING;
	if (event == core->load_event)
		return EVENT_SLOW_LOADS;
	if (event == core->store_event)
		return EVENT_SAMPLED_STORES;
	switch (event) {
	case 0x00c0:
		return EVENT_INSTRUCTIONS;
	case 0x00c4:
		return EVENT_BRANCHES;
	case 0x81d0:
		return EVENT_LOADS;
	case 0x82d0:
		return EVENT_STORES;
	case 0x8203:
		return EVENT_LOAD_HELPER;
	case 0x003c:
		return EVENT_CYCLES;
	case 0x013c:
		return EVENT_REF_CYCLES;
	case 0x01a4:
		return core->slots ? EVENT_SLOTS : EVENT_NOTHING;
	}
	return EVENT_NOTHING;
}

static u32 allowed_counters(const struct pmu *pmu, u64 select, bool precise)
{
	u8 code = select, umask = select >> 8;

	/* Linux keeps its rules for precise events to those without modifiers. */
	precise &= !(select & (SELECT_MODIFIERS | SELECT_ANY_THREAD));
	/* Code 0 with umask n + 1 is only Linux's name for fixed counter n. */
	if (!code && umask && umask <= MAX_FIXED && !(select & SELECT_MODIFIERS) &&
	    pmu->has.counters & BIT_ULL(FIXED + umask - 1))
		return 0;
	for (const struct constraint *rule = pmu->has.core->constraints; rule->counters; rule++) {
		u16 key = rule->with_umask ? (u16)select : code;

		if (key >= rule->first && key <= MAX(rule->first, rule->last) &&
		    (precise || !rule->precise_only))
			return rule->counters;
	}
	return UINT32_MAX;
}

static void check_counter(struct pmu *pmu, int counter, u64 select, bool precise)
{
	u16 event = select;

	if (precise && !(pmu->has.pebs_counters & BIT_ULL(counter)))
		pmu_flag(pmu, "counter %d has no PEBS", counter);
	if (counter >= FIXED)
		return;
	if (!(allowed_counters(pmu, select, precise) & BIT(counter)))
		pmu_flag(pmu, "counter %d cannot count %sevent 0x%04x", counter,
			 precise ? "precise " : "", event);
	for (const struct extra_use *use = pmu->has.core->extra_uses; use->event; use++)
		if (use->event == event && !(pmu->extras_known & BIT(use->reg)))
			pmu_flag(pmu, "event 0x%04x runs with an extra register never read or set",
				 event);
}

static void plan_counter(struct plan *plan, int counter, u64 select, enum event event)
{
	u64 bit = BIT_ULL(counter);
	bool precise = plan->armed & bit;
	u8 rings = (select & SELECT_KERNEL ? RING_KERNEL : 0) |
		   (select & SELECT_USER ? RING_USER : 0);

	plan->running |= bit;
	plan->precise |= precise ? bit : 0;
	plan->interrupting |= select & SELECT_INTERRUPT ? bit : 0;
	plan->counting[0][event] |= select & SELECT_KERNEL ? bit : 0;
	plan->counting[1][event] |= select & SELECT_USER ? bit : 0;
	plan->event[counter] = event;
	plan->select[counter] = select;
	switch (event) {
	case EVENT_INSTRUCTIONS ... EVENT_BRANCHES:
		plan->insn_rings |= rings;
		break;
	case EVENT_LOADS ... EVENT_SAMPLED_STORES:
		plan->access_rings |= rings;
		plan->uses_cache |= precise || event == EVENT_SLOW_LOADS;
		break;
	case EVENT_CYCLES ... EVENT_SLOTS:
		plan->timed |= bit;
		if (precise || rings != BOTH_RINGS) {
			plan->insn_rings |= rings;
			plan->polls_clock = true;
		}
		break;
	default:
		break;
	}
}

static void check_changes(struct pmu *pmu, const struct plan *old, const struct plan *new)
{
	u64 switched = (old->precise ^ new->precise) & old->running & new->running;

	if (switched)
		pmu_flag(pmu, "PEBS was armed or disarmed on running counters %#llx", switched);
	for (u64 set = new->running; set;) {
		int counter = pop_counter(&set);

		if (new->select[counter] != old->select[counter])
			check_counter(pmu, counter, new->select[counter],
				      new->precise & BIT_ULL(counter));
	}
}

/* After any change of a register. The clock must have caught up before that change. */
void pmu_replan(struct pmu *pmu)
{
	u64 allowed = pmu->status & STATUS_COUNTERS_FROZEN ? 0 : pmu->global_ctrl;
	u8 branch_rings = lbr_rings(pmu);
	struct plan plan = { .insn_rings = branch_rings, .lbr_on = branch_rings };

	for (u64 set = pmu->has.counters; set;) {
		int counter = pop_counter(&set);
		u64 select = pmu_select(pmu, counter), bit = BIT_ULL(counter);

		if (!(select & SELECT_ENABLE))
			continue;
		if (pmu->reg.pebs_enable & bit || pmu->reg.cfg_c[counter] & CFG_C_PEBS)
			plan.armed |= bit;
		if (allowed & bit)
			plan_counter(&plan, counter, select, decode_event(pmu->has.core, select));
	}
	check_changes(pmu, &pmu->plan, &plan);
	if (!pmu->plan.timed && plan.timed)
		pmu->clock_ns = clock_now(pmu);
	pmu->plan = plan;
	pmu->due = 0;
	pmu->clock_user = in_user_mode(pmu);
	pmu->armed_at_boot &= !!plan.armed;
	clock_arm(pmu);
	pmi_release_held(pmu);
	pmu_choose_stepping(pmu);
}

/* @counters have just wrapped to zero; @access is what they counted, if it was one. */
void pmu_overflow(struct pmu *pmu, u64 counters, const struct access *access)
{
	u64 precise = counters & pmu->plan.precise;
	u64 interrupting = counters & pmu->plan.interrupting;

	if (precise && pmu->has.arch_pebs)
		arch_record(pmu, precise, access);
	else if (precise)
		ds_record(pmu, precise, access);
	if (interrupting)
		pmi_raise(pmu, interrupting, interrupting);
	pmu->status |= counters & ~precise;
}
