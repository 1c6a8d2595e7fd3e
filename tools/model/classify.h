/* SPDX-License-Identifier: GPL-2.0 */
/* Tells branches by the function that QEMU emits them with. Included after those functions. */
#ifndef PMU_MODEL_CLASSIFY_H
#define PMU_MODEL_CLASSIFY_H

static const struct {
	X86GenFunc emit;
	enum pmu_insn_kind kind;
} pmu_branches[] = {
	{ gen_Jcc, PMU_CONDITIONAL },
	{ gen_JCXZ, PMU_CONDITIONAL },
	{ gen_LOOP, PMU_CONDITIONAL },
	{ gen_LOOPE, PMU_CONDITIONAL },
	{ gen_LOOPNE, PMU_CONDITIONAL },
	{ gen_JMP_m, PMU_INDIRECT_JUMP },
	{ gen_JMP, PMU_JUMP },
	{ gen_CALL_m, PMU_INDIRECT_CALL },
	{ gen_CALL, PMU_CALL },
	{ gen_RET, PMU_RETURN },
	{ gen_CALLF, PMU_FAR },
	{ gen_CALLF_m, PMU_FAR },
	{ gen_JMPF, PMU_FAR },
	{ gen_JMPF_m, PMU_FAR },
	{ gen_RETF, PMU_FAR },
	{ gen_IRET, PMU_FAR },
	{ gen_SYSCALL, PMU_FAR },
	{ gen_SYSRET, PMU_FAR },
	{ gen_SYSENTER, PMU_FAR },
	{ gen_SYSEXIT, PMU_FAR },
};

static void pmu_gen_classify(DisasContext *s, X86GenFunc emit)
{
	if (!(s->flags & PMU_TB_STEP))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(pmu_branches); i++)
		if (pmu_branches[i].emit == emit)
			pmu_gen_kind(s, pmu_branches[i].kind);
}

#endif
