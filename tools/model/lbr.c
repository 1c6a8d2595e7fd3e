// SPDX-License-Identifier: GPL-2.0
/* Last branch records, legacy and architectural, in one ring. */
#include "qemu/osdep.h"
#include "model.h"

#define CTL_ENABLE		BIT(0)
#define CTL_KERNEL		BIT(1)
#define CTL_USER		BIT(2)
#define CTL_CALL_STACK		BIT(3)
#define SELECT_NO_KERNEL	BIT(0)
#define SELECT_NO_USER		BIT(1)
#define SELECT_CALL_STACK	BIT(9)
#define INFO_TYPE_SHIFT		56
#define INFO_TYPE_OTHER		8
#define INFO_CYCLES_VALID	BIT_ULL(60)
#define INFO_MISPREDICTED	BIT_ULL(63)

static const struct {
	u8 keep_bit;	/* of LBR_CTL */
	u8 drop_bit;	/* of LBR_SELECT */
} filters[] = {
	[PMU_CONDITIONAL] = { 16, 2 },
	[PMU_JUMP] = { 17, 7 },
	[PMU_INDIRECT_JUMP] = { 18, 6 },
	[PMU_CALL] = { 19, 3 },
	[PMU_INDIRECT_CALL] = { 20, 4 },
	[PMU_RETURN] = { 21, 5 },
	[PMU_FAR] = { 22, 8 },
	[PMU_INTERRUPT] = { 22, 8 },
};

static bool architectural(const struct pmu *pmu)
{
	return pmu->has.product->lbr_format == LBR_FORMAT_ARCH;
}

static bool enabled(const struct pmu *pmu)
{
	if (architectural(pmu))
		return pmu->reg.lbr_ctl & CTL_ENABLE;
	return pmu->has.product->lbr_format && pmu->reg.debugctl & DEBUGCTL_LBR;
}

struct lbr_entry *lbr_by_age(struct pmu *pmu, unsigned int age)
{
	return &pmu->lbr.entry[(pmu->lbr.top - age) % pmu->reg.lbr_depth];
}

/* The ring that counts is the target's, so a return to user mode shows a kernel address. */
static bool wanted(const struct pmu *pmu, enum pmu_insn_kind kind, bool user)
{
	u64 ctl = pmu->reg.lbr_ctl, select = pmu->reg.lbr_select;

	if (architectural(pmu))
		return ctl & (user ? CTL_USER : CTL_KERNEL) && ctl & BIT(filters[kind].keep_bit);
	return !(select & ((user ? SELECT_NO_USER : SELECT_NO_KERNEL) |
			   BIT(filters[kind].drop_bit)));
}

/* The rings in which a wanted branch can start. */
u8 lbr_rings(const struct pmu *pmu)
{
	u8 rings = 0;

	if (!enabled(pmu))
		return 0;
	for (int kind = 0; kind <= PMU_FAR; kind++)
		for (int user = 0; user < 2; user++)
			if (wanted(pmu, kind, user))
				rings |= kind == PMU_FAR ? BOTH_RINGS : BIT(user);
	return rings;
}

/* A conditional or indirect branch is expected to go where it went the last time. */
static bool mispredicted(struct pmu *pmu, enum pmu_insn_kind kind)
{
	u64 *predicted = &pmu->lbr.predicted[pmu->insn.ip % ARRAY_SIZE(pmu->lbr.predicted)];
	u64 expected = *predicted;

	if (kind != PMU_CONDITIONAL && kind != PMU_INDIRECT_JUMP && kind != PMU_INDIRECT_CALL)
		return false;
	*predicted = pmu->next_ip;
	return expected != pmu->next_ip;
}

/* An instruction takes a cycle here, with or without -icount. */
static void push(struct pmu *pmu, enum pmu_insn_kind kind, bool missed)
{
	u64 info = MIN(pmu->lbr.age, UINT16_MAX) | (missed ? INFO_MISPREDICTED : 0);
	u64 type = kind < PMU_FAR ? kind : INFO_TYPE_OTHER;

	if (architectural(pmu))
		info |= INFO_CYCLES_VALID | type << INFO_TYPE_SHIFT;
	pmu->lbr.top = (pmu->lbr.top + 1) % LBR_ENTRIES;
	*lbr_by_age(pmu, 0) = (struct lbr_entry){ pmu->insn.ip, pmu->next_ip, info };
	pmu->lbr.age = 0;
}

static void pop(struct pmu *pmu)
{
	*lbr_by_age(pmu, 0) = (struct lbr_entry){};
	pmu->lbr.top = (pmu->lbr.top - 1) % LBR_ENTRIES;
}

/* The retiring instruction is a branch, perhaps not taken. */
void lbr_branch(struct pmu *pmu)
{
	enum pmu_insn_kind kind = pmu->insn.info.kind;
	bool call_stack = pmu->reg.lbr_ctl & CTL_CALL_STACK ||
			  pmu->reg.lbr_select & SELECT_CALL_STACK;
	bool falls_through = pmu->next_ip == pmu->insn.ip + pmu->insn.info.length;
	bool missed = mispredicted(pmu, kind);

	if (pmu->status & STATUS_LBRS_FROZEN || !wanted(pmu, kind, in_user_mode(pmu)))
		return;
	/* A call of the next instruction only fetches its address, and never returns. */
	if (falls_through && (kind == PMU_CONDITIONAL || (call_stack && kind == PMU_CALL)))
		return;
	if (call_stack && kind == PMU_RETURN)
		pop(pmu);
	else
		push(pmu, kind, missed);
}
