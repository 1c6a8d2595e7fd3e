// SPDX-License-Identifier: GPL-2.0
/* The executable and the libraries of this process. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "heap/preload/loaded.h"

#if defined(DLFO_STRUCT_HAS_EH_DBASE) && !defined(OLD_GLIBC)

bool loaded_find(uintptr_t address, struct loaded_file *file)
{
	struct dl_find_object found;
	const Elf64_Ehdr *header;

	if (_dl_find_object((void *)address, &found))
		return false;
	*file = (struct loaded_file){
		.name = found.dlfo_link_map->l_name,
		.bias = found.dlfo_link_map->l_addr,
	};
	/* Where the executable's segments leave gaps, the map starts at the one that we hit. */
	if (!*file->name) {
		file->segments = (const void *)getauxval(AT_PHDR);
		file->nr_segments = getauxval(AT_PHNUM);
		return true;
	}
	header = found.dlfo_map_start;
	if (memcmp(header->e_ident, ELFMAG, SELFMAG) ||
	    header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) > (size_t)getpagesize())
		return true;
	file->segments = found.dlfo_map_start + header->e_phoff;
	file->nr_segments = header->e_phnum;
	return true;
}

#else /* Before glibc 2.35, as in RHEL 9, the only way takes the dynamic linker's lock. */

struct search {
	uintptr_t address;
	struct loaded_file *file;
};

static int try_file(struct dl_phdr_info *info, size_t size, void *data)
{
	struct search *search = data;

	(void)size;
	*search->file = (struct loaded_file){
		info->dlpi_name, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum
	};
	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &info->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD &&
		    search->address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz)
			return true;
	}
	return false;
}

bool loaded_find(uintptr_t address, struct loaded_file *file)
{
	return dl_iterate_phdr(try_file, &(struct search){ address, file });
}

#endif

const uint8_t *loaded_unwind_index(const struct loaded_file *file)
{
	for (size_t i = 0; i < file->nr_segments; i++)
		if (file->segments[i].p_type == PT_GNU_EH_FRAME)
			return (const uint8_t *)(file->bias + file->segments[i].p_vaddr);
	return NULL;
}

bool loaded_is_runtime(const struct loaded_file *file)
{
	static const char *const prefixes[] = {
		"libc.so", "libstdc++.so", "libc++.so", "libc++abi.so", "ld-linux",
		"libpebs-heap.so",
	};
	const char *name = basename(file->name);

	for (size_t i = 0; i < sizeof(prefixes) / sizeof(*prefixes); i++)
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

static void find_build_id(const struct loaded_file *file, const Elf64_Phdr *segment,
			  struct note_file *out)
{
	const char *at = (const char *)(file->bias + segment->p_vaddr);
	const char *end = at + segment->p_memsz;

	while (at + sizeof(Elf64_Nhdr) <= end) {
		const Elf64_Nhdr *note = (const void *)at;
		const char *name = at + sizeof(*note);
		const char *value = name + ((note->n_namesz + 3) & -4UL);

		at = value + ((note->n_descsz + 3) & -4UL);
		if (at > end || note->n_type != NT_GNU_BUILD_ID ||
		    note->n_namesz != sizeof("GNU") || memcmp(name, "GNU", sizeof("GNU")) ||
		    note->n_descsz > BUILD_ID_BYTES)
			continue;
		out->build_id_size = note->n_descsz;
		memcpy(out->build_id, value, note->n_descsz);
	}
}

/* Returns the length, without the zero byte. */
static size_t find_path(const char *name, char *path, size_t room)
{
	long length = 0;

	if (!*name) {
		length = syscall(SYS_readlink, "/proc/self/exe", path, room - 1);
		if (length > 0)
			return length;
		name = (const char *)getauxval(AT_EXECFN);
	}
	length = *name == '/' ? 0 : syscall(SYS_getcwd, path, room);
	if (length < 0 || length + strlen(name) >= room)
		return 0;
	if (length)
		path[length - 1] = '/';
	return stpcpy(path + length, name) - path;
}

bool loaded_define(const struct loaded_file *file, uint64_t key)
{
	struct note_file out = {};
	int error = errno;
	size_t length = find_path(file->name, out.path, sizeof(out.path));

	errno = error;
	for (size_t i = 0; i < file->nr_segments; i++)
		if (file->segments[i].p_type == PT_NOTE && file->segments[i].p_align <= 4)
			find_build_id(file, &file->segments[i], &out);
	return journal_define(NOTE_FILE, key, &out, offsetof(struct note_file, path) + length);
}
