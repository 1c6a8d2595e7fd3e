// SPDX-License-Identifier: GPL-2.0
/* Encoding the heap log, and putting it behind a recording. */
#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <zlib.h>

#include "heap/writer.h"

#define MAX_NUMBER_BYTES	10
#define MAX_CHANGE_BYTES	(1 + 5 * MAX_NUMBER_BYTES)
#define MAX_DEFINITION_BYTES	(HEAP_MAX_PATH + HEAP_MAX_BUILD_ID + MAX_CHANGE_BYTES)
#define PAGE_BYTES		4096
/* perf cannot finish its recording on a full disk, so the log stops before that. */
#define ROOM_FOR_PERF		(16 << 20)

static inline u8 *put_number(u8 *at, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = value | 0x80;
	*at++ = value;
	return at;
}

static u8 *put_bytes(u8 *at, const void *bytes, size_t size)
{
	return mempcpy(put_number(at, size), bytes, size);
}

static struct heap_frame *frame_for_definition(struct heap_writer *writer)
{
	struct list *frames = &writer->definitions;
	struct heap_frame *frame = frames->count ? frames->items[frames->count - 1] : NULL;

	if (frame && frame->header.size + MAX_DEFINITION_BYTES <= HEAP_FRAME_BYTES)
		return frame;
	frame = zalloc(sizeof(*frame));
	list_add(frames, frame);
	return frame;
}

void heap_write_file(struct heap_writer *writer, const char *path, size_t path_size,
		     const u8 *build_id, size_t build_id_size)
{
	struct heap_frame *frame = frame_for_definition(writer);
	u8 *at = put_number(frame->bytes + frame->header.size, HEAP_FILE);

	at = put_bytes(put_bytes(at, path, path_size), build_id, build_id_size);
	frame->header.size = at - frame->bytes;
}

void heap_write_site(struct heap_writer *writer, const struct heap_return *returns, size_t depth)
{
	struct heap_frame *frame = frame_for_definition(writer);
	u8 *at = put_number(put_number(frame->bytes + frame->header.size, HEAP_SITE), depth);

	for (size_t i = 0; i < depth; i++)
		at = put_number(put_number(at, returns[i].file), returns[i].address);
	frame->header.size = at - frame->bytes;
}

/* Only the write after a short one tells why that was short. */
static bool write_all(struct heap_writer *writer, int fd, const void *bytes, size_t size)
{
	while (size) {
		ssize_t written = write(fd, bytes, size);

		if (written < 0) {
			writer->error = writer->error ?: errno;
			return false;
		}
		bytes += written;
		size -= written;
	}
	return true;
}

static size_t size_of(const struct heap_frame *frame)
{
	return sizeof(frame->header) + frame->header.size;
}

static bool write_frame(struct heap_writer *writer, int fd, struct heap_frame *frame)
{
	frame->header.crc = crc32(0, frame->bytes, frame->header.size);
	return write_all(writer, fd, frame, size_of(frame));
}

/* After a failure nothing more is written, since a log with a hole would name wrong blocks. */
static void flush(struct heap_writer *writer)
{
	struct statvfs disk;

	if (!fstatvfs(writer->spool, &disk) && disk.f_blocks &&
	    disk.f_bavail * disk.f_frsize < ROOM_FOR_PERF)
		writer->error = ENOSPC;
	if (writer->frame.header.size && !writer->error &&
	    write_frame(writer, writer->spool, &writer->frame)) {
		struct heap_extent *extent = need(malloc(sizeof(*extent)));

		*extent = (struct heap_extent){ writer->last.time, writer->changes };
		list_add(&writer->extents, extent);
	}
	writer->frame.header.size = 0;
	writer->last = (struct heap_change){};
}

void heap_write_change(struct heap_writer *writer, const struct heap_change *change)
{
	struct heap_change *last = &writer->last;
	struct heap_frame *frame = &writer->frame;
	u8 *at = frame->bytes + frame->header.size;
	u64 step = change->address - last->address;

	*at++ = change->kind | (change->space != last->space ? HEAP_NEW_SPACE : 0);
	if (change->space != last->space)
		at = put_number(at, change->space);
	at = put_number(at, change->time - last->time);
	if (heap_kind_has_address(change->kind)) {
		at = put_number(at, step << 1 ^ -(step >> 63));
		last->address = change->address;
	}
	if (heap_kind_has_size(change->kind))
		at = put_number(at, change->size);
	if (heap_kind_adds(change->kind))
		at = put_number(at, change->site);
	last->space = change->space;
	last->time = change->time;
	writer->changes++;
	frame->header.size = at - frame->bytes;
	if (frame->header.size + MAX_CHANGE_BYTES > HEAP_FRAME_BYTES)
		flush(writer);
}

/* The spool gives its room back as it is read, so that the log never takes it twice. */
static bool move_frame(struct heap_writer *writer, int fd, off_t *offset)
{
	struct heap_frame *frame = &writer->frame;
	off_t start = *offset & -PAGE_BYTES;

	if (pread(writer->spool, frame, sizeof(*frame), *offset) < 0) {
		writer->error = errno;
		return false;
	}
	*offset += size_of(frame);
	fallocate(writer->spool, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start,
		  *offset - start);
	return write_all(writer, fd, frame, size_of(frame));
}

/* Ends the log after @frames of changes, which take @footer->size with the definitions. */
static bool write_footer(struct heap_writer *writer, int fd, off_t start, size_t frames,
			 struct heap_footer *footer)
{
	static const struct heap_extent nothing;
	const struct heap_extent *kept = frames ? writer->extents.items[frames - 1] : &nothing;

	/* The next change may have had the same time as the last that was kept. */
	if (kept->changes < writer->changes)
		footer->end_time = kept->end_time ? kept->end_time - 1 : 0;
	footer->lost += writer->changes - kept->changes;
	footer->crc = crc32(0, (const u8 *)footer, offsetof(struct heap_footer, crc));
	footer->version = HEAP_VERSION;
	memcpy(footer->magic, HEAP_MAGIC, sizeof(footer->magic));
	return !ftruncate(fd, start + footer->size) && lseek(fd, 0, SEEK_END) >= 0 &&
	       write_all(writer, fd, footer, sizeof(*footer));
}

static bool write_log(struct heap_writer *writer, int fd, off_t start, struct heap_footer *footer)
{
	off_t moved = 0, kept = 0, before = 0;
	size_t frames = 0;

	footer->size = 0;
	for (size_t i = 0; i < writer->definitions.count; i++) {
		if (!write_frame(writer, fd, writer->definitions.items[i]))
			return false;
		footer->size += size_of(writer->definitions.items[i]);
	}
	for (; frames < writer->extents.count; frames++) {
		if (!move_frame(writer, fd, &moved)) {
			/* One whole frame makes way for the footer. */
			frames -= !!frames;
			kept = before;
			break;
		}
		before = kept;
		kept = moved;
	}
	footer->size += kept;
	return write_footer(writer, fd, start, frames, footer);
}

bool heap_append(struct heap_writer *writer, int fd, struct heap_footer *footer)
{
	off_t start = lseek(fd, 0, SEEK_END);
	bool done;

	flush(writer);
	done = write_log(writer, fd, start, footer);
	if (!done && ftruncate(fd, start))
		writer->error = errno;
	list_free(&writer->definitions);
	list_free(&writer->extents);
	return done;
}
