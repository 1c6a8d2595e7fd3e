/* SPDX-License-Identifier: GPL-2.0 */
/* The part of "pebs record" that keeps the heap log. */
#ifndef PEBS_HEAP_RECORDER_H
#define PEBS_HEAP_RECORDER_H

#include "lib/util.h"

struct heap_recorder;

/* Exits with the reason if @command cannot be logged, or @recording cannot hold a log. */
struct heap_recorder *heap_recorder_start(const char *command, const char *recording, u64 min_size);
/* Adds the words that go before the command, so that it is logged and perf is not. */
void heap_recorder_add_prefix(const struct heap_recorder *recorder, struct list *line);
void heap_recorder_stop(struct heap_recorder *recorder);
/* Appends the log to the finished recording, and says how it went. Returns false if it is lost. */
bool heap_recorder_save(struct heap_recorder *recorder);

#endif
