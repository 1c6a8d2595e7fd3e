/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The shared memory through which the preloaded library hands its notes to "pebs record".
 *
 * A thread owns one chunk at a time and appends to it without a lock or a system call. The
 * recorder merges all chunks by time, and frees those that are sealed or whose thread has gone.
 * So what a thread has published survives _exit(), exec and SIGKILL, and the program holds no
 * descriptor that it could close.
 *
 * A note that takes memory away is published before the call that it describes, and one that
 * adds memory after it. So a note that comes late can be given a later time with no harm: until
 * it is published, nobody can use the new block, or get the old address again.
 */
#ifndef PEBS_HEAP_ARENA_H
#define PEBS_HEAP_ARENA_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Holds "SEGMENT:COOKIE", the System V identifier and arena.cookie, in decimal. */
#define ARENA_VARIABLE	"PEBS_HEAP"
#define ARENA_CHUNKS	8192
#define CHUNK_NOTES	127
#define CHUNK_SEALED	0x80000000U
#define SITE_FRAMES	8
#define BUILD_ID_BYTES	31

enum note_kind {
	NOTE_MALLOC,		/* address, size, key of the site */
	NOTE_FREE,		/* address */
	NOTE_MAP,		/* address, size, key of the site */
	NOTE_UNMAP,		/* address, size */
	NOTE_START,		/* The process has a new, empty address space. */
	NOTE_FORKING,		/* key of the fork, from the parent */
	NOTE_FORKED,		/* the same key, from the child */
	NOTE_EXEC,
	NOTE_EXEC_FAILED,
	NOTE_FILE,		/* key; a struct note_file of this size follows */
	NOTE_SITE,		/* key; an array of struct note_frame of this size follows */
};

struct note {
	uint64_t time;		/* by arena_clock() */
	uint64_t kind : 8, size : 56;
	uint64_t address;
	uint64_t key;
};

struct note_file {
	uint8_t build_id_size;
	uint8_t build_id[BUILD_ID_BYTES];
	char path[(CHUNK_NOTES - 2) * sizeof(struct note)];
};

struct note_frame {
	uint64_t file_key;
	uint64_t address;	/* of the return, as the file's own headers count */
};

struct chunk {
	_Atomic uint32_t published;	/* how many notes, and CHUNK_SEALED */
	uint32_t padding[7];
	struct note notes[CHUNK_NOTES];
} __attribute((aligned(4096)));

struct arena {
	/* The recorder sets these before the program starts. */
	uint64_t cookie;
	uint64_t min_size;
	uint64_t pid_namespace;
	uint64_t time_namespace;
	uint64_t use_tsc;

	_Atomic uint32_t closed;	/* Nobody reads any more. */
	_Atomic uint32_t stalled;	/* A thread has waited in vain, so no other need try. */
	_Atomic uint32_t next_chunk;	/* where to look for a free one */
	_Atomic uint32_t freed_chunks;
	_Atomic uint64_t forks;
	_Atomic uint64_t waited_ns;
	_Atomic uint64_t lost_notes;
	_Atomic uint64_t lost_since;	/* the first loss that the recorder has not seen */
	_Atomic uint64_t own_allocators;	/* processes that never call our malloc() */
	_Atomic uint64_t other_namespaces;	/* processes whose ID or clock is not perf's */

	_Atomic uint64_t owners[ARENA_CHUNKS];	/* pid << 32 | tid, or 0 if the chunk is free */
	struct chunk chunks[ARENA_CHUNKS];
};

/* How many notes' room a payload takes. */
static inline uint64_t notes_for(uint64_t bytes)
{
	return (bytes + sizeof(struct note) - 1) / sizeof(struct note);
}

/* "perf record -k monotonic" gives the samples this clock. */
static inline uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/*
 * The clock of the notes, which takes most of the library's time. Without the fence, the counter
 * could be read before a slow load from the block that is being freed.
 */
static inline uint64_t arena_clock(bool use_tsc)
{
	if (!use_tsc)
		return monotonic_ns();
	__builtin_ia32_lfence();
	return __builtin_ia32_rdtsc();
}

#endif
