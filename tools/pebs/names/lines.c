// SPDX-License-Identifier: GPL-2.0
/*
 * Source lines and inlined calls, from DWARF. libdw's own search for an address
 * walks its whole unit each time, and needs a section that Clang leaves out.
 */
#include <dwarf.h>
#include <stdlib.h>

#include "names/lines.h"

struct unit {
	Dwarf_Die skeleton;	/* it has the lines */
	Dwarf_Die die;		/* the same, unless the debug information is split */
	struct symbols functions;
	bool indexed;
};

struct line_index {
	struct symbols units;
};

static void add_ranges(struct symbols *ranges, Dwarf_Die *die, void *owner)
{
	Dwarf_Addr base, start, end;

	/* The linker leaves 0 as the address of code that it dropped. */
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		if (start && start < end)
			symbols_add(ranges, (struct symbol) {
				.start = start,
				.end = end,
				.raw_name = "",
				.sized = true,
				.cache = owner,
			});
}

static void *owner_of(const struct symbols *ranges, u64 address)
{
	const struct symbol *range = symbols_find(ranges, address);

	return range ? range->cache : NULL;
}

static struct line_index *index_units(Dwarf *dwarf)
{
	struct line_index *index = zalloc(sizeof(*index));
	Dwarf_Die die, split;
	Dwarf_CU *at = NULL;
	u8 type;

	while (!dwarf_get_units(dwarf, at, &at, NULL, &type, &die, &split)) {
		struct unit *unit;

		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		unit = zalloc(sizeof(*unit));
		unit->skeleton = die;
		unit->die = type == DW_UT_skeleton && split.cu ? split : die;
		add_ranges(&index->units, &die, unit);
	}
	symbols_sort(&index->units);
	return index;
}

static int index_function(Dwarf_Die *die, void *functions)
{
	if (dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges))
		add_ranges(functions, die, memcpy(zalloc(sizeof(*die)), die, sizeof(*die)));
	return DWARF_CB_OK;
}

static Dwarf_Die *function_at(struct unit *unit, u64 address)
{
	if (!unit->indexed) {
		dwarf_getfuncs(&unit->die, index_function, &unit->functions, 0);
		symbols_sort(&unit->functions);
		unit->indexed = true;
	}
	return owner_of(&unit->functions, address);
}

/* Steps into the block or inlined call that holds @address. */
static bool descend(Dwarf_Die *scope, u64 address)
{
	for (int end = dwarf_child(scope, scope); !end; end = dwarf_siblingof(scope, scope))
		if (dwarf_haspc(scope, address) > 0)
			return true;
	return false;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
	return value;
}

static struct frame *frame_of(Dwarf_Die *function, const struct frame *caller)
{
	struct frame *frame = zalloc(sizeof(*frame));
	Dwarf_Attribute attribute;
	const char *name;

	name = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
	frame->function = demangle(name ?: dwarf_diename(function) ?: UNKNOWN_NAME);
	dwarf_decl_line(function, &frame->function_line);
	frame->caller = caller;
	return frame;
}

static void place_at_call(struct frame *frame, struct unit *unit, Dwarf_Die *call)
{
	const char *file = NULL;
	Dwarf_Files *files;

	if (!dwarf_getsrcfiles(&unit->die, &files, NULL))
		file = dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL);
	frame->file = intern(file ?: UNKNOWN_NAME);
	frame->line = number_of(call, DW_AT_call_line);
}

static struct frame *follow_inlining(struct unit *unit, Dwarf_Die scope, u64 address)
{
	struct frame *frame = frame_of(&scope, NULL);

	while (descend(&scope, address)) {
		if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
			continue;
		place_at_call(frame, unit, &scope);
		frame = frame_of(&scope, frame);
	}
	return frame;
}

/* Turns @address into one of the debug information. */
static struct unit *unit_at(struct binary *binary, u64 *address)
{
	Dwarf_Addr bias;
	Dwarf *dwarf = binary_dwarf(binary, &bias);

	if (!dwarf)
		return NULL;
	*address -= bias;
	binary->lines = binary->lines ?: index_units(dwarf);
	return owner_of(&binary->lines->units, *address);
}

struct source_line find_line(struct binary *binary, u64 address)
{
	struct unit *unit = unit_at(binary, &address);
	Dwarf_Line *line = unit ? dwarf_getsrc_die(&unit->skeleton, address) : NULL;
	struct source_line found = {};

	if (line) {
		found.file = intern(dwarf_linesrc(line, NULL, NULL) ?: UNKNOWN_NAME);
		dwarf_lineno(line, &found.line);
	}
	return found;
}

const struct frame *find_frames(struct binary *binary, u64 address)
{
	struct source_line line = find_line(binary, address);
	struct frame *frame;
	Dwarf_Die *function;
	struct unit *unit;

	if (!line.file)
		return NULL;
	unit = unit_at(binary, &address);
	function = function_at(unit, address);
	frame = function ? follow_inlining(unit, *function, address) : zalloc(sizeof(*frame));
	frame->function = frame->function ?: intern(UNKNOWN_NAME);
	frame->file = line.file;
	frame->line = line.line;
	return frame;
}
