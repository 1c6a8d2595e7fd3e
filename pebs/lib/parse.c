// SPDX-License-Identifier: GPL-2.0
/*
 * Parsing of adaptive (DS-area) and architectural PEBS records. Pure.
 *
 * The parser finds where a record's parts lie and copies nothing. It trusts no
 * byte: every offset that it returns lies within the bytes that it was given.
 */
#include <linux/bitfield.h>
#include <linux/bits.h>
#include <linux/types.h>

#include "parse.h"

#define ALL_PARTS	(PEBS_PART_MEMORY | PEBS_PART_GPRS | PEBS_PART_XMM | PEBS_PART_BRANCHES)

#define DS_OTHER_PARTS		GENMASK_ULL(23, 4)
#define DS_RETIRE_LATENCY	GENMASK_ULL(47, 32)
#define DS_SIZE			GENMASK_ULL(63, 48)

#define ARCH_SIZE		GENMASK_ULL(15, 0)
#define ARCH_CONTINUED		BIT_ULL(31)
#define ARCH_OTHER_PARTS	(GENMASK_ULL(39, 35) | GENMASK_ULL(55, 50))
#define ARCH_BASIC		BIT_ULL(63)
#define ARCH_BRANCHES_BY_DEPTH	3
#define ARCH_DEPTH_OFFSET	16
#define ARCH_RETIRE_VALID	BIT_ULL(16)

/* These are the bytes of each part, and of what precedes the words that we read. */
struct geometry {
	u8 header;
	u8 basic;
	u8 memory;
	u8 before_access;
	u8 gprs;
	u8 before_xmm;
	u8 before_branches;
};

static const struct geometry ds_geometry = { 8, 24, 32, 8, 144, 0, 0 };
static const struct geometry arch_geometry = { 16, 48, 64, 40, 160, 16, 48 };

static const struct geometry *geometry_of(unsigned int format)
{
	return format == PEBS_FORMAT_ARCHITECTURAL ? &arch_geometry : &ds_geometry;
}

static u64 word_at(const void *bytes, size_t offset)
{
	return *(const u64 *)(bytes + offset);
}

/* Lays @parts out from @at, up to the first branch entry, and returns where that is. */
static size_t place_parts(const struct geometry *geometry, unsigned int parts, size_t at,
			  struct pebs_layout *layout)
{
	layout->parts |= parts;
	if (parts & PEBS_PART_MEMORY) {
		layout->address = at;
		layout->access = at + geometry->before_access;
		at += geometry->memory;
	}
	if (parts & PEBS_PART_GPRS) {
		layout->gprs = at;
		at += geometry->gprs;
	}
	if (parts & PEBS_PART_XMM) {
		layout->xmm = at + geometry->before_xmm;
		at = layout->xmm + PEBS_XMM_BYTES;
	}
	if (parts & PEBS_PART_BRANCHES) {
		at += geometry->before_branches;
		layout->branches = at;
	}
	return at;
}

/* Returns the bytes of a record that is in one piece. */
size_t pebs_record_size(unsigned int format, unsigned int parts, unsigned int nr_branches)
{
	const struct geometry *geometry = geometry_of(format);
	struct pebs_layout unused = PEBS_NO_LAYOUT;
	size_t size = place_parts(geometry, parts, geometry->header + geometry->basic, &unused);

	if (parts & PEBS_PART_BRANCHES)
		size += nr_branches * sizeof(struct pebs_record_branch);
	return size;
}

static enum pebs_parsed parse_ds(const void *bytes, size_t length, struct pebs_layout *layout)
{
	u64 header = word_at(bytes, 0);
	size_t end;

	layout->basic = ds_geometry.header;
	end = place_parts(&ds_geometry, header & ALL_PARTS, layout->basic + ds_geometry.basic,
			  layout);
	if (header & PEBS_PART_BRANCHES)
		layout->nr_branches = FIELD_GET(PEBS_DS_LAST_BRANCH, header) + 1;
	end += layout->nr_branches * sizeof(struct pebs_record_branch);

	layout->size = FIELD_GET(DS_SIZE, header);
	layout->header_mask = ~DS_RETIRE_LATENCY;
	layout->header = header & layout->header_mask;
	if ((header & DS_OTHER_PARTS) || layout->size != end || end > length)
		return PEBS_PARSED_DAMAGE;
	return PEBS_PARSED_RECORD;
}

static unsigned int arch_parts(u64 header)
{
	return (header & PEBS_ARCH_MEMORY ? PEBS_PART_MEMORY : 0) |
	       (header & PEBS_ARCH_GPRS ? PEBS_PART_GPRS : 0) |
	       (header & PEBS_ARCH_XMM ? PEBS_PART_XMM : 0) |
	       (header & PEBS_ARCH_BRANCHES ? PEBS_PART_BRANCHES : 0);
}

/* The fragment from @start to @end is known to lie within the buffer. */
static bool parse_fragment(const void *bytes, size_t start, size_t end, struct pebs_layout *layout)
{
	u64 header = word_at(bytes, start), entries = FIELD_GET(PEBS_ARCH_BRANCHES, header);
	unsigned int parts = arch_parts(header);
	size_t at = start + arch_geometry.header;

	/* The first fragment has the basic part, and no part comes twice. */
	if (!!(header & ARCH_BASIC) != !start || (header & ARCH_OTHER_PARTS) ||
	    (parts & layout->parts))
		return false;
	if (!start) {
		layout->basic = at;
		at += arch_geometry.basic;
	}
	at = place_parts(&arch_geometry, parts, at, layout);
	if (at > end)
		return false;

	if (entries == ARCH_BRANCHES_BY_DEPTH)
		entries = word_at(bytes, at - arch_geometry.before_branches + ARCH_DEPTH_OFFSET);
	else
		entries *= 8;
	if (entries > (end - at) / sizeof(struct pebs_record_branch))
		return false;
	layout->nr_branches += entries;
	at += entries * sizeof(struct pebs_record_branch);

	/* Slack that could hide a whole record means a wrong size. */
	return end - at < (size_t)arch_geometry.header + arch_geometry.basic;
}

static enum pebs_parsed parse_arch(const void *bytes, size_t length, struct pebs_layout *layout)
{
	size_t start = 0;

	while (length - start >= arch_geometry.header) {
		u64 header = word_at(bytes, start);
		size_t size = FIELD_GET(ARCH_SIZE, header);
		bool padding = header == size;

		if (!size || size % arch_geometry.header || size > length - start)
			break;
		layout->size = start + size;
		if (padding && !start)
			return PEBS_PARSED_PADDING;
		if (!padding && !parse_fragment(bytes, start, start + size, layout))
			break;
		if (!padding && !(header & ARCH_CONTINUED)) {
			if (!start) {
				layout->header_mask = ~0ULL;
				layout->header = header;
			}
			return PEBS_PARSED_RECORD;
		}
		start += size;
	}
	return PEBS_PARSED_DAMAGE;
}

static enum pebs_parsed parse_one(unsigned int format, unsigned int parts, const void *bytes,
				  size_t length, struct pebs_layout *layout)
{
	enum pebs_parsed parsed;

	*layout = PEBS_NO_LAYOUT;
	if (length < sizeof(u64))
		return PEBS_PARSED_DAMAGE;
	if (length > PEBS_MAX_RECORD)
		length = PEBS_MAX_RECORD;

	parsed = format == PEBS_FORMAT_ARCHITECTURAL ? parse_arch(bytes, length, layout) :
						       parse_ds(bytes, length, layout);
	if (parsed == PEBS_PARSED_RECORD &&
	    ((parts & ~layout->parts) || layout->nr_branches > PEBS_MAX_BRANCHES))
		return PEBS_PARSED_DAMAGE;
	return parsed;
}

/**
 * pebs_parse() - find the parts of the record at the start of some bytes
 * @format: the PEBS format
 * @parts: the PEBS_PART_* that the hardware was told to write
 * @bytes: aligned to 8
 * @length: at least 1
 * @layout: receives the result. For padding and damage only its size is set:
 *	the distance to the next good record, or else to the end.
 *
 * Return: what is there. Either way the size is between 1 and @length.
 */
enum pebs_parsed pebs_parse(unsigned int format, unsigned int parts, const void *bytes,
			    size_t length, struct pebs_layout *layout)
{
	enum pebs_parsed parsed = parse_one(format, parts, bytes, length, layout);
	size_t step = geometry_of(format)->header, size = layout->size;

	if (parsed == PEBS_PARSED_RECORD)
		return parsed;

	if (parsed == PEBS_PARSED_DAMAGE) {
		for (size = step; size < length; size += step) {
			if (parse_one(format, parts, bytes + size, length - size, layout) ==
			    PEBS_PARSED_RECORD)
				break;
		}
	}
	*layout = PEBS_NO_LAYOUT;
	layout->size = size < length ? size : length;
	return parsed;
}

/*
 * Returns the cycles between a record's instruction retiring and the one before
 * it. In a DS-area record the field is reserved unless the CPU says otherwise.
 */
u16 pebs_retire_latency(unsigned int format, const void *record, const struct pebs_layout *layout)
{
	u64 word;

	if (format != PEBS_FORMAT_ARCHITECTURAL)
		return FIELD_GET(DS_RETIRE_LATENCY, word_at(record, 0));
	word = word_at(record, layout->basic + sizeof(struct pebs_record_basic));
	return word & ARCH_RETIRE_VALID ? (u16)word : 0;
}
