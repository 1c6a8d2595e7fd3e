// SPDX-License-Identifier: GPL-2.0
/* Naming instructions. Each is looked up once. */
#include "names/lines.h"

static const char *name_function(const struct binary *binary, const struct symbol *symbol,
				 const char *name)
{
	if (!binary)
		return intern(UNKNOWN_NAME);
	return intern_format("%s (%s)", name ?: UNKNOWN_NAME,
			     symbol && symbol->module ? symbol->module : binary->name);
}

static void resolve(struct code *code)
{
	struct binary *binary = code->binary;
	struct symbol *symbol = NULL;

	code->address = code->offset;
	if (binary &&
	    (!binary->module || binary_code_address(binary, code->offset, &code->address)))
		symbol = symbols_find(&binary->functions, code->address);
	if (symbol) {
		symbol->cache = symbol->cache ?: (void *)demangle(symbol->raw_name);
		code->symbol = symbol->cache;
		code->is_entry = code->address == symbol->start;
	}
	code->function = name_function(binary, symbol, code->symbol);
}

static struct code *find_code(struct names *names, struct binary *binary, u64 offset)
{
	/* Without symbols, all of a binary's instructions have the same name. */
	u64 key[] = { (size_t)binary, binary && (binary->module || binary->functions.count) ?
				      offset : 0 };
	struct code *code = table_get(&names->codes, key, sizeof(key), sizeof(*code));

	if (!code->function)
		resolve(code);
	names->looked_up += names->weight;
	if (binary && !code->symbol)
		binary_lacks(binary, LACKS_SYMBOL);
	return code;
}

struct code *code_in_file(struct names *names, struct file *file, u64 offset)
{
	return find_code(names, binary_of_file(names, file), offset);
}

struct code *code_in_process(struct names *names, struct process *process, u64 address)
{
	const struct mapping *mapping;

	if (is_kernel_address(address))
		return find_code(names, binary_of_kernel(names), address);
	mapping = maps_find(process->maps, address);
	if (!mapping)
		return find_code(names, NULL, 0);
	if (mapping->kind == MAPPING_ANONYMOUS)
		return find_code(names, binary_of_jit(names, process), address);
	return code_in_file(names, mapping->file, address - mapping->origin);
}

struct code *code_of_sample(struct names *names, const struct sample *sample)
{
	if (sample->in_guest)
		return find_code(names, NULL, 0);
	return code_in_process(names, sample->thread->process, sample->ip);
}

bool is_system_header(const char *file)
{
	return strstr(file, "/usr/include/") || strstr(file, "/include/c++/") ||
	       starts_with(file, "/usr/lib/");
}

/* A line of <atomic> says nothing about which of its many callers was slow. */
static const struct frame *own_frame(const struct frame *frames)
{
	for (const struct frame *frame = frames; frame; frame = frame->caller)
		if (!is_system_header(frame->file))
			return frame;
	return frames;
}

const struct frame *code_frames(struct code *code)
{
	if (!code->binary)
		return NULL;
	if (!code->sought_frames) {
		code->frames = find_frames(code->binary, code->address);
		code->source = own_frame(code->frames);
		code->sought_frames = true;
	}
	if (!code->frames)
		binary_lacks(code->binary, LACKS_DEBUG_INFO);
	return code->frames;
}

const struct frame *code_source(struct code *code)
{
	return code_frames(code) ? code->source : NULL;
}

struct source_line code_line(struct code *code)
{
	if (!code->binary)
		return code->line;
	if (!code->sought_line) {
		code->line = find_line(code->binary, code->address);
		if (code->line.file && is_system_header(code->line.file) && code_frames(code))
			code->line = (struct source_line) {
				code->source->file, code->source->line
			};
		code->sought_line = true;
	}
	if (!code->line.file)
		binary_lacks(code->binary, LACKS_DEBUG_INFO);
	return code->line;
}

char *frame_name(const struct frame *frame)
{
	return format("%s:%d", basename(frame->file), frame->line);
}

char *frame_portable_name(const struct frame *frame)
{
	return format("%s%+d (%s)", frame->function, frame->line - frame->function_line,
		      basename(frame->file));
}
