// SPDX-License-Identifier: GPL-2.0
/* Finding the very build of a file that was recorded, and its debug file. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "names/locate.h"

#define DEBUG_DIRECTORY	"/usr/lib/debug"

struct build_id build_id_from(const void *bytes, ssize_t size)
{
	struct build_id id = {};

	if (size > 0) {
		id.size = size < MAX_BUILD_ID ? size : MAX_BUILD_ID;
		memcpy(id.bytes, bytes, id.size);
	}
	return id;
}

/* "ab/cdef", as both perf and the distributions file it. */
static char *path_by_id(const char *directory, struct build_id id, const char *suffix)
{
	char digits[2 * MAX_BUILD_ID + 1] = "";

	for (size_t i = 0; i < id.size; i++)
		sprintf(digits + 2 * i, "%02x", id.bytes[i]);
	return format("%s/.build-id/%.2s/%s%s", directory, digits, digits + 2, suffix);
}

char *path_in_symfs(const struct names *names, const char *path)
{
	return format("%s%s", names->recording->symfs ?: "", path);
}

/* perf record keeps a copy of each binary in which it took a sample. */
char *path_in_perf_cache(struct build_id id, const char *leaf)
{
	const char *chosen = getenv("PERF_BUILDID_DIR");
	char *cache = chosen ? format("%s", chosen) : format("%s/.debug", getenv("HOME") ?: "");
	char *path = path_by_id(cache, id, leaf);

	free(cache);
	return path;
}

int open_regular(char *path)
{
	struct stat about;
	int fd = -1;

	errno = EINVAL;
	if (!stat(path, &about) && S_ISREG(about.st_mode))
		fd = open(path, O_RDONLY | O_CLOEXEC);
	free(path);
	return fd;
}

static bool has_build_id(int fd, struct build_id wanted)
{
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	const void *bytes = NULL;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
	struct build_id found = build_id_from(bytes, size);

	elf_end(elf);
	/* An old perf pads a short ID with zeroes, and so do we. */
	return !memcmp(found.bytes, wanted.bytes, sizeof(found.bytes));
}

/* Closes the file if it is another build. */
static int check_build(int fd, struct build_id id)
{
	if (fd < 0 || !id.size || has_build_id(fd, id))
		return fd;
	close(fd);
	errno = ESTALE;
	return -1;
}

/* Takes over @path. */
static int open_build(char *path, struct build_id id)
{
	return check_build(open_regular(path), id);
}

/* The running kernel's. Its section headers come last. */
static int copy_own_vdso(void)
{
	const Elf64_Ehdr *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	int fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (fd < 0 || write(fd, image, image->e_shoff + image->e_shnum * image->e_shentsize) > 0)
		return fd;
	close(fd);
	return -1;
}

/* Without a build ID there is only the date to go by, and a copy has a date of its own. */
static bool is_newer_than_recording(const struct binary *binary, int fd)
{
	const struct recording *recording = binary->names->recording;
	struct stat about;

	return !binary->build_id.size && !recording->symfs && recording->header.modified &&
	       !fstat(fd, &about) && about.st_mtim.tv_sec * NS_PER_SECOND + about.st_mtim.tv_nsec >
				     recording->header.modified;
}

static const char *explain(const struct binary *binary, int error)
{
	const char *symfs = binary->names->recording->symfs ?: "";

	if (error == ESTALE)
		return intern_format("%s%s %s; give --symfs a tree that has the recorded build",
				     symfs, binary->path, "has been rebuilt or replaced");
	if (error == ENOENT)
		return intern_format("%s%s is missing; give --symfs a tree that has it", symfs,
				     binary->path);
	return intern_format("cannot read %s%s: %s", symfs, binary->path, strerror(error));
}

int locate_binary(struct binary *binary)
{
	static const char *const cached[] = { "/elf", "/vdso" };
	struct build_id id = binary->build_id;
	int fd = open_build(path_in_symfs(binary->names, binary->true_path), id), error = errno;

	if (fd >= 0 && is_newer_than_recording(binary, fd)) {
		close(fd);
		fd = -1;
		error = ESTALE;
	}
	for (size_t i = 0; fd < 0 && id.size && i < ARRAY_SIZE(cached); i++)
		fd = open_build(path_in_perf_cache(id, cached[i]), id);
	if (fd < 0 && !strcmp(binary->path, "[vdso]"))
		fd = check_build(copy_own_vdso(), id);
	/* The kernel's own mappings have no file that the user could supply. */
	if (fd < 0 && *binary->path == '/')
		binary->fault = explain(binary, error);
	return fd;
}

static void add_linked_paths(struct list *paths, const struct binary *binary, const char *link)
{
	const char *root = binary->names->recording->symfs ?: "", *path = binary->true_path;
	int length = basename(path) - path;

	list_add(paths, format("%s%.*s%s", root, length, path, link));
	list_add(paths, format("%s%.*s.debug/%s", root, length, path, link));
	list_add(paths, format("%s" DEBUG_DIRECTORY "%.*s%s", root, length, path, link));
}

int locate_debug_file(const struct binary *binary, struct build_id id, const char *link)
{
	char *directory = path_in_symfs(binary->names, DEBUG_DIRECTORY);
	struct list paths = {};
	int fd = -1;

	if (id.size) {
		list_add(&paths, path_by_id(directory, id, ".debug"));
		list_add(&paths, path_by_id(DEBUG_DIRECTORY, id, ".debug"));
		list_add(&paths, path_in_perf_cache(id, "/debug"));
	}
	if (link && *link == '/')
		list_add(&paths, path_in_symfs(binary->names, link));
	else if (link)
		add_linked_paths(&paths, binary, link);
	for (size_t i = 0; fd < 0 && i < paths.count; i++)
		fd = open_build(need(strdup(paths.items[i])), id);
	list_free(&paths);
	free(directory);
	return fd;
}
