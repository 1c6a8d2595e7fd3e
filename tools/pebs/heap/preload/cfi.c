// SPDX-License-Identifier: GPL-2.0
/*
 * Reads .eh_frame as far as x86-64 compilers use it at calls. The unwinders of libgcc and
 * libunwind take locks and allocate, which code inside malloc() must not.
 */
#include <dwarf.h>
#include <string.h>

#include "heap/preload/cfi.h"

enum { REGISTER_BP = 6, REGISTER_SP = 7, REGISTER_IP = 16 };

#define DATA_ALIGNMENT	8
#define MAX_REMEMBERED	4
#define OPCODE_MASK	0xc0

struct row {
	uint64_t cfa_register, cfa_offset, bp_offset;
	bool bp_unknown, no_caller;
};

struct machine {
	const uint8_t *at;
	uintptr_t location;
	struct row row, remembered[MAX_REMEMBERED];
	unsigned int nr_remembered;
};

static uint64_t take(const uint8_t **at, size_t bytes)
{
	uint64_t value = 0;

	memcpy(&value, *at, bytes);
	*at += bytes;
	return value;
}

static uint64_t take_leb128(const uint8_t **at)
{
	uint64_t value = 0;
	unsigned int shift = 0;

	do {
		value |= (uint64_t)(**at & 0x7f) << shift % 64;
		shift += 7;
	} while (*(*at)++ & 0x80);
	return value;
}

static void skip_block(const uint8_t **at)
{
	uint64_t length = take_leb128(at);

	*at += length;
}

/* @offset is in words below the CFA. With 0, the register has its caller's value again. */
static void set_saved(struct row *row, uint64_t number, uint64_t offset)
{
	if (number != REGISTER_BP)
		return;
	row->bp_offset = offset * DATA_ALIGNMENT;
	row->bp_unknown = false;
}

static void set_unknown(struct row *row, uint64_t number)
{
	row->bp_unknown |= number == REGISTER_BP;
	row->no_caller |= number == REGISTER_IP;
}

/* Returns false for an instruction that we do not follow. */
static bool step(struct machine *machine)
{
	const uint8_t **at = &machine->at;
	uint8_t opcode = take(at, 1), operand = opcode & ~OPCODE_MASK;
	struct row *row = &machine->row;

	switch (opcode & OPCODE_MASK ?: opcode) {
	case DW_CFA_nop:
		return true;
	case DW_CFA_advance_loc:
		machine->location += operand;
		return true;
	case DW_CFA_advance_loc1 ... DW_CFA_advance_loc4:
		machine->location += take(at, 1 << (opcode - DW_CFA_advance_loc1));
		return true;
	case DW_CFA_offset:
		set_saved(row, operand, take_leb128(at));
		return true;
	case DW_CFA_restore:
		set_saved(row, operand, 0);
		return true;
	case DW_CFA_same_value:
		set_saved(row, take_leb128(at), 0);
		return true;
	case DW_CFA_undefined:
		set_unknown(row, take_leb128(at));
		return true;
	case DW_CFA_register:
		set_unknown(row, take_leb128(at));
		take_leb128(at);
		return true;
	case DW_CFA_expression:
		set_unknown(row, take_leb128(at));
		skip_block(at);
		return true;
	case DW_CFA_def_cfa:
		row->cfa_register = take_leb128(at);
		row->cfa_offset = take_leb128(at);
		return true;
	case DW_CFA_def_cfa_register:
		row->cfa_register = take_leb128(at);
		return true;
	case DW_CFA_def_cfa_offset:
		row->cfa_offset = take_leb128(at);
		return true;
	case DW_CFA_GNU_args_size:
		take_leb128(at);
		return true;
	case DW_CFA_remember_state:
		if (machine->nr_remembered == MAX_REMEMBERED)
			return false;
		machine->remembered[machine->nr_remembered++] = *row;
		return true;
	case DW_CFA_restore_state:
		if (!machine->nr_remembered)
			return false;
		*row = machine->remembered[--machine->nr_remembered];
		return true;
	}
	return false;
}

static bool run(struct machine *machine, const uint8_t *start, const uint8_t *end, uintptr_t ip)
{
	for (machine->at = start; machine->at < end && machine->location <= ip;)
		if (!step(machine))
			return false;
	return true;
}

/* Runs the common information entry, if it has the form that GCC, Clang and rustc give it. */
static bool run_cie(struct machine *machine, const uint8_t *at)
{
	static const uint8_t factors[] = { 1, -DATA_ALIGNMENT & 0x7f, REGISTER_IP };
	uint32_t length = take(&at, 4);
	const uint8_t *end = at + length;
	const char *augmentation = (const char *)at + 5;
	size_t letters = strlen(augmentation);

	/* A signal's frame ends in "S". The last letter's datum is the encoding of addresses. */
	at = (const uint8_t *)augmentation + letters + 1;
	if (*augmentation != 'z' || augmentation[letters - 1] != 'R' ||
	    memcmp(at, factors, sizeof(factors)))
		return false;
	at += sizeof(factors);
	skip_block(&at);
	return at[-1] == (DW_EH_PE_pcrel | DW_EH_PE_sdata4) && run(machine, at, end, UINTPTR_MAX);
}

/* Runs a frame description entry as far as @ip. */
static bool run_fde(struct machine *machine, const uint8_t *at, uintptr_t ip)
{
	uint32_t length = take(&at, 4);
	const uint8_t *body = at;
	uintptr_t start = (uintptr_t)body + 4;

	if (length == UINT32_MAX || !run_cie(machine, body - take(&at, 4)))
		return false;
	machine->location = start + (int32_t)take(&at, 4);
	if (ip - machine->location >= take(&at, 4))
		return false;
	skip_block(&at);
	return run(machine, at, body + length, ip);
}

/* Returns the last entry that starts at or before @ip, or NULL. */
static const uint8_t *find_fde(const uint8_t *header, uintptr_t ip)
{
	static const uint8_t usual[] = {
		1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
		DW_EH_PE_datarel | DW_EH_PE_sdata4
	};
	const struct index {
		uint8_t encodings[sizeof(usual)];
		int32_t section;
		uint32_t count;
		struct { int32_t start, entry; } table[];
	} *index = (const void *)header;
	uint32_t low = 0, high;

	if (!header || memcmp(index->encodings, usual, sizeof(usual)))
		return NULL;
	for (high = index->count; low < high;) {
		uint32_t middle = low + (high - low) / 2;

		if ((uintptr_t)header + index->table[middle].start <= ip)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? header + index->table[low - 1].entry : NULL;
}

struct frame_rule cfi_rule(const uint8_t *header, uintptr_t ip)
{
	const uint8_t *fde = find_fde(header, ip);
	struct machine machine = {};
	const struct row *row = &machine.row;

	if (!fde || !run_fde(&machine, fde, ip) || row->no_caller || row->bp_unknown ||
	    (row->cfa_register != REGISTER_SP && row->cfa_register != REGISTER_BP))
		return (struct frame_rule){};
	return (struct frame_rule){
		row->cfa_offset, row->bp_offset, row->cfa_register == REGISTER_BP
	};
}
