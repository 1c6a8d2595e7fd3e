// SPDX-License-Identifier: GPL-2.0
/* Threads, processes and their mappings, as the kernel's records tell of them. */
#include <stdlib.h>
#include <sys/mman.h>

#include "input/tasks.h"

#define KERNEL_PREFIX	"[kernel.kallsyms]"
#define MAX_GUARD_BYTES	0x10000
#define MAX_HEAP_GAP	0x40002000
#define FILE_KEY_BYTES	offsetof(struct file, true_path)

/* A thread is still sampled in the kernel after the record of its exit. */
#define EXIT_GRACE_NS	NS_PER_SECOND

static void leave_process(struct tasks *tasks, struct thread *thread)
{
	struct process *process = thread->process;

	if (--process->nr_threads)
		return;
	if (table_find(&tasks->processes, process, sizeof(process->pid)) == process)
		table_remove(&tasks->processes, process, sizeof(process->pid));
	maps_release(process->maps);
	free(process);
}

/* An exited thread is freed when its grace is over, whether or not its ID is still its own. */
static void forget_id(struct tasks *tasks, struct thread *thread)
{
	if (tasks->last_found == thread)
		tasks->last_found = NULL;
	if (tasks_find_thread(tasks, thread->tid) == thread)
		table_remove(&tasks->threads, thread, sizeof(thread->tid));
}

static void free_exited(struct tasks *tasks, u64 time)
{
	struct thread *thread;

	while ((thread = tasks->first_exited) && thread->exit_time + EXIT_GRACE_NS < time) {
		tasks->first_exited = thread->next_exited;
		forget_id(tasks, thread);
		leave_process(tasks, thread);
		free(thread);
	}
}

static void set_stack_owner(struct process *process, u64 stack, int owner, const char *name)
{
	const struct mapping *found = maps_find(process->maps, stack);
	struct mapping mapping;

	if (!found || found->kind != MAPPING_STACK)
		return;
	mapping = *found;
	mapping.owner = owner;
	mapping.owner_name = name;
	maps_insert(&process->maps, mapping);
}

static void end_thread(struct tasks *tasks, struct thread *thread, u64 time)
{
	struct process *process = thread->process;

	thread->exited = true;
	thread->exit_time = time;
	if (tasks->first_exited)
		tasks->last_exited->next_exited = thread;
	else
		tasks->first_exited = thread;
	tasks->last_exited = thread;
	if (thread->tid == process->pid)
		return;
	set_stack_owner(process, thread->stack, thread->tid, thread->name);
	process->ended_stack = thread->stack;
	process->ended_stacks++;
}

static struct process *find_process(struct tasks *tasks, __s64 pid)
{
	struct process *process = table_get(&tasks->processes, &pid, sizeof(pid), sizeof(*process));

	process->space = process->space ?: ++tasks->nr_spaces;
	return process;
}

const struct thread *tasks_find_thread(const struct tasks *tasks, int tid)
{
	__s64 key = tid;

	return table_find(&tasks->threads, &key, sizeof(key));
}

struct thread *tasks_thread(struct tasks *tasks, int pid, int tid)
{
	struct thread *thread = tasks->last_found;
	__s64 key = tid;

	if (thread && thread->tid == tid)
		return thread;
	thread = table_get(&tasks->threads, &key, sizeof(key), sizeof(*thread));
	if (!thread->process) {
		thread->process = find_process(tasks, pid);
		thread->process->nr_threads++;
		thread->name = tid ? intern_format(":%d", tid) : intern("swapper");
	}
	tasks->last_found = thread;
	return thread;
}

/* Returns the thread that had the ID until now, if its exit was never told. */
static struct thread *free_id(struct tasks *tasks, int tid, u64 time)
{
	struct thread *old = (struct thread *)tasks_find_thread(tasks, tid);

	if (!old)
		return NULL;
	forget_id(tasks, old);
	if (old->exited)
		return NULL;
	end_thread(tasks, old, time);
	return old;
}

/* The C library maps a stack just before it starts a thread, unless it has one to reuse. */
static void give_stack(struct thread *parent, struct thread *child)
{
	struct process *process = child->process;

	child->stack = parent->new_stack;
	parent->new_stack = 0;
	if (!child->stack && process->ended_stacks) {
		if (process->ended_stacks-- == 1)
			child->stack = process->ended_stack;
		process->ended_stack = 0;
		/* It took one of several, and so the former owners no longer tell whose each is. */
		for (size_t i = 0; !child->stack && process->maps && i < process->maps->count; i++)
			if (process->maps->items[i].owner_name)
				set_stack_owner(process, process->maps->items[i].start, 0, NULL);
	}
	set_stack_owner(process, child->stack, child->tid, NULL);
}

static struct thread *follow_fork(struct tasks *tasks, struct cursor *body, u16 misc, u64 time)
{
	int pid = take_u32(body), parent_pid = take_u32(body);
	int tid = take_u32(body), parent_tid = take_u32(body);
	struct thread *parent, *child, *replaced;
	__s64 key = pid;

	/* perf makes these up for the tasks that it finds. Their names and mappings follow. */
	if (misc & PERF_RECORD_MISC_FORK_EXEC)
		return NULL;
	parent = tasks_thread(tasks, parent_pid, parent_tid);
	replaced = free_id(tasks, tid, time);
	if (pid != parent_pid && table_find(&tasks->processes, &key, sizeof(key)))
		table_remove(&tasks->processes, &key, sizeof(key));
	child = tasks_thread(tasks, pid, tid);
	child->name = parent->name;
	if (pid == parent_pid)
		give_stack(parent, child);
	else
		child->process->maps = maps_share(parent->process->maps);
	return replaced;
}

static struct thread *follow_exit(struct tasks *tasks, struct cursor *body, u64 time)
{
	struct thread *thread;

	/* The IDs of the process and of its parent. */
	take_u64(body);
	thread = (struct thread *)tasks_find_thread(tasks, take_u32(body));
	if (!thread || thread->exited)
		return NULL;
	end_thread(tasks, thread, time);
	return thread;
}

static void follow_name(struct tasks *tasks, struct cursor *body, u16 misc)
{
	int pid = take_u32(body), tid = take_u32(body);
	struct thread *thread = tasks_thread(tasks, pid, tid);
	struct process *process = thread->process;

	/* A thread that calls exec takes over the ID of the first, which has exited. */
	if (misc & PERF_RECORD_MISC_COMM_EXEC && thread->exited) {
		forget_id(tasks, thread);
		thread = tasks_thread(tasks, pid, tid);
		process = thread->process;
	}
	thread->name = intern(take_string(body, body->left));
	if (!(misc & PERF_RECORD_MISC_COMM_EXEC))
		return;
	maps_release(process->maps);
	*process = (struct process) {
		.pid = process->pid,
		.space = ++tasks->nr_spaces,
		.nr_threads = process->nr_threads,
		.stage = LOADING_PROGRAM,
	};
}

static struct file *find_file(struct tasks *tasks, struct file *key, const char *path)
{
	struct file *file;

	key->path = intern(path);
	file = table_get(&tasks->files, key, FILE_KEY_BYTES, sizeof(*file));
	file->true_path = file->true_path ?: need(strdup(path));
	return file;
}

struct file *tasks_file(struct tasks *tasks, const char *path, struct build_id build_id)
{
	return find_file(tasks, &(struct file) { .build_id = build_id }, path);
}

static enum mapping_kind kind_of(const char *path, bool shared)
{
	/* Private huge pages and a private /dev/zero come from a file only in name. */
	if (!strcmp(path, "//anon") || starts_with(path, "[anon:") ||
	    (!shared && (starts_with(path, "/anon_hugepage") || starts_with(path, "/dev/zero"))))
		return MAPPING_ANONYMOUS;
	if (!strcmp(path, "[stack]"))
		return MAPPING_STACK;
	return *path == '[' && !shared ? MAPPING_SPECIAL : MAPPING_FILE;
}

/*
 * A thread's stack is the anonymous memory just above a small guard. The C library
 * maps the two as one without access, and then opens the stack. The kernel may
 * merge it with memory above, and then tells of both as one mapping.
 */
static void separate_stack(struct thread *thread, struct mapping *mapping)
{
	struct maps **maps = &thread->process->maps;
	const struct mapping *guard = maps_find(*maps, mapping->start - 1);
	const struct mapping *known = maps_find(*maps, mapping->start);
	struct mapping stack = *mapping;

	if (!guard || guard->kind != MAPPING_ANONYMOUS || guard->accessible ||
	    mapping->start - guard->start > MAX_GUARD_BYTES)
		return;
	if (known && known->end < stack.end && (known == guard || known->kind == MAPPING_STACK))
		stack.end = known->end;
	if (!known || known->kind != MAPPING_STACK) {
		/* For a process that was running already, perf lists each mapping only once. */
		thread->new_stack = known == guard ? stack.start : 0;
		stack.kind = MAPPING_STACK;
		maps_insert(maps, stack);
	}
	mapping->start = stack.end;
	mapping->origin = stack.end;
}

/*
 * Since Linux 6.7, the heap is called [heap] only from its second growth on. It is the
 * first anonymous memory in the random gap above the program, which exec maps first.
 */
static bool starts_heap(struct process *process, const struct mapping *mapping)
{
	bool anonymous = mapping->kind == MAPPING_ANONYMOUS;

	if (process->stage == LOADING_PROGRAM && mapping->kind != MAPPING_STACK) {
		process->program = process->program ?: mapping->file;
		if (anonymous || mapping->file == process->program)
			process->program_end = mapping->end;
		else
			process->stage = AWAITING_HEAP;
	}
	if (process->stage != AWAITING_HEAP || mapping->kind == MAPPING_FILE ||
	    mapping->start - process->program_end > MAX_HEAP_GAP)
		return false;
	process->stage = STARTED;
	return anonymous;
}

static void add_mapping(struct tasks *tasks, struct thread *thread, struct mapping mapping)
{
	if (starts_heap(thread->process, &mapping)) {
		mapping.kind = MAPPING_SPECIAL;
		mapping.file = tasks_file(tasks, "[heap]", (struct build_id) {});
	}
	if (mapping.kind != MAPPING_FILE)
		mapping.origin = mapping.start;
	if (mapping.kind == MAPPING_STACK)
		mapping.owner = thread->process->pid;
	if (mapping.kind == MAPPING_ANONYMOUS && mapping.accessible)
		separate_stack(thread, &mapping);
	if (mapping.start < mapping.end)
		maps_insert(&thread->process->maps, mapping);
}

/* The part that PERF_RECORD_MMAP lacks. */
static void take_details(struct cursor *body, u16 misc, struct file *file, struct mapping *mapping)
{
	u32 protection;

	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		u8 size = take_u32(body);
		const u8 *bytes = take(body, MAX_BUILD_ID, 1);

		file->build_id.size = bytes && size <= MAX_BUILD_ID ? size : 0;
		if (bytes)
			memcpy(file->build_id.bytes, bytes, file->build_id.size);
	} else {
		file->device = take_u64(body);
		file->inode = take_u64(body);
		/* The inode's generation, which the records that perf makes up lack. */
		take_u64(body);
	}
	protection = take_u32(body);
	mapping->executable = protection & PROT_EXEC;
	mapping->accessible = protection != PROT_NONE;
	mapping->shared = take_u32(body) & MAP_SHARED;
}

static void follow_mapping(struct tasks *tasks, struct cursor *body, u32 type, u16 misc)
{
	unsigned int mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	int pid = take_u32(body), tid = take_u32(body);
	u64 start = take_u64(body), length = take_u64(body), offset = take_u64(body);
	struct mapping mapping = {
		.start = start,
		.end = start + length,
		.origin = start - offset,
		.executable = !(misc & PERF_RECORD_MISC_MMAP_DATA),
		.accessible = true,
	};
	struct file key = {};
	const char *path;

	if (type == PERF_RECORD_MMAP2)
		take_details(body, misc, &key, &mapping);
	path = take_string(body, body->left);
	if (mode == PERF_RECORD_MISC_KERNEL && starts_with(path, KERNEL_PREFIX)) {
		tasks->kernel_symbol = intern(path + strlen(KERNEL_PREFIX));
		tasks->kernel_symbol_address = offset;
		tasks->kernel_build_id = key.build_id;
	} else if (mode == PERF_RECORD_MISC_USER) {
		mapping.file = find_file(tasks, &key, path);
		mapping.kind = kind_of(path, mapping.shared);
		add_mapping(tasks, tasks_thread(tasks, pid, tid), mapping);
	}
}

bool tasks_follow(struct tasks *tasks, const struct perf_event_header *record, u64 time,
		  struct thread **exited)
{
	struct cursor body = record_body(record);

	free_exited(tasks, time);
	*exited = NULL;
	if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
		follow_mapping(tasks, &body, record->type, record->misc);
	else if (record->type == PERF_RECORD_COMM)
		follow_name(tasks, &body, record->misc);
	else if (record->type == PERF_RECORD_FORK)
		*exited = follow_fork(tasks, &body, record->misc, time);
	else if (record->type == PERF_RECORD_EXIT)
		*exited = follow_exit(tasks, &body, time);
	return !body.overrun;
}
