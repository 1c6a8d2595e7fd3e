/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_TASKS_H
#define PEBS_TASKS_H

#include "input/maps.h"

struct process {
	__s64 pid;
	struct maps *maps;
	u64 space;		/* a number for its address space, which exec replaces */
	size_t nr_threads;
	enum { STARTED, LOADING_PROGRAM, AWAITING_HEAP } stage;
	const struct file *program;
	u64 program_end;
	int ended_stacks;	/* of threads that have exited, and not yet reused */
	u64 ended_stack;	/* the start of the last of those, or 0 */
	struct binary *jit;	/* for names/ */
};

struct thread {
	__s64 tid;
	struct process *process;
	const char *name;	/* interned */
	u64 stack;		/* the start of its own, if that is known */
	u64 new_stack;		/* of the one that it mapped for its next thread */
	bool exited;
	u64 exit_time;
	struct thread *next_exited;
};

/* The threads and processes that are alive at the time of the last record. Starts as zeroes. */
struct tasks {
	struct table threads;
	struct table processes;
	struct table files;
	struct thread *last_found;
	struct thread *first_exited;
	struct thread *last_exited;
	u64 nr_spaces;
	/* perf's record of the kernel gives the address of one symbol. */
	const char *kernel_symbol;
	u64 kernel_symbol_address;
	struct build_id kernel_build_id;
};

/* Finds the thread, or makes one up. */
struct thread *tasks_thread(struct tasks *tasks, int pid, int tid);
/* NULL if it is not known. */
const struct thread *tasks_find_thread(const struct tasks *tasks, int tid);

/* The file with this path and build ID, for addresses that come from elsewhere than a sample. */
struct file *tasks_file(struct tasks *tasks, const char *path, struct build_id build_id);

/*
 * Follows a record of a mapping, a name, a fork or an exit, and ignores any other.
 * Returns false if it is damaged. Sets @exited to the thread that has exited, or NULL.
 */
bool tasks_follow(struct tasks *tasks, const struct perf_event_header *record, u64 time,
		  struct thread **exited);

#endif
