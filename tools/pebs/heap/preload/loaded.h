/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HEAP_LOADED_H
#define PEBS_HEAP_LOADED_H

#include <link.h>

#include "heap/preload/preload.h"

/* An executable or a library, as it lies in memory. */
struct loaded_file {
	const char *name;	/* empty for the executable */
	uintptr_t bias;
	const Elf64_Phdr *segments;
	size_t nr_segments;
};

bool loaded_find(uintptr_t address, struct loaded_file *file);
/* Returns its .eh_frame_hdr, or NULL. */
const uint8_t *loaded_unwind_index(const struct loaded_file *file);
/* Whether it is the C or C++ library, the dynamic linker or ourselves. */
bool loaded_is_runtime(const struct loaded_file *file);
/* Writes a NOTE_FILE. */
bool loaded_define(const struct loaded_file *file, uint64_t key);

#endif
