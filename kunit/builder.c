// SPDX-License-Identifier: GPL-2.0
/* Builds records word by word, in the order of the structures in Linux's asm/perf_event.h. */
#include "builder.h"

#define UNUSED	BIT(7)

static u64 *put_word(struct buffer *buffer, u64 value)
{
	u64 *word = &buffer->words[buffer->size / 8];

	buffer->size += 8;
	*word = value;
	return word;
}

static void put_fields(struct buffer *buffer, unsigned int part, unsigned int first,
		       unsigned int count)
{
	for (unsigned int n = first; n < first + count; n++)
		put_word(buffer, FIELD(part, n));
}

u64 *put_ds_record(struct buffer *buffer, unsigned int parts, unsigned int nr_branches)
{
	size_t start = buffer->size;
	u64 *header = put_word(buffer, parts | (u64)RETIRE_LATENCY << 32);

	put_fields(buffer, BASIC, 0, 3);
	if (parts & MEMORY)
		put_fields(buffer, MEMORY, 0, 4);
	if (parts & GPRS)
		put_fields(buffer, GPRS, 0, 18);
	if (parts & XMM)
		put_fields(buffer, XMM, 0, 32);
	if (parts & BRANCHES) {
		*header |= (u64)(nr_branches - 1) << 24;
		put_fields(buffer, BRANCHES, 0, 3 * nr_branches);
	}
	*header |= (u64)(buffer->size - start) << 48;
	return header;
}

/* Returns the header's bits 41:40. */
static u64 put_branch_part(struct buffer *buffer, unsigned int nr_branches)
{
	bool by_depth = nr_branches != 8 && nr_branches != 16;

	put_fields(buffer, UNUSED, 0, 2);
	put_word(buffer, by_depth ? nr_branches : 32);
	put_fields(buffer, UNUSED, 0, 3);
	put_fields(buffer, BRANCHES, 0, 3 * nr_branches);
	return by_depth ? 3 : nr_branches / 8;
}

u64 *put_fragment(struct buffer *buffer, unsigned int parts, unsigned int nr_branches)
{
	size_t start = buffer->size;
	u64 *header = put_word(buffer, BIT_ULL(30) | (parts & CONTINUED ? BIT_ULL(31) : 0));

	put_fields(buffer, UNUSED, 0, 1);
	if (parts & BASIC) {
		*header |= BIT_ULL(63);
		put_fields(buffer, BASIC, 0, 3);
		put_word(buffer, BIT(16) | RETIRE_LATENCY);
		put_fields(buffer, UNUSED, 0, 2);
	}
	if (parts & MEMORY) {
		*header |= BIT_ULL(62);
		put_fields(buffer, MEMORY, 0, 1);
		put_fields(buffer, UNUSED, 0, 4);
		put_fields(buffer, MEMORY, 1, 3);
	}
	if (parts & GPRS) {
		*header |= BIT_ULL(61);
		put_fields(buffer, GPRS, 0, 18);
		put_fields(buffer, UNUSED, 0, 2);
	}
	if (parts & XMM) {
		*header |= BIT_ULL(49);
		put_fields(buffer, UNUSED, 0, 2);
		put_fields(buffer, XMM, 0, 32);
	}
	if (parts & BRANCHES)
		*header |= put_branch_part(buffer, nr_branches) << 40;
	*header |= buffer->size - start;
	return header;
}

u64 *put_padding(struct buffer *buffer, size_t size)
{
	u64 *header = put_word(buffer, size);

	put_fields(buffer, UNUSED, 0, size / 8 - 1);
	return header;
}
