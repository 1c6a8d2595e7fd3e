/* SPDX-License-Identifier: GPL-2.0 */
/* Which heap block had an address at a given time, from the log of "pebs record --heap". */
#ifndef PEBS_HEAP_LOG_H
#define PEBS_HEAP_LOG_H

#include "heap/format.h"

struct heap_log;

struct heap_file {
	char *path;
	u8 build_id[HEAP_MAX_BUILD_ID];
	size_t build_id_size;
};

/* The calls that led to an allocation, innermost first, without the C and C++ libraries. */
struct heap_site {
	void *user;		/* NULL at first; for the caller to keep its name in */
	size_t depth;
	struct {
		const struct heap_file *file;	/* NULL for code that no file holds */
		u64 address;	/* of the return, as the file's own headers count */
	} frames[];
};

struct heap_block {
	u64 start;
	u64 size;
	u64 time;		/* of its allocation */
	bool mapped;		/* It comes from mmap(). */
	struct heap_site *site;	/* has no frames if it was lost */
};

/*
 * Checks the whole log at the end of the file @fd, which must stay open. Without one, it returns
 * NULL. If the log is unusable, it also sets @fault to words that follow "the heap log".
 */
struct heap_log *heap_log_open(int fd, const char **fault);
void heap_log_close(struct heap_log *log);
const struct heap_footer *heap_log_footer(const struct heap_log *log);

/* Times may come in any order, and cost least if they seldom go far back. */
bool heap_log_find(struct heap_log *log, u32 pid, u64 address, u64 time, struct heap_block *block);

#endif
