// SPDX-License-Identifier: GPL-2.0
/* Symbols that come as text: the kernel's, and those that a JIT compiler leaves for perf. */
#include <ctype.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "names/locate.h"

#define KERNEL		"[kernel.kallsyms]"
#define PAGE_BYTES	4096ULL

/* The kernel gives no sizes. The next symbol is the end of one only if it is as near as this. */
#define MAX_SYMBOL_BYTES	0x1000000

/* Takes over @path. The text is never freed, since symbols point into it. */
static char *read_list(char *path)
{
	int fd = open_regular(path);
	FILE *file = fd < 0 ? NULL : need(fdopen(fd, "r"));
	char *text = NULL;
	size_t room;

	if (file && getdelim(&text, &room, '\0', file) < 0) {
		if (!feof(file) && !ferror(file))
			out_of_memory();
		free(text);
		text = NULL;
	}
	if (file)
		fclose(file);
	return text;
}

static struct build_id running_kernel_id(void)
{
	u8 notes[PAGE_BYTES];
	int fd = open_regular(format("/sys/kernel/notes"));
	ssize_t length = read(fd, notes, sizeof(notes));
	struct cursor cursor = { .at = notes, .left = length > 0 ? length : 0 };

	close(fd);
	while (cursor.left) {
		u64 name_bytes = take_u32(&cursor), bytes = take_u32(&cursor);
		u32 type = take_u32(&cursor);
		const char *name = take(&cursor, (name_bytes + 3) / 4, 4);
		const u8 *content = take(&cursor, (bytes + 3) / 4, 4);

		if (!cursor.overrun && type == NT_GNU_BUILD_ID && name_bytes == sizeof("GNU") &&
		    !memcmp(name, "GNU", name_bytes))
			return build_id_from(content, bytes);
	}
	return (struct build_id) {};
}

/* Returns 0 if the list lacks the symbol, or hides its address from this user. */
static u64 address_in(const char *list, const char *name)
{
	char *pattern = format(" %s\n", name);
	const char *at = list ? strstr(list, pattern) : NULL;

	free(pattern);
	while (at && at > list && at[-1] != '\n')
		at--;
	return at ? strtoull(at, NULL, 16) : 0;
}

/* A line is "ADDRESS TYPE NAME", and for a module "\t[MODULE]". */
static bool parse_kernel_line(char *line, struct symbol *symbol, bool *is_code)
{
	char *rest;
	char type;

	*symbol = (struct symbol) { .start = strtoull(line, &rest, 16) };
	if (!is_kernel_address(symbol->start) || strnlen(rest, 4) < 4)
		return false;
	type = rest[1];
	rest += 3;
	symbol->raw_name = strsep(&rest, "\t");
	symbol->module = rest;
	symbol->binding = tolower(type) == 'w' ? BINDING_WEAK :
			  isupper(type) ? BINDING_GLOBAL : BINDING_LOCAL;
	*is_code = tolower(type) == 't' || tolower(type) == 'w';
	return tolower(type) != 'a';
}

/* Functions and variables alternate in modules, so each kind ends where the other starts. */
static void split_kernel_symbols(struct symbols *all)
{
	symbols_sort(all);
	for (size_t i = 0; i < all->count; i++) {
		struct symbol symbol = all->items[i];
		const struct symbol *next = i + 1 < all->count ? &all->items[i + 1] : NULL;
		struct symbols *into = symbol.cache;

		if (!next || next->start != symbol.end ||
		    strcmp(next->module ?: "", symbol.module ?: "")) {
			u64 page_end = (symbol.start + PAGE_BYTES) & -PAGE_BYTES;

			symbol.end = page_end < symbol.end ? page_end : symbol.end;
		}
		symbol.cache = NULL;
		symbols_add(into, symbol);
	}
	free(all->items);
}

/* After another boot the kernel lies @shift bytes away, and its modules anywhere. */
static void parse_kernel_list(struct binary *kernel, char *list, u64 shift)
{
	struct symbols all = {};
	struct symbol symbol;
	bool is_code;

	for (char *line; (line = strsep(&list, "\n"));) {
		if (!parse_kernel_line(line, &symbol, &is_code) || (shift && symbol.module))
			continue;
		symbol.start += shift;
		symbol.end = symbol.start + MAX_SYMBOL_BYTES;
		symbol.cache = is_code ? &kernel->functions : &kernel->variables;
		symbols_add(&all, symbol);
	}
	split_kernel_symbols(&all);
}

/* Takes over @path. Returns whether the list was of use. */
static bool try_kernel_list(struct binary *kernel, char *path, bool must_be_same_boot)
{
	const struct tasks *tasks = &kernel->names->recording->tasks;
	char *list = read_list(path);
	u64 listed = address_in(list, tasks->kernel_symbol ?: "_text");
	u64 shift = tasks->kernel_symbol_address ? tasks->kernel_symbol_address - listed : 0;

	if (!listed || (shift && must_be_same_boot)) {
		free(list);
		return false;
	}
	parse_kernel_list(kernel, list, shift);
	return true;
}

static void load_kernel(struct binary *kernel)
{
	struct build_id id = kernel->build_id, running = running_kernel_id();
	bool is_running = !id.size || !memcmp(id.bytes, running.bytes, sizeof(id.bytes));
	const char *symfs = kernel->names->recording->symfs;

	if (symfs && try_kernel_list(kernel, format("%s/proc/kallsyms", symfs), true))
		return;
	if (is_running && try_kernel_list(kernel, format("/proc/kallsyms"), !id.size))
		return;
	if (id.size && try_kernel_list(kernel, path_in_perf_cache(id, "/kallsyms"), false))
		return;
	kernel->fault = is_running && geteuid() ?
		"/proc/kallsyms hides the kernel's addresses from this user; use sudo" :
		"another kernel was recorded; give --symfs a tree that has its /proc/kallsyms";
}

struct binary *binary_of_kernel(struct names *names)
{
	struct build_id id = names->recording->tasks.kernel_build_id;

	if (names->kernel)
		return names->kernel;
	if (!id.size)
		id = header_build_id(&names->recording->header, intern(KERNEL));
	names->kernel = binary_get(names, KERNEL, id);
	load_kernel(names->kernel);
	return names->kernel;
}

/* A line is "START SIZE NAME". */
static void parse_jit_list(struct binary *jit, char *list)
{
	for (char *line; (line = strsep(&list, "\n"));) {
		struct symbol symbol = { .start = strtoull(line, &line, 16), .sized = true };

		symbol.end = symbol.start + strtoull(line, &line, 16);
		line[strcspn(line, "\r")] = '\0';
		symbol.raw_name = line + strspn(line, " ");
		if (symbol.start < symbol.end && *symbol.raw_name)
			symbols_add(&jit->functions, symbol);
	}
	symbols_sort(&jit->functions);
}

struct binary *binary_of_jit(struct names *names, struct process *process)
{
	const char *path;

	if (process->jit)
		return process->jit;
	path = intern_format("/tmp/perf-%lld.map", process->pid);
	process->jit = binary_get(names, path, (struct build_id) {});
	if (!process->jit->true_path) {
		process->jit->true_path = path;
		parse_jit_list(process->jit, read_list(path_in_symfs(names, path)));
	}
	return process->jit;
}
