/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The heap log, which follows perf's own data in a recording. Documentation/heap.rst specifies
 * it. It is made of frames, each with a checksum, and ends in a footer.
 */
#ifndef PEBS_HEAP_FORMAT_H
#define PEBS_HEAP_FORMAT_H

#include "lib/util.h"

#define HEAP_MAGIC		"PEBSHEAP"
#define HEAP_VERSION		1
#define HEAP_FRAME_BYTES	65536	/* the most, without the header */
#define HEAP_MAX_DEPTH		64
#define HEAP_MAX_BUILD_ID	64
#define HEAP_MAX_PATH		4096

struct heap_frame_header {
	u32 size;
	u32 crc;
};

/* Every later version keeps the last two members where they are. */
struct heap_footer {
	u64 size;		/* of all frames */
	u64 end_time;		/* Nothing is known about later times. */
	u64 lost;		/* calls that are not in the log */
	u64 min_size;
	u32 crc;		/* of the members above */
	u32 version;
	char magic[sizeof(HEAP_MAGIC) - 1];
};

enum heap_entry_kind {
	HEAP_FILE,
	HEAP_SITE,
	HEAP_MALLOC,
	HEAP_FREE,
	HEAP_MAP,
	HEAP_UNMAP,
	HEAP_COPY,
	HEAP_CLEAR,
	HEAP_FORGET,
	NR_HEAP_ENTRY_KINDS
};

/* In an entry's first byte: the space differs from that of the entry before. */
#define HEAP_NEW_SPACE	0x80

/* An entry that changes an address space. A process's space has the number of its ID. */
struct heap_change {
	enum heap_entry_kind kind;
	u64 time;
	u64 space;
	u64 address;	/* for HEAP_COPY, the space to copy from */
	u64 size;
	u64 site;
};

static inline bool heap_kind_adds(enum heap_entry_kind kind)
{
	return kind == HEAP_MALLOC || kind == HEAP_MAP;
}

static inline bool heap_kind_has_size(enum heap_entry_kind kind)
{
	return heap_kind_adds(kind) || kind == HEAP_UNMAP;
}

static inline bool heap_kind_has_address(enum heap_entry_kind kind)
{
	return kind != HEAP_CLEAR && kind != HEAP_FORGET;
}

#endif
