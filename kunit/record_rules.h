/* SPDX-License-Identifier: GPL-2.0 */
/* What the record parser promises for any bytes at all. The fuzzer checks the same. */
#ifndef PEBS_KUNIT_RECORD_RULES_H
#define PEBS_KUNIT_RECORD_RULES_H

#include "pebs/lib/parse.h"

static inline bool part_is_sound(const struct pebs_layout *layout, bool present, size_t offset,
				 size_t size)
{
	return present ? offset && offset % 8 == 0 && offset + size <= layout->size : !offset;
}

static inline bool parts_are_sound(const struct pebs_layout *layout)
{
	bool memory = layout->parts & PEBS_PART_MEMORY;
	bool branches = layout->parts & PEBS_PART_BRANCHES;

	return part_is_sound(layout, true, layout->basic, 24) &&
	       part_is_sound(layout, memory, layout->address, 8) &&
	       part_is_sound(layout, memory, layout->access, 24) &&
	       part_is_sound(layout, layout->parts & PEBS_PART_GPRS, layout->gprs, 144) &&
	       part_is_sound(layout, layout->parts & PEBS_PART_XMM, layout->xmm, 256) &&
	       part_is_sound(layout, branches, layout->branches, layout->nr_branches * 24UL) &&
	       layout->nr_branches <= (branches ? 32 : 0);
}

/* Walks the bytes as a drain does, and counts the records. Returns the broken promise, or NULL. */
static inline const char *walk_records(unsigned int format, unsigned int parts, const void *bytes,
				       size_t length, unsigned int *records)
{
	struct pebs_layout layout;

	for (*records = 0; length; bytes += layout.size, length -= layout.size) {
		enum pebs_parsed parsed = pebs_parse(format, parts, bytes, length, &layout);

		if (!layout.size || layout.size > length)
			return "the size is 0 or runs past the end";
		if (layout.size % 8 && layout.size != length)
			return "the next record is misaligned";
		if (parsed != PEBS_PARSED_RECORD) {
			if (length >= 8 && pebs_has_layout(bytes, length, &layout))
				return "the layout of damage or padding matches a record";
			continue;
		}
		if (parts & ~layout.parts)
			return "a record lacks a part that was asked for";
		if (!parts_are_sound(&layout))
			return "a part lies outside its record";
		pebs_retire_latency(format, bytes, &layout);
		++*records;
	}
	return NULL;
}

#endif
