/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_DATA_SRC_H
#define PEBS_DATA_SRC_H

#include "lib/util.h"

/* For --op, with NULL at the end. */
enum op { OP_LOAD, OP_STORE };
extern const char *const op_names[];

/* Where an access was served. Compared as bytes, sources sort from near to far. */
struct source {
	u8 level;
	bool missed;		/* it went beyond that level, to an unknown place */
	bool remote;
	u8 region;		/* PERF_MEM_REGION_*, or 0 */
	bool hitm;
};

struct source source_of(u64 data_src);

static inline bool is_op(u64 data_src, enum op op)
{
	return data_src & (op == OP_LOAD ? PERF_MEM_S(OP, LOAD) : PERF_MEM_S(OP, STORE));
}

bool source_is_known(struct source source);
const char *source_level(struct source source);
/* NULL unless the core reports regions. */
const char *source_region(struct source source);

/* The caller frees these. */
char *source_name(struct source source);
char *describe_data_src(u64 data_src);

#endif
