/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_MAPS_H
#define PEBS_MAPS_H

#include "input/header.h"

/* A file that was mapped. There is one for each path and identity. */
struct file {
	const char *path;	/* interned, and so printable */
	u64 device;
	u64 inode;
	struct build_id build_id;	/* if the mapping told it; the header may too */
	/* The key ends here. */
	char *true_path;
	struct binary *binary;	/* for names/ */
};

enum mapping_kind {
	MAPPING_FILE,		/* also shared memory, which the kernel keeps in a file */
	MAPPING_ANONYMOUS,
	MAPPING_STACK,
	MAPPING_SPECIAL,	/* such as [heap] and [vdso] */
};

struct mapping {
	u64 start;
	u64 end;
	u64 origin;		/* the address of offset 0, even if that part is not mapped */
	struct file *file;
	enum mapping_kind kind;
	int owner;		/* of a stack: the thread, or 0 if it is not known */
	const char *owner_name;	/* once that has exited */
	bool shared;
	bool executable;
	bool accessible;
};

/* The mappings of a process, ascending. Processes share them until one makes a change. */
struct maps {
	struct mapping *items;
	size_t count;
	size_t users;
};

/* NULL stands for no mappings. */
struct maps *maps_share(struct maps *maps);
void maps_release(struct maps *maps);

/* Replaces whatever it overlaps. The kernel does not tell of unmapping. */
void maps_insert(struct maps **maps, struct mapping mapping);
const struct mapping *maps_find(const struct maps *maps, u64 address);

#endif
