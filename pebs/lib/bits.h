/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LIB_BITS_H
#define PEBS_LIB_BITS_H

#include <linux/bitops.h>
#include <linux/types.h>

/* Removes the lowest bit from a mask that is not empty, and returns its number. */
static __always_inline unsigned int pebs_pop_bit(u64 *mask)
{
	unsigned int bit = __ffs64(*mask);

	*mask &= *mask - 1;
	return bit;
}

#endif
