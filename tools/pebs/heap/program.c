// SPDX-License-Identifier: GPL-2.0
/* Whether a program can be given a preloaded library. */
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "lib/process.h"
#include "heap/program.h"

/* The kernel's limits. */
#define FIRST_LINE_BYTES	256
#define MAX_INTERPRETERS	4

static bool is_program(const char *path)
{
	struct stat about;

	return !access(path, X_OK) && !stat(path, &about) && S_ISREG(about.st_mode);
}

static char *find_on_path(const char *command)
{
	char *directories = format("%s", getenv("PATH") ?: "/bin:/usr/bin"), *rest = directories;
	char *path = strchr(command, '/') ? format("%s", command) : NULL;

	while (!path && rest) {
		const char *directory = strsep(&rest, ":");

		path = format("%s/%s", *directory ? directory : ".", command);
		if (!is_program(path)) {
			free(path);
			path = NULL;
		}
	}
	free(directories);
	return path;
}

/* The dynamic linker ignores LD_PRELOAD if an exec changes the process's rights. */
static bool gains_rights(const char *path)
{
	struct statvfs mount;
	struct stat about;

	if (stat(path, &about) || statvfs(path, &mount) || mount.f_flag & ST_NOSUID)
		return false;
	return (about.st_mode & S_ISUID && about.st_uid != getuid()) ||
	       (about.st_mode & S_ISGID && about.st_gid != getgid()) ||
	       (getuid() && getxattr(path, "security.capability", NULL, 0) > 0);
}

static const char *fault_of_elf(int fd, const Elf64_Ehdr *header)
{
	char linker[FIRST_LINE_BYTES] = {};
	Elf64_Phdr segment;

	if (header->e_ident[EI_CLASS] != ELFCLASS64)
		return "is a 32-bit program";
	for (size_t i = 0; i < header->e_phnum; i++) {
		if (pread(fd, &segment, sizeof(segment), header->e_phoff + i * sizeof(segment)) !=
		    sizeof(segment) || segment.p_type != PT_INTERP)
			continue;
		if (pread(fd, linker, sizeof(linker) - 1, segment.p_offset) > 0 &&
		    starts_with(basename(linker), "ld-musl"))
			return "is linked with musl, not with glibc";
		return NULL;
	}
	return "is linked statically";
}

static void check_file(char *path, int interpreters)
{
	union {
		Elf64_Ehdr elf;
		char text[FIRST_LINE_BYTES + 1];
	} start = {};
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	const char *fault = NULL;

	if (read(fd, &start, FIRST_LINE_BYTES) > 0 && starts_with(start.text, ELFMAG))
		fault = fault_of_elf(fd, &start.elf);
	close(fd);
	if (starts_with(start.text, "#!") && interpreters < MAX_INTERPRETERS) {
		check_file(strtok(start.text + 2, " \t\n") ?: start.text, interpreters + 1);
		return;
	}
	if (!fault && gains_rights(path))
		fault = "is set-user-ID, set-group-ID or has file capabilities";
	if (fault)
		errx(EXIT_FAILURE, "--heap cannot preload its library into %s, which %s",
		     printable(path), fault);
}

void check_preloadable(const char *command)
{
	char *path = find_on_path(command);

	if (!path || !is_program(path))
		errx(EXIT_NOT_RUN, "cannot run %s: there is no such program",
		     printable(format("%s", command)));
	check_file(path, 0);
	free(path);
}
