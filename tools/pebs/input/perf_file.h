/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_PERF_FILE_H
#define PEBS_PERF_FILE_H

#include "input/header.h"

/* The records in a file or a pipe, in the order in which perf wrote them. */
struct perf_file;

/*
 * Opens a recording, or standard input for "-", and fills in @header. Returns
 * its files: one, or more for the directory that perf record --threads makes.
 * Like the next function, it exits with the cause if the recording is unusable.
 */
struct list perf_files_open(struct header *header, const char *path, bool force);

/* Returns NULL at the end. A record holds until the next call. */
const struct perf_event_header *perf_file_next(struct perf_file *file);

/* Adds the bytes read so far, and all there are if that is known. */
void perf_file_progress(const struct perf_file *file, u64 *done, u64 *total);
void perf_file_close(struct perf_file *file);

/* Exits, saying that the recording is damaged and how. */
__noreturn void exit_damaged(const struct header *header, const char *fault);

#endif
