/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HEAP_WRITER_H
#define PEBS_HEAP_WRITER_H

#include <sys/types.h>

#include "heap/format.h"

struct heap_frame {
	struct heap_frame_header header;
	u8 bytes[HEAP_FRAME_BYTES];
};

/* A return address, as its file's own headers count. Files and sites count from 1; 0 is none. */
struct heap_return {
	u64 file;
	u64 address;
};

/* What is known of a frame that has been written. */
struct heap_extent {
	u64 end_time;
	u64 changes;
};

/* Writes a log. Starts as zeroes, but for @spool. */
struct heap_writer {
	int spool;		/* an empty file, for the changes until the recording is done */
	int error;		/* the errno of the first write that failed */
	u64 changes;		/* that it was given */
	struct list definitions;	/* frames of files and sites */
	struct list extents;	/* one for each frame of the spool */
	struct heap_frame frame;
	struct heap_change last;	/* in this frame */
};

/* Each defines the next number. */
void heap_write_file(struct heap_writer *writer, const char *path, size_t path_size,
		     const u8 *build_id, size_t build_id_size);
void heap_write_site(struct heap_writer *writer, const struct heap_return *returns, size_t depth);
/* The times must not decrease. */
void heap_write_change(struct heap_writer *writer, const struct heap_change *change);

/*
 * Appends as much of the log to @fd as there is room for, and frees the writer's memory. Changes
 * that did not fit are added to @footer->lost. Returns false if the file is left as it was.
 */
bool heap_append(struct heap_writer *writer, int fd, struct heap_footer *footer);

#endif
