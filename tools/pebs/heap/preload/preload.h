/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The library that "pebs record --heap" preloads. It runs inside other people's programs, in
 * any state that they may call malloc() in. So it takes no lock, allocates nothing, opens no
 * descriptor, reaches no cancellation point and leaves errno alone.
 */
#ifndef PEBS_HEAP_PRELOAD_H
#define PEBS_HEAP_PRELOAD_H

#include <stddef.h>

#include "heap/arena.h"

#pragma GCC visibility push(hidden)

#define EXPORT		__attribute((visibility("default")))
#define unlikely(test)	__builtin_expect(!!(test), 0)

/* The registers that it takes to find the frames further out. */
struct frame {
	uintptr_t ip, sp, bp;
};

/* The frame that called the present function, which the first builtin gives a frame pointer. */
#define CALLER	(&(struct frame){						\
	.bp = *(uintptr_t *)__builtin_frame_address(0),				\
	.sp = (uintptr_t)__builtin_frame_address(0) + 2 * sizeof(uintptr_t),	\
	.ip = (uintptr_t)__builtin_return_address(0),				\
})

struct thread {
	struct chunk *chunk;
	uint64_t owner;		/* as in arena.owners */
	uint64_t time;		/* of the last note */
	uint64_t fork_key;
	const void *deleting;	/* operator delete has noted this, and will free() it */
	uint32_t used;		/* of the chunk's notes */
	bool writing;		/* for a signal handler that interrupts a note */
	bool in_allocator;	/* What the allocator maps for itself is no object. */
	bool in_new;		/* operator new will note the next malloc() */
};

/* Other kinds of thread-local storage are allocated with malloc(). */
extern __thread struct thread self __attribute((tls_model("initial-exec")));

/* process.c */
extern struct arena *arena;	/* NULL while nothing is logged */
extern size_t min_size;
extern bool use_tsc;
extern pid_t *process_id;	/* 0 in a child that has not been noticed yet */
void process_attach(void);
void process_notice_child(void);

/* journal.c */
bool journal_write(enum note_kind kind, uintptr_t address, size_t size, uint64_t key);
bool journal_define(enum note_kind kind, uint64_t key, const void *payload, size_t size);
void journal_seal(void);

/* site.c: returns the site's key, having defined the site if it is new. */
uint64_t site_of(const struct frame *caller);
/* Call it whenever an address may come to hold other code. */
void site_forget_code(void);

/* malloc.c */
void find_allocator(void);
void check_allocator(void);

/* new.c */
void find_operators(void);

static inline void note_added(enum note_kind kind, const void *address, size_t size,
			      const struct frame *caller)
{
	if (arena && address && size >= min_size)
		journal_write(kind, (uintptr_t)address, size, site_of(caller));
}

#pragma GCC visibility pop

#endif
