// SPDX-License-Identifier: GPL-2.0
/* Naming data addresses. */
#include <ctype.h>
#include <stdlib.h>

#include "names/heap.h"
#include "names/object.h"

/* No linker makes a binary of more mappings than this. */
#define MAX_SEGMENTS	8

struct query {
	struct names *names;
	const struct sample *sample;
	const struct maps *maps;
	const struct mapping *mapping;	/* NULL if none holds the address */
};

static struct object *object_in_process(struct names *names, enum object_kind kind,
					const void *what, u64 number, int pid)
{
	u64 key[] = { kind, (size_t)what, number, pid };

	return table_get(&names->objects, key, sizeof(key), sizeof(struct object));
}

struct object *object_get(struct names *names, enum object_kind kind, const void *what, u64 number)
{
	return object_in_process(names, kind, what, number, 0);
}

static void name_for_good(struct object *object, const char *name, const char *owner)
{
	object->name = name;
	object->portable_name = name;
	object->owner = owner;
	object->portable_owner = owner;
	object->has_layout = true;
}

/* A compiler numbers static variables, as in "calls.0" and "table.lto_priv.2". */
static size_t stem_length(const char *name)
{
	const char *dot = strrchr(name, '.');

	if (!dot || !isdigit(dot[1]))
		return strlen(name);
	return (strstr(name, ".lto_priv.") ?: strstr(name, ".llvm.") ?: dot) - name;
}

static bool has_namesake(const struct symbols *symbols, const struct symbol *symbol)
{
	size_t length = stem_length(symbol->raw_name);

	for (size_t i = 0; i < symbols->count; i++) {
		const char *other = symbols->items[i].raw_name;

		if (&symbols->items[i] != symbol && !strncmp(other, symbol->raw_name, length) &&
		    stem_length(other) == length)
			return true;
	}
	return false;
}

/* Static variables of one name are told apart by their source files and their numbers. */
static void name_variable(struct object *object, struct binary *binary, const struct symbol *symbol)
{
	const char *raw = symbol->raw_name, *number = raw + stem_length(raw);
	const char *name = demangle(intern_format("%.*s", (int)(number - raw), raw));
	const char *source = binary->module ? symbol->module : NULL;

	if ((!source && !*number) || !has_namesake(&binary->variables, symbol))
		number = "";
	else if (source && *source)
		name = intern_format("%s:%s", basename(source), name);
	name_for_good(object, name,
		      symbol->module && !binary->module ? intern(symbol->module) : binary->name);
	object->name = intern_format("%s%s", name, number);
	object->binary = binary;
	object->address = symbol->start;
}

/* @address is as the binary's symbols give it. */
static bool find_in_binary(const struct query *query, struct binary *binary, u64 address,
			   struct place *place)
{
	struct symbol *symbol = symbols_find(&binary->variables, address);
	enum object_kind kind = symbol ? OBJECT_VARIABLE : OBJECT_SECTION;

	symbol = symbol ?: symbols_find(&binary->sections, address);
	if (!symbol)
		return false;
	if (!symbol->cache) {
		symbol->cache = object_get(query->names, kind, symbol, 0);
		name_variable(symbol->cache, binary, symbol);
	}
	if (kind == OBJECT_SECTION && (starts_with(symbol->raw_name, ".data") ||
				       starts_with(symbol->raw_name, ".bss")))
		binary_lacks(binary, LACKS_SYMBOL);
	*place = (struct place) { symbol->cache, query->sample->address - address + symbol->start };
	return true;
}

static bool find_kernel_variable(const struct query *query, struct place *place)
{
	struct binary *kernel;

	if (!is_kernel_address(query->sample->address))
		return false;
	kernel = binary_of_kernel(query->names);
	if (kernel->fault)
		binary_lacks(kernel, LACKS_SYMBOL);
	return find_in_binary(query, kernel, query->sample->address, place);
}

/* The zeroed end of a binary's data is an anonymous mapping, just above those of its file. */
static const struct mapping *file_mapping(const struct query *query)
{
	const struct mapping *mapping = query->mapping;

	for (int i = 0; mapping && i < MAX_SEGMENTS && !mapping->shared; i++, mapping--) {
		if (mapping->kind == MAPPING_FILE)
			return mapping;
		if (mapping == query->maps->items || mapping[-1].end != mapping->start)
			break;
	}
	return NULL;
}

static const struct mapping *code_mapping(const struct maps *maps, const struct mapping *data)
{
	size_t index = data - maps->items;

	for (size_t distance = 0; distance < 2 * MAX_SEGMENTS; distance++) {
		/* 0, -1, 1, -2 and so on. Below the first it wraps around. */
		size_t near = distance % 2 ? index - distance / 2 - 1 : index + distance / 2;

		if (near < maps->count && maps->items[near].executable &&
		    maps->items[near].file->path == data->file->path)
			return &maps->items[near];
	}
	return NULL;
}

static bool find_variable(const struct query *query, struct place *place)
{
	const struct mapping *data = file_mapping(query);
	const struct mapping *code = data ? code_mapping(query->maps, data) : NULL;
	struct binary *binary;
	u64 bias;

	if (!code)
		return false;
	binary = binary_of_file(query->names, code->file);
	if (binary_load_bias(binary, code, &bias))
		return find_in_binary(query, binary, query->sample->address - bias, place);
	if (binary->fault && query->mapping - data <= 1)
		binary_lacks(binary, LACKS_SYMBOL);
	return false;
}

static bool find_block(const struct query *query, struct place *place)
{
	struct heap_block block;

	if (!heap_block_of(query->names, query->sample, &block))
		return false;
	*place = (struct place) { heap_object_of(query->names, &block), block.start };
	return true;
}

/* A child of fork has a copy of each stack, and runs on one of them. */
static const struct thread *living_owner(const struct query *query)
{
	const struct thread *sampled = query->sample->thread, *owner;

	if (sampled->tid == query->mapping->owner)
		return sampled;
	owner = tasks_find_thread(&query->names->recording->tasks, query->mapping->owner);
	return owner && owner->process == sampled->process ? owner : sampled;
}

static bool find_stack(const struct query *query, struct place *place)
{
	const struct mapping *mapping = query->mapping;
	const struct thread *owner;
	struct object *object;
	const char *name;

	if (!mapping || mapping->kind != MAPPING_STACK || !mapping->owner)
		return false;
	owner = mapping->owner_name ? NULL : living_owner(query);
	name = owner ? owner->name : mapping->owner_name;
	object = object_get(query->names, OBJECT_STACK, NULL, owner ? owner->tid : mapping->owner);
	/* A thread is often renamed after its start. Its stack goes by the last name. */
	if (object->thread_name != name) {
		object->thread_name = name;
		object->name = intern_format("stack of %s", name);
		object->portable_name = object->name;
		object->owner = intern_format("tid %lld", object->number);
	}
	*place = (struct place) { object, mapping->end };
	return true;
}

static const char *shared_name(const struct file *file)
{
	bool nameless = starts_with(file->path, "/dev/zero") ||
			starts_with(file->path, "/anon_hugepage");

	return nameless ? intern("shared memory") : file->path;
}

/* Many files that are gone may have had one name. */
static bool needs_inode(const struct file *file)
{
	return strstr(file->path, " (deleted)");
}

static bool find_file(const struct query *query, struct place *place)
{
	const struct mapping *mapping = query->mapping;
	const struct file *file;
	struct object *object;

	if (!mapping || mapping->kind != MAPPING_FILE)
		return false;
	file = mapping->file;
	object = object_get(query->names, OBJECT_FILE, file->path,
			    mapping->shared ? file->inode : 0);
	if (!object->name) {
		name_for_good(object, shared_name(file), NULL);
		if (object->number && needs_inode(file))
			object->owner = intern_format("inode %llu", file->inode);
	}
	*place = (struct place) { object, mapping->origin };
	return true;
}

static const char *describe_memory(const struct query *query)
{
	const struct mapping *mapping = query->mapping;

	if (query->sample->in_guest)
		return "guest memory";
	if (is_kernel_address(query->sample->address))
		return "kernel memory";
	if (!mapping)
		return query->sample->address ? "unknown memory" : "no address";
	if (mapping->kind == MAPPING_STACK)
		return "thread stack";
	if (mapping->kind == MAPPING_ANONYMOUS && *mapping->file->path != '[')
		return "anonymous memory";
	return mapping->file->path;
}

static bool find_memory(const struct query *query, struct place *place)
{
	const struct mapping *mapping = query->mapping;
	const char *what = describe_memory(query);
	bool everywhere = query->sample->in_guest || (__s64)query->sample->address <= 0;
	u64 start = mapping ? mapping->origin : 0;
	/* A process has one [heap], though the kernel may tell of it in pieces. */
	u64 number = mapping && mapping->kind != MAPPING_SPECIAL ? start : 0;
	struct object *object = object_in_process(query->names, OBJECT_MEMORY, what, number,
						  everywhere ? 0 : query->sample->pid);

	if (!object->name) {
		object->portable_name = intern(what);
		object->name = object->number ? intern_format("%s at 0x%llx", what, start) :
						object->portable_name;
		object->owner = everywhere ? NULL : intern_format("pid %d", query->sample->pid);
	}
	*place = (struct place) { object, start };
	return true;
}

struct finder {
	bool (*find)(const struct query *query, struct place *place);
};

/* The first that knows the address names it. The last knows every address. */
static const struct finder close_finders[] = {
	{ find_kernel_variable },
	{ find_variable },
	{ find_block },
	{ find_stack },
	{ find_file },
	{ find_memory },
};

static const struct finder mapping_finders[] = { { find_stack }, { find_file }, { find_memory } };

static struct place ask(const struct finder *finder, struct names *names,
			const struct sample *sample)
{
	struct query query = { names, sample, sample->thread->process->maps, NULL };
	struct place place;

	names->looked_up += names->weight;
	if (sample->in_guest) {
		find_memory(&query, &place);
		return place;
	}
	query.mapping = maps_find(query.maps, sample->address);
	while (!finder->find(&query, &place))
		finder++;
	return place;
}

struct place place_of_sample(struct names *names, const struct sample *sample)
{
	return ask(close_finders, names, sample);
}

struct place mapping_of_sample(struct names *names, const struct sample *sample)
{
	return ask(mapping_finders, names, sample);
}

struct field field_of_object(struct object *object, u64 offset)
{
	if (object->kind != OBJECT_VARIABLE)
		return field_at(NULL, offset);
	if (!object->sought_type)
		object->type = type_of_variable(object->binary, object->address);
	object->sought_type = true;
	if (!object->type)
		binary_lacks(object->binary, LACKS_DEBUG_INFO);
	return field_at(object->type, offset);
}

char *object_label(const struct object *object, const char *detail, bool portable)
{
	const char *name = portable ? object->portable_name : object->name;
	const char *owner = portable ? object->portable_owner : object->owner;

	return owner ? format("%s%s (%s)", name, detail, owner) : format("%s%s", name, detail);
}

char *field_label(const struct object *object, const char *path, u64 offset, bool portable)
{
	char *detail, *label;

	if ((path && !offset) || (portable && !object->has_layout))
		return object_label(object, path ?: "", portable);
	if (object->kind == OBJECT_STACK)
		detail = format("-0x%llx", -offset);
	else
		detail = format("%s+0x%llx", path ?: "", offset);
	label = object_label(object, detail, portable);
	free(detail);
	return label;
}

struct memory_address memory_address_of(const struct sample *sample)
{
	const struct mapping *mapping = maps_find(sample->thread->process->maps, sample->address);

	if (mapping && mapping->shared)
		return (struct memory_address) { mapping->file, sample->address - mapping->origin };
	return (struct memory_address) { NULL, sample->address };
}

char *memory_address_label(struct memory_address where, int pid)
{
	if (where.file && needs_inode(where.file))
		return format("0x%llx in %s (inode %llu)", where.address, shared_name(where.file),
			      where.file->inode);
	if (where.file)
		return format("0x%llx in %s", where.address, where.file->path);
	if (is_kernel_address(where.address))
		return format("0x%llx (kernel)", where.address);
	return format("0x%llx (pid %d)", where.address, pid);
}
