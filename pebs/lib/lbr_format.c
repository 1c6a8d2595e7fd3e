// SPDX-License-Identifier: GPL-2.0
/*
 * Branch filters, and branch entries in perf's form. Pure.
 *
 * The hardware filters near branches by kind, but treats all far ones (system
 * calls, interrupts and their returns) alike and looks only at where a branch
 * ends. The rest is done here.
 */
#include <linux/bitfield.h>
#include <linux/kernel.h>

#include "frame.h"
#include "lbr_format.h"

#define INFO_CYCLES		GENMASK_ULL(15, 0)
#define INFO_TYPE		GENMASK_ULL(59, 56)
#define INFO_CYCLES_VALID	BIT_ULL(60)
#define INFO_ABORT		BIT_ULL(61)
#define INFO_IN_TX		BIT_ULL(62)
#define INFO_MISPREDICTED	BIT_ULL(63)

/* &struct perf_branch_entry, with its bit fields as one word. */
struct entry {
	u64 from;
	u64 to;
	u64 flags;
};

static_assert(sizeof(struct entry) == sizeof(struct perf_branch_entry));

#define ENTRY_MISPREDICTED	BIT_ULL(0)
#define ENTRY_PREDICTED		BIT_ULL(1)
#define ENTRY_IN_TX		BIT_ULL(2)
#define ENTRY_ABORT		BIT_ULL(3)
#define ENTRY_CYCLES		GENMASK_ULL(19, 4)
#define ENTRY_TYPE		GENMASK_ULL(23, 20)
#define ENTRY_PRIVILEGE		GENMASK_ULL(32, 30)

/* An architectural filter's bits keep a branch; a legacy filter's bits drop it. */
#define ARCH_KERNEL		BIT(1)
#define ARCH_USER		BIT(2)
#define ARCH_CALL_STACK		BIT(3)
#define LEGACY_KERNEL		BIT(0)
#define LEGACY_USER		BIT(1)
#define LEGACY_DROP_ALL		GENMASK(8, 0)
#define LEGACY_CALL_STACK	BIT(9)

/* perf has no type for an aborted transaction. This one is for filtering alone. */
#define TYPE_ABORT	PERF_BR_MAX

#define FAR_CALLS	(BIT(PERF_BR_SYSCALL) | BIT(PERF_BR_IRQ))
#define FAR_RETURNS	(BIT(PERF_BR_SYSRET) | BIT(PERF_BR_ERET))
#define NEAR_CALLS	(BIT(PERF_BR_CALL) | BIT(PERF_BR_IND_CALL))
#define ALL_TYPES	U32_MAX

#define TX_STATES	(PERF_SAMPLE_BRANCH_IN_TX | PERF_SAMPLE_BRANCH_NO_TX)

/* We support every request up to PERF_SAMPLE_BRANCH_PRIV_SAVE. */
#define SUPPORTED	GENMASK_ULL(PERF_SAMPLE_BRANCH_PRIV_SAVE_SHIFT, 0)

static const struct {
	u32 wanted;
	u32 types;
} requests[] = {
	{ PERF_SAMPLE_BRANCH_ANY, ALL_TYPES },
	{ PERF_SAMPLE_BRANCH_ANY_CALL, NEAR_CALLS | FAR_CALLS },
	{ PERF_SAMPLE_BRANCH_ANY_RETURN, BIT(PERF_BR_RET) | FAR_RETURNS },
	{ PERF_SAMPLE_BRANCH_CALL, BIT(PERF_BR_CALL) },
	{ PERF_SAMPLE_BRANCH_IND_CALL, BIT(PERF_BR_IND_CALL) },
	{ PERF_SAMPLE_BRANCH_IND_JUMP, BIT(PERF_BR_IND) },
	{ PERF_SAMPLE_BRANCH_COND, BIT(PERF_BR_COND) },
	{ PERF_SAMPLE_BRANCH_ABORT_TX, BIT(TYPE_ABORT) },
};

static const struct {
	u32 types;
	u32 architectural;
	u32 legacy;
} filter_bits[] = {
	{ BIT(PERF_BR_COND), BIT(16), BIT(2) },
	{ BIT(PERF_BR_UNCOND), BIT(17), BIT(7) },
	{ BIT(PERF_BR_IND), BIT(18), BIT(6) },
	{ BIT(PERF_BR_CALL), BIT(19), BIT(3) },
	{ BIT(PERF_BR_IND_CALL), BIT(20), BIT(4) },
	{ BIT(PERF_BR_RET), BIT(21), BIT(5) },
	{ FAR_CALLS | FAR_RETURNS | BIT(TYPE_ABORT), BIT(22), BIT(8) },
};

/* The type field of an architectural entry indexes this. Higher values are far branches. */
static const u8 near_types[] = {
	PERF_BR_COND, PERF_BR_IND, PERF_BR_UNCOND, PERF_BR_IND_CALL, PERF_BR_CALL, PERF_BR_RET,
};

static u64 hardware_filter(const struct pebs_lbr_caps *lbr, u64 wanted, u32 types)
{
	u32 architectural = 0, legacy = 0;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(filter_bits); i++) {
		if (types & filter_bits[i].types) {
			architectural |= filter_bits[i].architectural;
			legacy |= filter_bits[i].legacy;
		}
	}
	if (wanted & PERF_SAMPLE_BRANCH_KERNEL) {
		architectural |= ARCH_KERNEL;
		legacy |= LEGACY_KERNEL;
	}
	if (wanted & PERF_SAMPLE_BRANCH_USER) {
		architectural |= ARCH_USER;
		legacy |= LEGACY_USER;
	}
	if (wanted & PERF_SAMPLE_BRANCH_CALL_STACK) {
		architectural |= ARCH_CALL_STACK;
		legacy |= LEGACY_CALL_STACK;
	}
	if (lbr->architectural)
		return architectural | PEBS_LBR_ENABLE;
	return (legacy ^ LEGACY_DROP_ALL) << PEBS_LEGACY_SHIFT | PEBS_LBR_ENABLE;
}

/*
 * Turns attr.branch_sample_type, with its privilege levels filled in, into a
 * filter. Returns NULL, or why the request cannot be met.
 */
const char *pebs_branch_encode(const struct pebs_lbr_caps *lbr, u64 wanted,
			       struct pebs_branch_filter *filter)
{
	u32 types = 0;
	unsigned int i;

	if (!lbr->depth)
		return "this CPU offers no branch records: leave out -b, -j and --call-graph lbr";
	if (wanted & ~SUPPORTED)
		return "branch counters are not supported: leave them out of -j";

	for (i = 0; i < ARRAY_SIZE(requests); i++) {
		if (wanted & requests[i].wanted)
			types |= requests[i].types;
	}
	if (wanted & PERF_SAMPLE_BRANCH_CALL_STACK) {
		if (!lbr->call_stack)
			return "this CPU's branch records keep no call stack: use --call-graph fp";
		if (types)
			return "a branch call stack takes no other branch filter: choose one";
		types = NEAR_CALLS | BIT(PERF_BR_RET);
	}
	if (!types)
		return "the branch filter names no kind of branch: add one, such as 'any'";

	filter->control = hardware_filter(lbr, wanted, types);
	filter->wanted = wanted;
	/* Where no far branch is asked for, the hardware's filter is exact. */
	filter->types = types & (FAR_CALLS | FAR_RETURNS | BIT(TYPE_ABORT)) ? types : ALL_TYPES;
	return NULL;
}

/* Returns whether the filter @control, which may be 0, makes the records a call stack. */
bool pebs_branch_is_call_stack(const struct pebs_lbr_caps *lbr, u64 control)
{
	return control & (lbr->architectural ? ARCH_CALL_STACK :
					       LEGACY_CALL_STACK << PEBS_LEGACY_SHIFT);
}

/* 0x40 to 0x4f are prefixes in 64-bit code only, but begin no branch in 32-bit code either. */
static bool is_prefix(u8 byte)
{
	switch (byte) {
	case 0x26: case 0x2e: case 0x36: case 0x3e:
	case 0x40 ... 0x4f:
	case 0x64 ... 0x67:
	case 0xf2: case 0xf3:
		return true;
	default:
		return false;
	}
}

static unsigned int classify_escape(u8 opcode)
{
	switch (opcode) {
	case 0x05: case 0x34:
		return PERF_BR_SYSCALL;
	case 0x07: case 0x35:
		return PERF_BR_SYSRET;
	case 0x80 ... 0x8f:
		return PERF_BR_COND;
	default:
		return PERF_BR_UNKNOWN;
	}
}

/* What opcode 0xff does depends on the reg field of its ModRM byte. */
static const u8 indirect_types[8] = {
	[2] = PERF_BR_IND_CALL, [3] = PERF_BR_IND_CALL, [4] = PERF_BR_IND, [5] = PERF_BR_IND,
};

/*
 * Returns an instruction's PERF_BR_*, or PERF_BR_UNKNOWN if it is no branch. The
 * kernel's instruction decoder is not exported, and the opcode is enough.
 */
unsigned int pebs_branch_classify(const u8 *code, size_t size)
{
	for (; size && is_prefix(*code); size--)
		code++;
	if (!size)
		return PERF_BR_UNKNOWN;

	switch (code[0]) {
	case 0x0f:
		return size > 1 ? classify_escape(code[1]) : PERF_BR_UNKNOWN;
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:
		return PERF_BR_COND;
	case 0x9a: case 0xe8:
		return PERF_BR_CALL;
	case 0xc2: case 0xc3: case 0xca: case 0xcb:
		return PERF_BR_RET;
	case 0xcc ... 0xce:
		return PERF_BR_IRQ;
	case 0xcf:
		return PERF_BR_ERET;
	case 0xe9 ... 0xeb:
		return PERF_BR_UNCOND;
	case 0xff:
		return size > 1 ? indirect_types[code[1] >> 3 & 7] : PERF_BR_UNKNOWN;
	default:
		return PERF_BR_UNKNOWN;
	}
}

static noinline unsigned int type_from_code(const struct pebs_record_branch *branch, bool far,
					    pebs_read_code *read_code)
{
	u8 code[PEBS_MAX_INSTRUCTION];
	unsigned int type;
	size_t size;

	if (branch->info & INFO_ABORT)
		return TYPE_ABORT;
	size = read_code(branch->from, code, sizeof(code));
	type = pebs_branch_classify(code, size);
	if (type == PERF_BR_SYSCALL || type == PERF_BR_SYSRET || type == PERF_BR_ERET)
		return type;

	/* An interrupt's entry names the instruction that it came before. */
	if (pebs_is_kernel_address(branch->to) &&
	    (far || !pebs_is_kernel_address(branch->from) || (size && type == PERF_BR_UNKNOWN)))
		return PERF_BR_IRQ;
	return type;
}

static unsigned int type_of(const struct pebs_lbr_caps *lbr,
			    const struct pebs_branch_filter *filter,
			    const struct pebs_record_branch *branch, pebs_read_code *read_code)
{
	unsigned int field = FIELD_GET(INFO_TYPE, branch->info);

	if (lbr->types && field < ARRAY_SIZE(near_types))
		return near_types[field];
	if (lbr->types || filter->types != ALL_TYPES ||
	    (filter->wanted & PERF_SAMPLE_BRANCH_TYPE_SAVE))
		return type_from_code(branch, lbr->types, read_code);
	return PERF_BR_UNKNOWN;
}

static bool is_wanted(u64 wanted, const struct pebs_record_branch *branch)
{
	/* A return to user space passes the hardware's user-only filter, kernel address and all. */
	if (pebs_is_kernel_address(branch->from | branch->to) &&
	    !(wanted & PERF_SAMPLE_BRANCH_KERNEL))
		return false;
	return !(wanted & TX_STATES) ||
	       (wanted & (branch->info & INFO_IN_TX ? PERF_SAMPLE_BRANCH_IN_TX :
						      PERF_SAMPLE_BRANCH_NO_TX));
}

/* Built by hand: assigning the bit fields takes twice the instructions. */
static u64 entry_flags(const struct pebs_lbr_caps *lbr, u64 wanted,
		       const struct pebs_record_branch *branch, unsigned int type)
{
	u64 info = branch->info, flags = 0;

	if (likely(type != TYPE_ABORT))
		flags |= FIELD_PREP(ENTRY_TYPE, type);
	if (lbr->mispredicts)
		flags |= info & INFO_MISPREDICTED ? ENTRY_MISPREDICTED : ENTRY_PREDICTED;
	if (lbr->cycles && ((info & INFO_CYCLES_VALID) || !lbr->architectural))
		flags |= FIELD_PREP(ENTRY_CYCLES, FIELD_GET(INFO_CYCLES, info));
	if (unlikely(info & (INFO_IN_TX | INFO_ABORT)))
		flags |= (info & INFO_IN_TX ? ENTRY_IN_TX : 0) |
			 (info & INFO_ABORT ? ENTRY_ABORT : 0);
	if (unlikely(wanted & PERF_SAMPLE_BRANCH_PRIV_SAVE))
		flags |= FIELD_PREP(ENTRY_PRIVILEGE, pebs_is_kernel_address(branch->to) ?
				    PERF_BR_PRIV_KERNEL : PERF_BR_PRIV_USER);
	return flags;
}

/*
 * Filters the hardware's @branches, which are newest first and end at @count or
 * at a source of 0, and converts them into @entries. Returns how many it kept.
 * @read_code is used for entries whose kind matters and is not given.
 */
unsigned int pebs_branch_decode(const struct pebs_lbr_caps *lbr,
				const struct pebs_branch_filter *filter,
				const struct pebs_record_branch *branches, unsigned int count,
				pebs_read_code *read_code, struct perf_branch_entry *entries)
{
	const struct pebs_record_branch *branch;
	struct entry *kept = (struct entry *)entries;
	unsigned int type;

	for (branch = branches; branch < branches + count && branch->from; branch++) {
		if (!is_wanted(filter->wanted, branch))
			continue;
		type = type_of(lbr, filter, branch, read_code);
		if (filter->types & BIT(type)) {
			kept->from = branch->from;
			kept->to = branch->to;
			kept->flags = entry_flags(lbr, filter->wanted, branch, type);
			kept++;
		}
	}
	return kept - (struct entry *)entries;
}
