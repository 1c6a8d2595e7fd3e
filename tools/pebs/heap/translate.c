// SPDX-License-Identifier: GPL-2.0
/* From the library's notes to the entries of the log. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "heap/collector.h"

/* Spaces that hold a process's blocks while it forks or tries to execute a program. */
#define EXEC_SPACE(pid)	(1ULL << 32 | (pid))
#define FORK_SPACE(key)	(2ULL << 32 | (u32)(key))

struct keyed {
	u64 key;
	u64 number;
};

struct known_file {
	struct note_file content;
	u64 number;
};

struct known_site {
	struct heap_return returns[SITE_FRAMES];
	u64 number;
};

struct logged_process {
	u64 pid;
	bool executing;
	bool ended;
};

static u64 number_of(struct translator *translator, u64 key)
{
	const struct keyed *found = table_find(&translator->keys, &key, sizeof(key));

	return found ? found->number : 0;
}

static void set_number(struct translator *translator, u64 key, u64 number)
{
	struct keyed *entry = table_get(&translator->keys, &key, sizeof(key), sizeof(*entry));

	entry->number = number;
}

static void define_file(struct translator *translator, const struct note *note, const void *payload)
{
	struct note_file content = {};
	struct known_file *file;

	if (note->size >= sizeof(content))
		return;
	memcpy(&content, payload, note->size);
	if (content.build_id_size > BUILD_ID_BYTES)
		return;
	file = table_get(&translator->files, &content, sizeof(content), sizeof(*file));
	if (!file->number) {
		file->number = translator->files.count;
		heap_write_file(&translator->writer, content.path, strlen(content.path),
				content.build_id, content.build_id_size);
	}
	set_number(translator, note->key, file->number);
}

static void define_site(struct translator *translator, const struct note *note, const void *payload)
{
	const struct note_frame *frames = payload;
	struct heap_return returns[SITE_FRAMES] = {};
	size_t depth = note->size / sizeof(*frames);
	struct known_site *site;

	if (depth > SITE_FRAMES)
		return;
	for (size_t i = 0; i < depth; i++)
		returns[i] = (struct heap_return){
			number_of(translator, frames[i].file_key), frames[i].address
		};
	site = table_get(&translator->sites, returns, sizeof(returns), sizeof(*site));
	if (!site->number) {
		site->number = translator->sites.count;
		heap_write_site(&translator->writer, returns, depth);
	}
	set_number(translator, note->key, site->number);
}

static void advance(struct translator *translator, u64 time)
{
	if (time > translator->time)
		translator->time = time;
}

static void write_change(struct translator *translator, struct heap_change change)
{
	change.time = translator->time;
	heap_write_change(&translator->writer, &change);
}

static void clear(struct translator *translator, u64 space)
{
	write_change(translator, (struct heap_change){ .kind = HEAP_CLEAR, .space = space });
}

static void copy(struct translator *translator, u64 from, u64 to)
{
	write_change(translator,
		     (struct heap_change){ .kind = HEAP_COPY, .space = to, .address = from });
}

static void move(struct translator *translator, u64 from, u64 to)
{
	copy(translator, from, to);
	clear(translator, from);
}

static void change_range(struct translator *translator, enum heap_entry_kind kind, u32 pid,
			 const struct note *note)
{
	struct heap_change change = {
		.kind = kind, .space = pid, .address = note->address, .size = note->size
	};

	if (change.size > ~change.address)
		return;
	if (translator->blind) {
		translator->nr_dropped++;
		return;
	}
	if (heap_kind_adds(kind)) {
		change.site = number_of(translator, note->key);
		if (change.site > translator->sites.count)
			return;
		translator->nr_allocations++;
	}
	write_change(translator, change);
}

/* Also ends the exec that the process may have been in. */
static struct logged_process *process_of(struct translator *translator, u64 pid)
{
	size_t before = translator->processes.count;
	struct logged_process *process =
		table_get(&translator->processes, &pid, sizeof(pid), sizeof(*process));

	translator->nr_processes += translator->processes.count - before;
	if (process->executing)
		clear(translator, EXEC_SPACE(pid));
	process->executing = false;
	return process;
}

static void change_process(struct translator *translator, u32 pid, const struct note *note)
{
	struct logged_process *process;

	if (note->kind == NOTE_EXEC_FAILED)
		copy(translator, EXEC_SPACE(pid), pid);
	process = process_of(translator, pid);
	if (note->kind == NOTE_START) {
		clear(translator, pid);
	} else if (note->kind == NOTE_FORKED) {
		move(translator, FORK_SPACE(note->key), pid);
	} else if (note->kind == NOTE_EXEC) {
		move(translator, pid, EXEC_SPACE(pid));
		process->executing = true;
	}
}

void translate(struct translator *translator, u32 pid, const struct note *note,
	       const void *payload, size_t room)
{
	static const enum heap_entry_kind kinds[] = {
		[NOTE_MALLOC] = HEAP_MALLOC,
		[NOTE_FREE] = HEAP_FREE,
		[NOTE_MAP] = HEAP_MAP,
		[NOTE_UNMAP] = HEAP_UNMAP,
	};

	advance(translator, note->time);
	if (note->kind < ARRAY_SIZE(kinds))
		change_range(translator, kinds[note->kind], pid, note);
	else if (note->kind == NOTE_FORKING)
		copy(translator, pid, FORK_SPACE(note->key));
	else if (note->kind < NOTE_FILE)
		change_process(translator, pid, note);
	else if (note->kind == NOTE_FILE && note->size <= room)
		define_file(translator, note, payload);
	else if (note->kind == NOTE_SITE && note->size <= room)
		define_site(translator, note, payload);
}

void translate_loss(struct translator *translator, u64 time)
{
	advance(translator, time);
	write_change(translator, (struct heap_change){ .kind = HEAP_FORGET });
	translator->blind = true;
}

void find_ended_processes(struct translator *translator)
{
	struct logged_process *process;

	for (size_t at = 0; (process = table_next(&translator->processes, &at));)
		process->ended = kill(process->pid, 0) && errno == ESRCH;
}

void translate_ended_processes(struct translator *translator, u64 time)
{
	struct logged_process *process;
	struct list ended = {};

	advance(translator, time);
	for (size_t at = 0; (process = table_next(&translator->processes, &at));)
		if (process->ended)
			list_add(&ended, process);
	for (size_t i = 0; i < ended.count; i++) {
		process = ended.items[i];
		translator->nr_unlogged += process->executing;
		clear(translator, process->pid);
		clear(translator, EXEC_SPACE(process->pid));
		table_remove(&translator->processes, process, sizeof(process->pid));
	}
	list_free(&ended);
}
