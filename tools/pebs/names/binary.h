/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_BINARY_H
#define PEBS_BINARY_H

#include <elfutils/libdwfl.h>

#include "names/names.h"
#include "names/symbols.h"

/* What a look-up wanted and did not find. */
enum lack { LACKS_SYMBOL, LACKS_DEBUG_INFO, NR_LACKS };

/* A program or library. The kernel and a JIT compiler's code are binaries with only symbols. */
struct binary {
	const char *path;	/* interned */
	struct build_id build_id;
	/* The key ends here. */
	struct names *names;
	const char *name;	/* without the directory */
	const char *true_path;
	const char *fault;	/* why it cannot be used, as a sentence; or NULL */
	bool stripped;
	double missed[NR_LACKS];	/* the weight of the look-ups that failed */

	Dwfl_Module *module;
	bool found_debug_file;
	GElf_Phdr *segments;	/* those that are loaded */
	size_t nr_segments;
	struct symbols functions;
	struct symbols variables;
	struct symbols sections;
	struct line_index *lines;
	struct table *types;
};

static inline void binary_lacks(struct binary *binary, enum lack lack)
{
	binary->missed[lack] += binary->names->weight;
}

/* These never fail. They return a binary without symbols instead. */
struct binary *binary_of_file(struct names *names, struct file *file);
struct binary *binary_of_kernel(struct names *names);
struct binary *binary_of_jit(struct names *names, struct process *process);

/* Finds the binary, or adds one that has only its names. */
struct binary *binary_get(struct names *names, const char *path, struct build_id build_id);

/* Turns an offset in the file's code into the address that its symbols use. */
bool binary_code_address(const struct binary *binary, u64 offset, u64 *address);
/* How far from those addresses the binary lies, given the mapping of its code. */
bool binary_load_bias(const struct binary *binary, const struct mapping *code, u64 *bias);

/* NULL without debug information. An address in it is that of a symbol less @bias. */
Dwarf *binary_dwarf(struct binary *binary, Dwarf_Addr *bias);

#endif
