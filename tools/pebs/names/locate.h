/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LOCATE_H
#define PEBS_LOCATE_H

#include "names/binary.h"

/* Opens the build that was recorded. Otherwise it sets the binary's fault and returns -1. */
int locate_binary(struct binary *binary);
/* @link is the name in .gnu_debuglink, or NULL. Returns a descriptor or -1. */
int locate_debug_file(const struct binary *binary, struct build_id id, const char *link);

/* Takes over @path. It opens only regular files, since a recording may name anything. */
int open_regular(char *path);
/* These return a path that the caller frees. */
char *path_in_symfs(const struct names *names, const char *path);
char *path_in_perf_cache(struct build_id id, const char *leaf);

/* The size is 0 if @size is not that of a build ID. */
struct build_id build_id_from(const void *bytes, ssize_t size);

#endif
