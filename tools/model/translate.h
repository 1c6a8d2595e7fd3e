/* SPDX-License-Identifier: GPL-2.0 */
/* The model's part of QEMU's x86 translator, included after DisasContext is defined. */
#ifndef PMU_MODEL_TRANSLATE_H
#define PMU_MODEL_TRANSLATE_H

#include "hooks.h"

static TCGv eip_cur_tl(struct DisasContext *s);
static void gen_update_cc_op(struct DisasContext *s);

/* Emits the call of the model. Its argument is filled in once the instruction is decoded. */
static void pmu_gen_begin(DisasContext *s)
{
	union pmu_insn_info info = {
		.kind = PMU_PLAIN,
		.cc_op = s->cc_op,
		.position = s->base.num_insns - 1,
	};
	TCGv_i32 argument;

	if (!(s->flags & PMU_TB_STEP))
		return;
	argument = tcg_temp_new_i32();
	tcg_gen_movi_i32(argument, info.word);
	s->pmu_info_op = tcg_last_op();
	s->pmu_info = info.word;
	s->pmu_accesses = 0;
	gen_helper_pmu_step(tcg_env, eip_cur_tl(s), argument, tcg_constant_ptr(s->base.tb));
}

static void pmu_gen_kind(DisasContext *s, enum pmu_insn_kind kind)
{
	union pmu_insn_info info;

	if (!(s->flags & PMU_TB_STEP))
		return;
	info.word = s->pmu_info;
	info.kind = kind;
	info.length = s->pc - s->base.pc_next;
	s->pmu_info = info.word;
	tcg_set_insn_param(s->pmu_info_op, 1, tcgv_i32_arg(tcg_constant_i32(info.word)));
}

static void pmu_gen_end(DisasContext *s)
{
	union pmu_insn_info info = { .word = s->pmu_info };

	if (!(s->flags & PMU_TB_STEP) || info.kind != PMU_FAR || s->base.is_jmp == DISAS_NORETURN)
		return;
	gen_update_cc_op(s);
	gen_helper_pmu_far_branch(tcg_env);
}

static void pmu_gen_access(DisasContext *s, TCGv address, int kind)
{
	if (!(s->flags & PMU_TB_STEP) || !kind || s->pmu_accesses == PMU_MAX_ACCESSES)
		return;
	tcg_gen_st_tl(address, tcg_env, offsetof(CPUX86State, pmu.address[s->pmu_accesses]));
	tcg_gen_st8_i32(tcg_constant_i32(kind), tcg_env,
			offsetof(CPUX86State, pmu.kind[s->pmu_accesses]));
	s->pmu_accesses++;
}

/* Every emitter of a guest access takes the address second, and has the context in "s". */
#define pmu_noted(kind, emit, value, address, ...) ({			\
	TCGv pmu_address = (address);					\
	pmu_gen_access(s, pmu_address, kind);				\
	(emit)(value, pmu_address, __VA_ARGS__); })
#define pmu_load(...)	pmu_noted(PMU_LOAD, __VA_ARGS__)
#define pmu_store(...)	pmu_noted(PMU_STORE, __VA_ARGS__)
#define pmu_update(...)	pmu_noted(PMU_LOAD | PMU_STORE, __VA_ARGS__)
#define pmu_atomic(...)	pmu_noted(PMU_LOAD | PMU_STORE | PMU_LOCKED, __VA_ARGS__)
/* QEMU moves a 32-byte vector in two halves, where a CPU makes one access. */
#define pmu_vector(kind, ...) pmu_noted(s->pmu_accesses ? 0 : (kind), __VA_ARGS__)

#define tcg_gen_qemu_ld_i32(...) pmu_load(tcg_gen_qemu_ld_i32, __VA_ARGS__)
#define tcg_gen_qemu_st_i32(...) pmu_store(tcg_gen_qemu_st_i32, __VA_ARGS__)
#define tcg_gen_qemu_ld_i64(...) pmu_load(tcg_gen_qemu_ld_i64, __VA_ARGS__)
#define tcg_gen_qemu_st_i64(...) pmu_store(tcg_gen_qemu_st_i64, __VA_ARGS__)
#define tcg_gen_qemu_ld_i128(...) pmu_vector(PMU_LOAD, tcg_gen_qemu_ld_i128, __VA_ARGS__)
#define tcg_gen_qemu_st_i128(...) pmu_vector(PMU_STORE, tcg_gen_qemu_st_i128, __VA_ARGS__)
#define tcg_gen_nonatomic_cmpxchg_i64(...) pmu_update(tcg_gen_nonatomic_cmpxchg_i64, __VA_ARGS__)
#define tcg_gen_nonatomic_cmpxchg_i128(...) pmu_update(tcg_gen_nonatomic_cmpxchg_i128, __VA_ARGS__)
#define tcg_gen_atomic_cmpxchg_i128(...) pmu_atomic(tcg_gen_atomic_cmpxchg_i128, __VA_ARGS__)
#define tcg_gen_atomic_cmpxchg_i64(...) pmu_atomic(tcg_gen_atomic_cmpxchg_i64, __VA_ARGS__)
#define tcg_gen_atomic_xchg_i64(...) pmu_atomic(tcg_gen_atomic_xchg_i64, __VA_ARGS__)
#define tcg_gen_atomic_add_fetch_i64(...) pmu_atomic(tcg_gen_atomic_add_fetch_i64, __VA_ARGS__)
#define tcg_gen_atomic_and_fetch_i64(...) pmu_atomic(tcg_gen_atomic_and_fetch_i64, __VA_ARGS__)
#define tcg_gen_atomic_or_fetch_i64(...) pmu_atomic(tcg_gen_atomic_or_fetch_i64, __VA_ARGS__)
#define tcg_gen_atomic_xor_fetch_i64(...) pmu_atomic(tcg_gen_atomic_xor_fetch_i64, __VA_ARGS__)
#define tcg_gen_atomic_fetch_add_i64(...) pmu_atomic(tcg_gen_atomic_fetch_add_i64, __VA_ARGS__)
#define tcg_gen_atomic_fetch_and_i64(...) pmu_atomic(tcg_gen_atomic_fetch_and_i64, __VA_ARGS__)
#define tcg_gen_atomic_fetch_or_i64(...) pmu_atomic(tcg_gen_atomic_fetch_or_i64, __VA_ARGS__)
#define tcg_gen_atomic_fetch_xor_i64(...) pmu_atomic(tcg_gen_atomic_fetch_xor_i64, __VA_ARGS__)

#endif
