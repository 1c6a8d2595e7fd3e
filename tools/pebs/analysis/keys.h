/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_KEYS_H
#define PEBS_KEYS_H

#include "names/names.h"

#define LINE_BYTES	64ULL
#define NR_KEYS		12

struct key_context {
	struct names *names;
	u64 page_bytes;
	/* Labels leave out what differs in another run or after a rebuild, and so may repeat. */
	bool portable;
};

/* What a sample has for a key. Only the key knows what the members mean. */
struct key_value {
	const void *what;
	const void *detail;
	u64 number;
};

/* Something that samples can be told apart by. */
struct key {
	const char *name;
	u64 needs;		/* PERF_SAMPLE_* */
	struct key_value (*value)(const struct key_context *context, const struct sample *sample);
	/* The caller frees it. */
	char *(*label)(const struct key_context *context, struct key_value value);
};

extern const struct key all_keys[NR_KEYS];

#endif
