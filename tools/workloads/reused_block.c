// SPDX-License-Identifier: GPL-2.0
/*
 * Two allocation sites take turns at one address, each for some microseconds. A sample's function
 * tells whose block it read. The same source is also built as C++.
 */
#include <stdlib.h>

#define WORDS	512
#define TURNS	200
#define APART	__attribute((noipa))

#ifdef __cplusplus
#define ALLOCATE()	(new long[WORDS]())
#define RELEASE(block)	(delete[](block))
#else
#define ALLOCATE()	calloc(WORDS, sizeof(long))
#define RELEASE(block)	free(block)
#endif

#define DEFINE_OWNER(name)					\
static APART void make_##name(long **block)			\
{								\
	*block = ALLOCATE();					\
}								\
								\
static APART void read_##name(const long *block)		\
{								\
	for (int i = 0; i < WORDS; i++)				\
		asm("cmpq $0, %0" : : "m" (block[i]) : "cc");	\
}

DEFINE_OWNER(even)
DEFINE_OWNER(odd)

int main(void)
{
	long *block, *first = NULL;

	for (int turn = 0; turn < 2 * TURNS; turn++) {
		(turn % 2 ? make_odd : make_even)(&block);
		first = first ?: block;
		if (block != first)
			return EXIT_FAILURE;
		(turn % 2 ? read_odd : read_even)(block);
		RELEASE(block);
	}
	return EXIT_SUCCESS;
}
