// SPDX-License-Identifier: GPL-2.0
/* Programs and libraries, read with libdw. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdlib.h>

#include "names/locate.h"
#include "names/stubs.h"

#define PAGE_BYTES	4096ULL

/* A binary is mentioned if it caused more than one in so many look-ups to fail. */
#define WORTH_A_NOTE	100
#define MAX_NOTES	5

/* libdw reports a file that does not fit in memory as it does one that has nothing. */
static void check_memory(void)
{
	if (errno == ENOMEM)
		out_of_memory();
}

/* Once the debug file is open, libdw asks again for the one that dwz made it share. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word sum, char **found_path)
{
	struct binary *binary = *data;
	const unsigned char *bytes = NULL;
	Dwarf_Addr unused;
	ssize_t size;
	int fd;

	(void)name, (void)base, (void)path, (void)sum, (void)found_path;
	if (binary->found_debug_file) {
		const void *shared = NULL;

		size = dwelf_dwarf_gnu_debugaltlink(dwfl_module_getdwarf(module, &unused), &link,
						    &shared);
		return size > 0 ? locate_debug_file(binary, build_id_from(shared, size), link) : -1;
	}
	size = dwfl_module_build_id(module, &bytes, &unused);
	fd = locate_debug_file(binary, build_id_from(bytes, size), link);
	binary->found_debug_file = fd >= 0;
	return fd;
}

static void read_segments(struct binary *binary, Elf *elf)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		binary->segments = make_room(binary->segments, binary->nr_segments,
					     sizeof(segment));
		binary->segments[binary->nr_segments++] = segment;
	}
}

static void read_sections(struct binary *binary, Elf *elf)
{
	size_t strings = 0;
	GElf_Shdr head;

	elf_getshdrstrndx(elf, &strings);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name;

		if (!gelf_getshdr(section, &head))
			continue;
		name = elf_strptr(elf, strings, head.sh_name) ?: "";
		binary->found_debug_file |= !strcmp(name, ".debug_info");
		if (head.sh_flags & SHF_ALLOC && !(head.sh_flags & SHF_TLS) && head.sh_size)
			symbols_add(&binary->sections, (struct symbol) {
				.start = head.sh_addr,
				.end = head.sh_addr + head.sh_size,
				.raw_name = name,
				.sized = true,
			});
	}
	symbols_sort(&binary->sections);
}

static void add_symbol(struct binary *binary, const GElf_Sym *entry, struct symbol symbol)
{
	const struct symbol *section = symbols_find(&binary->sections, symbol.start);
	int type = GELF_ST_TYPE(entry->st_info), binding = GELF_ST_BIND(entry->st_info);

	if (!section || !*symbol.raw_name)
		return;
	symbol.sized = entry->st_size;
	symbol.end = symbol.sized ? symbol.start + entry->st_size : section->end;
	symbol.binding = binding == STB_LOCAL ? BINDING_LOCAL :
			 binding == STB_WEAK ? BINDING_WEAK : BINDING_GLOBAL;
	if (binding != STB_LOCAL || type != STT_OBJECT)
		symbol.module = NULL;
	if (type == STT_FUNC || type == STT_GNU_IFUNC ||
	    (type == STT_NOTYPE && starts_with(section->raw_name, ".text")))
		symbols_add(&binary->functions, symbol);
	else if (type == STT_OBJECT && symbol.sized)
		symbols_add(&binary->variables, symbol);
}

/* The static symbols of each source file follow a symbol that names it. */
static void read_symbols(struct binary *binary)
{
	const char *source = NULL;
	int count;

	errno = 0;
	count = dwfl_module_getsymtab(binary->module);
	check_memory();
	for (int i = 1; i < count; i++) {
		struct symbol symbol = { .module = source };
		GElf_Word section;
		GElf_Addr address;
		GElf_Sym entry;

		symbol.raw_name = dwfl_module_getsym_info(binary->module, i, &entry, &address,
							  &section, NULL, NULL);
		symbol.start = address;
		if (symbol.raw_name && GELF_ST_TYPE(entry.st_info) == STT_FILE)
			source = symbol.raw_name;
		else if (symbol.raw_name && section != SHN_UNDEF && section != SHN_ABS)
			add_symbol(binary, &entry, symbol);
	}
	binary->stripped = !source;
}

static Elf *open_module(struct binary *binary, int fd)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debug_file };
	Dwfl *session = need(dwfl_begin(&callbacks));
	GElf_Addr bias;
	void **data;

	errno = 0;
	/* Placed at 0, the module has the addresses that its file gives. */
	binary->module = dwfl_report_elf(session, binary->name, binary->path, fd, 0, true);
	check_memory();
	dwfl_report_end(session, NULL, NULL);
	if (!binary->module)
		return NULL;
	dwfl_module_info(binary->module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
	*data = binary;
	return dwfl_module_getelf(binary->module, &bias);
}

static void load(struct binary *binary)
{
	Elf *elf;
	int fd;

	elf_version(EV_CURRENT);
	fd = locate_binary(binary);
	if (fd < 0)
		return;
	elf = open_module(binary, fd);
	if (!elf) {
		binary->module = NULL;
		binary->fault = intern_format("cannot read %s: %s", binary->path, dwfl_errmsg(-1));
		return;
	}
	read_segments(binary, elf);
	read_sections(binary, elf);
	read_symbols(binary);
	add_stubs(&binary->functions, elf);
	symbols_sort(&binary->functions);
	symbols_sort(&binary->variables);
}

struct binary *binary_get(struct names *names, const char *path, struct build_id build_id)
{
	struct binary key = { .path = intern(path), .build_id = build_id };
	struct binary *binary = table_get(&names->binaries, &key, offsetof(struct binary, names),
					  sizeof(key));

	binary->names = names;
	binary->name = intern(basename(path));
	return binary;
}

struct binary *binary_of_file(struct names *names, struct file *file)
{
	struct build_id id = file->build_id;

	if (file->binary)
		return file->binary;
	if (!id.size)
		id = header_build_id(&names->recording->header, file->path);
	file->binary = binary_get(names, file->path, id);
	if (!file->binary->true_path) {
		file->binary->true_path = file->true_path;
		load(file->binary);
	}
	return file->binary;
}

/* Segments may share a page of the file, so only one with code is sure to be the one meant. */
static const GElf_Phdr *code_segment(const struct binary *binary, u64 offset)
{
	for (size_t i = 0; i < binary->nr_segments; i++) {
		const GElf_Phdr *segment = &binary->segments[i];

		if (segment->p_flags & PF_X && offset >= (segment->p_offset & -PAGE_BYTES) &&
		    offset < segment->p_offset + segment->p_filesz)
			return segment;
	}
	return NULL;
}

bool binary_code_address(const struct binary *binary, u64 offset, u64 *address)
{
	const GElf_Phdr *segment = code_segment(binary, offset);

	if (segment)
		*address = offset - segment->p_offset + segment->p_vaddr;
	return segment;
}

bool binary_load_bias(const struct binary *binary, const struct mapping *code, u64 *bias)
{
	u64 address;

	if (!binary_code_address(binary, code->start - code->origin, &address))
		return false;
	*bias = code->start - address;
	return true;
}

Dwarf *binary_dwarf(struct binary *binary, Dwarf_Addr *bias)
{
	Dwarf *dwarf;

	errno = 0;
	dwarf = binary->module ? dwfl_module_getdwarf(binary->module, bias) : NULL;
	check_memory();
	return dwarf;
}

/* The look-ups that failed for a reason that the user can mend. */
static double mendable(const struct binary *binary)
{
	double weight = binary->fault || binary->stripped ? binary->missed[LACKS_SYMBOL] : 0;

	if ((binary->fault || binary->module) && binary->missed[LACKS_DEBUG_INFO] > weight)
		return binary->missed[LACKS_DEBUG_INFO];
	return weight;
}

static int worst_first(const void *a, const void *b)
{
	const struct binary *left = *(void *const *)a, *right = *(void *const *)b;

	return compare_numbers(mendable(right), mendable(left)) ?:
	       strcmp(left->path, right->path);
}

static void explain(struct header *header, const struct binary *binary)
{
	if (binary->fault)
		header_note(header, "%s", binary->fault);
	else if (binary->stripped)
		header_note(header, "%s is stripped; install its debug symbols", binary->path);
	else
		header_note(header, "%s lacks debug information; build it with -g",
			    binary->path);
}

void names_explain(struct names *names)
{
	struct list troubled = {};
	struct binary *binary;

	for (size_t at = 0; (binary = table_next(&names->binaries, &at));)
		if (mendable(binary) * WORTH_A_NOTE > names->looked_up)
			list_add(&troubled, binary);
	list_sort(&troubled, worst_first);
	for (size_t i = 0; i < troubled.count && i < MAX_NOTES; i++)
		explain(&names->recording->header, troubled.items[i]);
	free(troubled.items);
}
