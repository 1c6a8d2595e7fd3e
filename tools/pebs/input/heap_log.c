// SPDX-License-Identifier: GPL-2.0
/*
 * Replays the heap log up to each sample's time, and so holds only the blocks that were live then.
 *
 * Batches from different CPUs reach us a little out of order. To go back, the replay starts again
 * from a snapshot. A few are kept, at distances that double, and they share memory with the
 * present state.
 */
#include <err.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "input/heap_log.h"
#include "lib/cursor.h"
#include "lib/ranges.h"

#define NR_SNAPSHOTS	10
/* A snapshot slows the changes after it, so the near ones are taken only once we have gone back. */
#define NEAR_SNAPSHOTS	7
#define MAX_SPACE	(~0ULL / NR_LAYERS - 1)

/* Each address space has two sets, since malloc() blocks may lie inside a logged mapping. */
enum layer { BLOCKS, MAPPINGS, NR_LAYERS };

/* The state before a frame. */
struct snapshot {
	struct ranges *layers;	/* one range for each set that is not empty, which is its .inner */
	u64 time;		/* of the last change that is in it */
	off_t offset;
	u64 frame_number;
};

struct heap_log {
	int fd;
	struct heap_footer footer;
	off_t changes, end;	/* where the first frame with a change starts, and the footer */
	struct list files, sites;

	struct snapshot now;	/* Its place is that of the next frame. */
	struct snapshot snapshots[NR_SNAPSHOTS];
	struct heap_change next;	/* the first change that is not in @now */
	bool has_next;
	bool went_back;
	struct cursor cursor;
	u8 frame[HEAP_FRAME_BYTES];
};

static inline u64 take_varint(struct cursor *cursor)
{
	u64 value = 0;

	for (int shift = 0; shift < 64; shift += 7) {
		u64 byte = take_number(cursor, 1);

		value |= (byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return value;
	}
	cursor->overrun = true;
	return 0;
}

/* A number out of range counts as an overrun. */
static inline u64 take_up_to(struct cursor *cursor, u64 max)
{
	u64 value = take_varint(cursor);

	cursor->overrun |= value > max;
	return value > max ? 0 : value;
}

static const void *take_bytes(struct cursor *cursor, size_t max, size_t *size)
{
	const void *bytes;

	*size = take_up_to(cursor, max);
	bytes = take(cursor, *size, 1);
	*size = bytes ? *size : 0;
	return bytes ?: "";
}

static void take_file(struct heap_log *log)
{
	struct heap_file *file = zalloc(sizeof(*file));
	size_t size;
	const void *bytes = take_bytes(&log->cursor, HEAP_MAX_PATH, &size);

	file->path = need(strndup(bytes, size));
	bytes = take_bytes(&log->cursor, HEAP_MAX_BUILD_ID, &file->build_id_size);
	memcpy(file->build_id, bytes, file->build_id_size);
	list_add(&log->files, file);
}

static void take_site(struct heap_log *log)
{
	size_t depth = take_up_to(&log->cursor, HEAP_MAX_DEPTH);
	struct heap_site *site = zalloc(sizeof(*site) + depth * sizeof(*site->frames));

	site->depth = depth;
	for (size_t i = 0; i < depth; i++) {
		u64 file = take_up_to(&log->cursor, log->files.count - 1);

		site->frames[i].file = log->files.items[file];
		site->frames[i].address = take_varint(&log->cursor);
	}
	list_add(&log->sites, site);
}

/* @change holds the one before, from which this one gives the differences. */
static void take_change(struct heap_log *log, struct heap_change *change)
{
	struct cursor *cursor = &log->cursor;
	u8 first = take_number(cursor, 1);

	change->kind = first & ~HEAP_NEW_SPACE;
	cursor->overrun |= change->kind < HEAP_MALLOC || change->kind >= NR_HEAP_ENTRY_KINDS;
	if (first & HEAP_NEW_SPACE)
		change->space = take_up_to(cursor, MAX_SPACE);
	change->time += take_up_to(cursor, ~change->time);
	if (heap_kind_has_address(change->kind)) {
		u64 step = take_varint(cursor);

		change->address += step >> 1 ^ -(step & 1);
	}
	if (heap_kind_has_size(change->kind))
		change->size = take_up_to(cursor, ~change->address);
	if (heap_kind_adds(change->kind))
		change->site = take_up_to(cursor, log->sites.count - 1);
	cursor->overrun |= change->kind == HEAP_COPY && change->address > MAX_SPACE;
}

static bool read_at(int fd, void *bytes, size_t size, off_t offset)
{
	return pread(fd, bytes, size, offset) == (ssize_t)size;
}

static bool read_frame(struct heap_log *log, off_t *offset)
{
	struct heap_frame_header header;
	off_t body = *offset + sizeof(header);

	if (!read_at(log->fd, &header, sizeof(header), *offset) || !header.size ||
	    header.size > HEAP_FRAME_BYTES || body + header.size > log->end ||
	    !read_at(log->fd, log->frame, header.size, body) ||
	    crc32(0, log->frame, header.size) != header.crc)
		return false;
	log->cursor = (struct cursor){ .at = log->frame, .left = header.size };
	log->next = (struct heap_change){};
	*offset = body + header.size;
	return true;
}

static bool has_more(const struct cursor *cursor)
{
	return cursor->left && !cursor->overrun;
}

static void take_definitions(struct heap_log *log)
{
	while (has_more(&log->cursor)) {
		if (take_up_to(&log->cursor, HEAP_SITE) == HEAP_FILE)
			take_file(log);
		else
			take_site(log);
	}
}

/* Reads every entry once, so that no report is begun from a damaged log. */
static bool check_frames(struct heap_log *log)
{
	off_t offset = log->changes;
	u64 time = 0;

	while (offset < log->end) {
		bool may_define = offset == log->changes;

		if (!read_frame(log, &offset))
			return false;
		if (may_define && *log->frame <= HEAP_SITE) {
			take_definitions(log);
			log->changes = offset;
		}
		while (has_more(&log->cursor)) {
			take_change(log, &log->next);
			log->cursor.overrun |= log->next.time < time;
			time = log->next.time;
		}
		if (log->cursor.overrun)
			return false;
	}
	return true;
}

static void copy_snapshot(struct snapshot *to, const struct snapshot *from)
{
	struct ranges *old = to->layers;

	*to = *from;
	ranges_copy(to->layers);
	ranges_free(old);
}

/* Snapshot n is taken before those frames whose number has n zero bits at its end. */
static void fetch_change(struct heap_log *log)
{
	log->has_next = has_more(&log->cursor) || log->now.offset < log->end;
	if (!log->has_next)
		return;
	if (!has_more(&log->cursor)) {
		int slot = __builtin_ctzll(log->now.frame_number | 1 << (NR_SNAPSHOTS - 1));

		if (slot >= NEAR_SNAPSHOTS || log->went_back)
			copy_snapshot(&log->snapshots[slot], &log->now);
		log->now.frame_number++;
		log->cursor.overrun = !read_frame(log, &log->now.offset);
	}
	if (!log->cursor.overrun)
		take_change(log, &log->next);
	if (log->cursor.overrun)
		errx(EXIT_FAILURE, "the recording changed while it was read");
}

static void go_back(struct heap_log *log, u64 time)
{
	const struct snapshot start = { .offset = log->changes }, *best = &start;

	for (int i = 0; i < NR_SNAPSHOTS; i++)
		if (log->snapshots[i].time <= time && log->snapshots[i].offset > best->offset)
			best = &log->snapshots[i];
	copy_snapshot(&log->now, best);
	log->cursor = (struct cursor){};
	fetch_change(log);
}

static struct ranges *set_of(const struct heap_log *log, u64 space, enum layer layer)
{
	const struct range *entry = ranges_find(log->now.layers, space * NR_LAYERS + layer);

	return entry ? entry->inner : NULL;
}

static struct ranges **edit_set(struct heap_log *log, u64 space, enum layer layer)
{
	struct range empty = { .start = space * NR_LAYERS + layer, .size = 1 };
	struct range *entry = ranges_edit(&log->now.layers, empty.start);

	if (entry)
		return &entry->inner;
	ranges_insert(&log->now.layers, &empty);
	return edit_set(log, space, layer);
}

static void replace_set(struct heap_log *log, u64 space, enum layer layer, struct ranges *set)
{
	ranges_copy(set);
	ranges_remove(&log->now.layers, space * NR_LAYERS + layer);
	if (set)
		*edit_set(log, space, layer) = set;
}

static void insert_part(struct ranges **set, struct range range, u64 start, u64 end)
{
	range.start = start;
	range.size = end - start;
	if (start < end)
		ranges_insert(set, &range);
}

/* A mapping keeps its parts outside. A block that is overlapped was freed without our knowing. */
static void evict(struct ranges **set, enum layer layer, u64 start, u64 end)
{
	const struct range *found;

	while (start < end && (found = ranges_before(*set, end - 1)) &&
	       found->start + found->size > start) {
		struct range old = *found;

		ranges_remove(set, old.start);
		if (layer == MAPPINGS) {
			insert_part(set, old, old.start, start);
			insert_part(set, old, end, old.start + old.size);
		}
	}
}

static void apply_to_range(struct heap_log *log, const struct heap_change *change, enum layer layer)
{
	struct ranges **set = edit_set(log, change->space, layer);
	u64 end = change->address + change->size;

	evict(set, layer, change->address, end);
	if (heap_kind_adds(change->kind))
		insert_part(set, (struct range){ .time = change->time, .tag = change->site },
			    change->address, end);
}

static void apply(struct heap_log *log, const struct heap_change *change)
{
	if (change->kind == HEAP_FREE) {
		ranges_remove(edit_set(log, change->space, BLOCKS), change->address);
	} else if (heap_kind_has_size(change->kind)) {
		apply_to_range(log, change, change->kind == HEAP_MALLOC ? BLOCKS : MAPPINGS);
	} else if (change->kind == HEAP_FORGET) {
		ranges_free(log->now.layers);
		log->now.layers = NULL;
	} else {
		for (enum layer layer = 0; layer < NR_LAYERS; layer++)
			replace_set(log, change->space, layer, change->kind == HEAP_COPY ?
				    set_of(log, change->address, layer) : NULL);
	}
	log->now.time = change->time;
}

bool heap_log_find(struct heap_log *log, u32 pid, u64 address, u64 time, struct heap_block *block)
{
	if (time > log->footer.end_time)
		return false;
	if (time < log->now.time) {
		log->went_back = true;
		go_back(log, time);
	}
	for (; log->has_next && log->next.time <= time; fetch_change(log))
		apply(log, &log->next);

	for (enum layer layer = 0; layer < NR_LAYERS; layer++) {
		const struct range *range = ranges_find(set_of(log, pid, layer), address);

		if (!range)
			continue;
		*block = (struct heap_block){
			range->start, range->size, range->time, layer == MAPPINGS,
			log->sites.items[range->tag]
		};
		return true;
	}
	return false;
}

static const char *check(struct heap_log *log)
{
	const struct heap_footer *footer = &log->footer;

	if (footer->version > HEAP_VERSION)
		return "is from a newer pebs, or damaged";
	if (!footer->version || footer->size > (u64)log->end ||
	    footer->crc != crc32(0, (const u8 *)footer, offsetof(struct heap_footer, crc)))
		return "is damaged";
	log->changes = log->end - footer->size;
	list_add(&log->files, NULL);
	list_add(&log->sites, zalloc(sizeof(struct heap_site)));
	return check_frames(log) ? NULL : "is damaged";
}

struct heap_log *heap_log_open(int fd, const char **fault)
{
	struct heap_footer footer;
	struct heap_log *log;
	struct stat about;

	*fault = NULL;
	if (fstat(fd, &about) ||
	    !read_at(fd, &footer, sizeof(footer), about.st_size - sizeof(footer)) ||
	    memcmp(footer.magic, HEAP_MAGIC, sizeof(footer.magic)))
		return NULL;
	log = zalloc(sizeof(*log));
	log->fd = fd;
	log->footer = footer;
	log->end = about.st_size - sizeof(footer);
	*fault = check(log);
	if (*fault) {
		heap_log_close(log);
		return NULL;
	}
	go_back(log, 0);
	return log;
}

const struct heap_footer *heap_log_footer(const struct heap_log *log)
{
	return &log->footer;
}

void heap_log_close(struct heap_log *log)
{
	for (size_t i = 1; i < log->files.count; i++)
		free(((struct heap_file *)log->files.items[i])->path);
	list_free(&log->files);
	list_free(&log->sites);
	for (int i = 0; i < NR_SNAPSHOTS; i++)
		ranges_free(log->snapshots[i].layers);
	ranges_free(log->now.layers);
	free(log);
}
