/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_OBJECT_H
#define PEBS_OBJECT_H

#include "names/fields.h"

enum object_kind {
	OBJECT_VARIABLE,
	OBJECT_SECTION,		/* a part of a binary that no symbol covers */
	OBJECT_HEAP_SITE,	/* all the blocks from one place in the code */
	OBJECT_STACK,
	OBJECT_FILE,
	OBJECT_MEMORY,		/* a mapping, or less, of which no more is known */
};

/* Something that data addresses lie in. Its strings are interned. */
struct object {
	u64 kind;
	const void *what;	/* these three tell it from others of its kind */
	u64 number;
	u64 pid;
	/* The key ends here. */
	const char *name;		/* such as "accounts" or "stack of worker" */
	const char *owner;		/* such as "bank" or "tid 12"; may be NULL */
	const char *portable_name;	/* these two are the same in another run */
	const char *portable_owner;
	bool has_layout;		/* so are the offsets in it */

	const char *thread_name;	/* of a stack */
	struct binary *binary;		/* of a variable */
	u64 address;
	bool sought_type;
	struct type_node *type;
};

struct place {
	struct object *object;
	u64 start;		/* the address from which offsets count; a stack's is its top */
};

/* Where the sample's data address lies. These always find an object. */
struct place place_of_sample(struct names *names, const struct sample *sample);
/* The same, but looking no closer than at mappings. */
struct place mapping_of_sample(struct names *names, const struct sample *sample);

/* @offset counts from the place's start. */
struct field field_of_object(struct object *object, u64 offset);

/* Finds the object, or adds one whose name is NULL. */
struct object *object_get(struct names *names, enum object_kind kind, const void *what, u64 number);

/* "accounts (bank)", with @detail after the name. The caller frees it. */
char *object_label(const struct object *object, const char *detail, bool portable);
/* "accounts[].balance (bank)", or with no @path "accounts+0x40 (bank)". The caller frees it. */
char *field_label(const struct object *object, const char *path, u64 offset, bool portable);

/* Tells memory apart as the caches do: what processes share is the same in each. */
struct memory_address {
	const struct file *file;	/* of shared memory, or NULL */
	u64 address;			/* then the offset in that file */
};

struct memory_address memory_address_of(const struct sample *sample);
/* "0x1000 (pid 12)". The caller frees it. */
char *memory_address_label(struct memory_address where, int pid);

#endif
