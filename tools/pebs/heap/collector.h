/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HEAP_COLLECTOR_H
#define PEBS_HEAP_COLLECTOR_H

#include "heap/arena.h"
#include "lib/table.h"
#include "heap/writer.h"

/* Turns the notes of all threads, in the order of time, into a log. Starts as zeroes. */
struct translator {
	struct heap_writer writer;
	u64 time;		/* of the last change */
	bool blind;		/* Notes are being lost, so a block might never be seen to end. */
	struct table keys;	/* the library's keys of files and sites, with their numbers */
	struct table files, sites;	/* by content */
	struct table processes;	/* that are alive */
	u64 nr_allocations, nr_processes;
	u64 nr_dropped;		/* while blind */
	u64 nr_unlogged;	/* programs that were executed, and never loaded the library */
};

/* @payload follows the note in the arena, and has @room bytes. */
void translate(struct translator *translator, u32 pid, const struct note *note,
	       const void *payload, size_t room);
/* Some notes were lost from @time on, so no block is known to be live any longer. */
void translate_loss(struct translator *translator, u64 time);
/* Marks the processes that have ended. Once their notes are read, the second call ends them. */
void find_ended_processes(struct translator *translator);
void translate_ended_processes(struct translator *translator, u64 time);

/* Empties the arena. Starts as zeroes, but for @arena, @use_tsc and the writer's spool. */
struct collector {
	struct arena *arena;
	struct translator translator;
	bool use_tsc;
	struct moment {
		u64 ticks;	/* by the clock of the notes */
		u64 ns;
	} before, now;		/* This round reads the notes between the two. */
	double ns_per_tick;
	u64 searched;		/* when we last looked for threads that have ended */
	struct reading {
		u64 time;	/* of the next note, in ticks */
		u32 pid;
		u32 next, end;	/* places in the chunk */
		bool last;	/* Nothing will follow @end. */
	} readings[ARENA_CHUNKS];
	struct reading *queue[ARENA_CHUNKS];	/* a binary heap, earliest first */
	size_t queued;
};

/*
 * Reads all notes up to the present, and returns how many chunks it freed. The first call must
 * come before the first note.
 */
u32 collect(struct collector *collector);

#endif
