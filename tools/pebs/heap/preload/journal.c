// SPDX-License-Identifier: GPL-2.0
/* Appending notes to the thread's chunk of the arena. */
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "heap/preload/preload.h"

/* A recorder that frees no chunk for this many naps is taken to be stopped or dead. */
#define PATIENCE	1000
#define NAP_NS		1000000
#define PREFETCH_NOTES	8

__thread struct thread self;

static bool take_free_chunk(struct arena *shared)
{
	uint32_t first = shared->next_chunk;

	for (uint32_t i = 0; i < ARENA_CHUNKS; i++) {
		uint32_t index = (first + i) % ARENA_CHUNKS;
		uint64_t nobody = 0;

		if (shared->owners[index] ||
		    !atomic_compare_exchange_strong(&shared->owners[index], &nobody, self.owner))
			continue;
		atomic_store_explicit(&shared->next_chunk, index + 1, memory_order_relaxed);
		self.chunk = &shared->chunks[index];
		self.used = 0;
		return true;
	}
	return false;
}

/* It counts naps and not time, since the whole job may have been suspended. */
static bool wait_for_chunk(struct arena *shared)
{
	static const struct timespec nap = { .tv_nsec = NAP_NS };
	uint32_t freed = shared->freed_chunks, naps = 0;

	while (!shared->stalled && !shared->closed) {
		uint64_t start;

		if (take_free_chunk(shared))
			return true;
		start = monotonic_ns();
		syscall(SYS_nanosleep, &nap, NULL);
		shared->waited_ns += monotonic_ns() - start;
		naps = freed == shared->freed_chunks ? naps + 1 : 0;
		freed = shared->freed_chunks;
		if (naps == PATIENCE)
			shared->stalled = true;
	}
	return false;
}

/* After a fork, the child's thread still points at the parent's chunk. */
static inline bool has_own_chunk(void)
{
	return self.chunk && self.owner >> 32 == (uint64_t)*process_id;
}

void journal_seal(void)
{
	if (has_own_chunk())
		atomic_store_explicit(&self.chunk->published, self.used | CHUNK_SEALED,
				      memory_order_release);
	self.chunk = NULL;
}

static __attribute((noinline)) bool change_chunk(struct arena *shared)
{
	int error = errno;
	bool found;

	journal_seal();
	/* A child of vfork() borrows the thread's chunk, which must not end with that child. */
	if (self.owner >> 32 != (uint64_t)*process_id)
		self.owner = (uint64_t)*process_id << 32 |
			     (getpid() == *process_id ? gettid() : *process_id);
	found = wait_for_chunk(shared);
	if (shared->closed)
		arena = NULL;
	errno = error;
	return found;
}

static void count_loss(struct arena *shared)
{
	uint64_t never = 0;

	shared->lost_notes++;
	atomic_compare_exchange_strong(&shared->lost_since, &never, arena_clock(use_tsc));
}

static void set_writing(bool writing)
{
	atomic_signal_fence(memory_order_seq_cst);
	self.writing = writing;
	atomic_signal_fence(memory_order_seq_cst);
}

/* Returns room for @count notes. publish() must follow. */
static __always_inline struct note *reserve(uint32_t count)
{
	struct arena *shared = arena;

	if (unlikely(!shared))
		return NULL;
	if (unlikely(!*process_id)) {
		process_notice_child();
		if (!arena)
			return NULL;
	}
	set_writing(true);
	if (unlikely(!has_own_chunk() || self.used + count > CHUNK_NOTES) &&
	    !change_chunk(shared)) {
		count_loss(shared);
		set_writing(false);
		return NULL;
	}
	return &self.chunk->notes[self.used];
}

static inline void publish(uint32_t count)
{
	self.used += count;
	atomic_store_explicit(&self.chunk->published, self.used, memory_order_release);
	set_writing(false);
}

static bool interject(struct note note, const void *payload);

static __always_inline bool append(struct note note, const void *payload)
{
	uint32_t count = 1 + (payload ? notes_for(note.size) : 0);
	struct note *place;

	if (unlikely(self.writing))
		return interject(note, payload);
	place = reserve(count);
	if (!place)
		return false;
	/* The recorder's CPU was the last to have these cache lines. */
	asm("prefetchw %0" : : "m" (place[PREFETCH_NOTES]));
	/* No two notes of a thread have the same time, so that a merge keeps their order. */
	note.time = arena_clock(use_tsc);
	note.time = note.time > self.time ? note.time : self.time + 1;
	self.time = note.time;
	*place = note;
	if (payload)
		memcpy(place + 1, payload, note.size);
	publish(count);
	return true;
}

/* A signal handler has interrupted a note, so it takes a chunk of its own for one. */
static __attribute((noinline, cold)) bool interject(struct note note, const void *payload)
{
	struct thread interrupted = self;
	bool written;

	self.chunk = NULL;
	set_writing(false);
	written = append(note, payload);
	set_writing(true);
	journal_seal();
	self = interrupted;
	return written;
}

bool journal_write(enum note_kind kind, uintptr_t address, size_t size, uint64_t key)
{
	return append((struct note){ 0, kind, size, address, key }, NULL);
}

bool journal_define(enum note_kind kind, uint64_t key, const void *payload, size_t size)
{
	return append((struct note){ 0, kind, size, 0, key }, payload);
}
