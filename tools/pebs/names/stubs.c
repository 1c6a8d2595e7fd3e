// SPDX-License-Identifier: GPL-2.0
/* A stub has no symbol. It jumps through a slot, and the slot's relocation names the target. */
#include <string.h>

#include "lib/table.h"
#include "names/stubs.h"

/* jmp *offset(%rip) */
#define JUMP_OPCODE	"\xff\x25"
#define OPCODE_BYTES	2
#define JUMP_BYTES	6
#define STUB_BYTES	16

struct slot {
	u64 address;
	const char *target;
};

static void read_relocations(struct table *slots, Elf *elf, Elf_Scn *section, const GElf_Shdr *head)
{
	Elf_Scn *symbols = elf_getscn(elf, head->sh_link);
	Elf_Data *data = elf_getdata(section, NULL), *entries = elf_getdata(symbols, NULL);
	GElf_Shdr symbols_head;
	GElf_Rela relocation;

	if (!gelf_getshdr(symbols, &symbols_head))
		return;
	for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
		int type = GELF_R_TYPE(relocation.r_info);
		struct slot *slot;
		GElf_Sym symbol;

		if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
		    !gelf_getsym(entries, GELF_R_SYM(relocation.r_info), &symbol))
			continue;
		slot = table_get(slots, &relocation.r_offset, sizeof(u64), sizeof(*slot));
		slot->target = elf_strptr(elf, symbols_head.sh_link, symbol.st_name);
	}
}

static const char *target_of(const struct table *slots, const u8 *stub, size_t bytes, u64 address)
{
	const u8 *jump = memmem(stub, bytes - sizeof(__s32), JUMP_OPCODE, OPCODE_BYTES);
	const struct slot *slot;
	__s32 distance;

	if (!jump)
		return NULL;
	memcpy(&distance, jump + OPCODE_BYTES, sizeof(distance));
	address += jump - stub + JUMP_BYTES + distance;
	slot = table_find(slots, &address, sizeof(address));
	return slot ? slot->target : NULL;
}

static void name_stubs(struct symbols *functions, const struct table *slots, Elf_Scn *section,
		       const GElf_Shdr *head)
{
	size_t bytes = head->sh_entsize >= JUMP_BYTES ? head->sh_entsize : STUB_BYTES;
	Elf_Data *data = elf_getdata(section, NULL);

	for (size_t at = 0; data && data->d_buf && bytes <= data->d_size - at; at += bytes) {
		const char *target = target_of(slots, data->d_buf + at, bytes, head->sh_addr + at);

		if (target)
			symbols_add(functions, (struct symbol) {
				.start = head->sh_addr + at,
				.end = head->sh_addr + at + bytes,
				.raw_name = format("%s@plt", target),
				.sized = true,
			});
	}
}

void add_stubs(struct symbols *functions, Elf *elf)
{
	struct table slots = {};
	size_t strings = 0;
	GElf_Shdr head;

	elf_getshdrstrndx(elf, &strings);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &head) && head.sh_type == SHT_RELA)
			read_relocations(&slots, elf, section, &head);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &head) &&
		    starts_with(elf_strptr(elf, strings, head.sh_name) ?: "", ".plt"))
			name_stubs(functions, &slots, section, &head);
	table_free(&slots);
}
