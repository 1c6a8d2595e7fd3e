/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_FIELDS_H
#define PEBS_FIELDS_H

#include "names/binary.h"

/* A variable, or a part of one. */
struct type_node;

/* Where an offset falls in a variable. */
struct field {
	const char *path;	/* interned, such as "[].balance"; NULL if the type is not known */
	u64 offset;		/* within that part */
	bool exact;		/* the part has no parts that could be named */
	u64 element_bytes;	/* the stride of the outermost array on the path, or 0 */
};

/* NULL unless the debug information has a variable at this symbol's address. */
struct type_node *type_of_variable(struct binary *binary, u64 address);
struct field field_at(struct type_node *variable, u64 offset);

#endif
