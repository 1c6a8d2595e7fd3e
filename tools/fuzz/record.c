// SPDX-License-Identifier: GPL-2.0
/*
 * libFuzzer target for the module's record parser. The first word of an input
 * chooses the format and the parts asked for, and the rest is the buffer.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "kunit/builder.h"
#include "kunit/record_rules.h"

/* libFuzzer's interface. */
int test_input(const u8 *data, size_t size) asm("LLVMFuzzerTestOneInput");
size_t mutate(u8 *data, size_t size, size_t max, unsigned int seed) asm("LLVMFuzzerCustomMutator");
size_t mutate_bytes(u8 *data, size_t size, size_t max) asm("LLVMFuzzerMutate");

static bool is_architectural(const u8 *data)
{
	return data[0] & 1;
}

int test_input(const u8 *data, size_t size)
{
	unsigned int records;
	const char *fault;

	if (size < sizeof(u64))
		return -1;
	fault = walk_records(is_architectural(data) ? ARCHITECTURAL : 4, data[1] & ALL_PARTS,
			     data + sizeof(u64), size - sizeof(u64), &records);
	if (fault) {
		warnx("%s", fault);
		abort();
	}
	return 0;
}

/* Random bytes seldom make a record, so one mutation in eight appends a good one. */
size_t mutate(u8 *data, size_t size, size_t max, unsigned int seed)
{
	unsigned int parts = seed >> 3, nr_branches = 8 + (seed >> 9) % 4 * 8;
	size_t end = size & ~(sizeof(u64) - 1);
	static struct buffer buffer;

	if (seed % 8 || !end)
		return mutate_bytes(data, size, max);

	buffer.size = 0;
	if (is_architectural(data))
		put_fragment(&buffer, parts, nr_branches);
	else
		put_ds_record(&buffer, parts & ALL_PARTS, nr_branches);
	if (end + buffer.size > max)
		return end;
	memcpy(data + end, buffer.words, buffer.size);
	return end + buffer.size;
}
