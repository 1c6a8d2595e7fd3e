/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_KUNIT_BUILDER_H
#define PEBS_KUNIT_BUILDER_H

#include <linux/bits.h>
#include <linux/types.h>

/* As in MSR_PEBS_DATA_CFG. Only a fragment of an architectural record can lack BASIC. */
#define MEMORY		BIT(0)
#define GPRS		BIT(1)
#define XMM		BIT(2)
#define BRANCHES	BIT(3)
#define ALL_PARTS	GENMASK(3, 0)
#define BASIC		BIT(4)
#define CONTINUED	BIT(5)

#define ARCHITECTURAL	0xf
#define RETIRE_LATENCY	0x1234

/* The value of word @n among those of a part that a sample uses. It is no valid header. */
#define FIELD(part, n)	(0xffff00000ffff001ULL | (u64)(part) << 40 | (u64)(n) << 4)

/* A PEBS buffer, as the hardware fills it. */
struct buffer {
	u64 words[1024];
	size_t size;
};

/* Each appends to the buffer, and returns the first word of what it wrote. */
u64 *put_ds_record(struct buffer *buffer, unsigned int parts, unsigned int nr_branches);
u64 *put_fragment(struct buffer *buffer, unsigned int parts, unsigned int nr_branches);
u64 *put_padding(struct buffer *buffer, size_t size);

#endif
