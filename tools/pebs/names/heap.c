// SPDX-License-Identifier: GPL-2.0
/* Naming a heap block after the program's own line that asked for it. */
#include <err.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/progress.h"
#include "names/binary.h"
#include "names/code.h"
#include "names/heap.h"

/* A call, with as much of its name as is known. */
struct caller {
	const struct code *code;
	const struct frame *frame;
};

static void open_log(struct names *names)
{
	struct recording *recording = names->recording;
	const char *path = recording->path;
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : STDIN_FILENO;
	const struct heap_footer *footer;
	const char *fault;

	names->sought_heap_log = true;
	names->heap_log = heap_log_open(fd, &fault);
	if (fault) {
		progress_end();
		errx(EXIT_FAILURE, "cannot name the data in %s: its heap log %s",
		     recording->header.name, fault);
	}
	footer = names->heap_log ? heap_log_footer(names->heap_log) : NULL;
	if (footer && footer->lost)
		header_note(&recording->header,
			    "the heap log lost %llu calls, so some blocks are not named",
			    footer->lost);
	if (footer && footer->min_size > 1)
		header_note(&recording->header, "heap blocks under %llu bytes were not logged",
			    footer->min_size);
}

bool heap_block_of(struct names *names, const struct sample *sample, struct heap_block *block)
{
	if (!names->sought_heap_log)
		open_log(names);
	return names->heap_log &&
	       heap_log_find(names->heap_log, sample->pid, sample->address, sample->time, block);
}

/* Whether a function only hands memory on, as those of the C++ library and xmalloc() do. */
static bool is_wrapper(const char *function)
{
	static const char *const patterns[] = {
		"std::*", "__gnu_cxx::*", "operator new*", "*::operator new*", "*alloc",
		"*allocate", "*malloc*", "*calloc*", "*realloc*", "*memalign*", "*strdup",
		"*strndup", "*mmap",
	};
	/* A compiler numbers the copies that it makes of a function, as in "xalloc.part.0". */
	char *name = need(strndup(function, strcspn(function, ".<")));
	bool found = false;

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		found |= !fnmatch(patterns[i], name, FNM_CASEFOLD);
	free(name);
	return found;
}

static struct code *code_of_call(struct names *names, const struct heap_file *logged, u64 address)
{
	struct build_id id = { .size = logged->build_id_size };
	struct binary *binary;
	struct file *file;

	id.size = id.size < MAX_BUILD_ID ? id.size : MAX_BUILD_ID;
	memcpy(id.bytes, logged->build_id, id.size);
	file = tasks_file(&names->recording->tasks, logged->path, id);
	binary = binary_of_file(names, file);
	for (size_t i = 0; i < binary->nr_segments; i++) {
		const GElf_Phdr *segment = &binary->segments[i];

		if (address - segment->p_vaddr < segment->p_filesz)
			return code_in_file(names, file,
					    address - segment->p_vaddr + segment->p_offset);
	}
	return code_in_file(names, file, address);
}

/* Returns false if the instruction, with all that was inlined there, belongs to wrappers. */
static bool find_own_call(struct code *code, struct caller *caller)
{
	const struct frame *frame = code_frames(code);

	*caller = (struct caller) { code, frame };
	if (!frame)
		return !code->symbol || !is_wrapper(code->symbol);
	while (frame && (is_system_header(frame->file) || is_wrapper(frame->function)))
		frame = frame->caller;
	caller->frame = frame ?: caller->frame;
	return frame;
}

/* If the log holds only wrappers, the outermost says most. Returns its place in the site. */
static size_t choose_caller(struct names *names, const struct heap_site *site,
			    struct caller *caller)
{
	size_t chosen = 0;

	for (size_t i = 0; i < site->depth && site->frames[i].file; i++) {
		chosen = i;
		if (find_own_call(code_of_call(names, site->frames[i].file,
					       site->frames[i].address - 1), caller))
			break;
	}
	return chosen;
}

static struct object *name_site(struct names *names, const struct heap_site *site, const char *kind)
{
	const char *function = UNKNOWN_NAME, *owner = NULL;
	struct caller caller = {};
	size_t chosen = choose_caller(names, site, &caller);
	struct object *object;
	char *text = NULL;

	if (caller.frame) {
		function = caller.frame->function;
		text = frame_name(caller.frame);
		owner = intern(text);
	} else if (caller.code) {
		function = caller.code->symbol ?:
				   intern_format("0x%llx", site->frames[chosen].address);
		owner = caller.code->binary->name;
	}
	free(text);
	function = intern_format("%s from %s", kind, function);
	object = object_get(names, OBJECT_HEAP_SITE, function, (size_t)owner);
	object->name = function;
	object->owner = owner;
	object->has_layout = true;
	text = caller.frame ? frame_portable_name(caller.frame) : NULL;
	object->portable_name = text ? intern_format("%s from %s", kind, text) : function;
	object->portable_owner = text ? NULL : owner;
	free(text);
	return object;
}

struct object *heap_object_of(struct names *names, const struct heap_block *block)
{
	struct heap_site *site = block->site;

	if (!site->user)
		site->user = name_site(names, site, block->mapped && site->depth ? "mmap" : "heap");
	return site->user;
}
