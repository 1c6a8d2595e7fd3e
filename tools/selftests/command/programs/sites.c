// SPDX-License-Identifier: GPL-2.0
/*
 * Touches heap blocks. A comment gives the count and the name of the site on its line. Each block
 * is so large that dropping a page in its middle harms nothing.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "touch.h"

#define BYTES	100000
#define APART	__attribute((noipa))

static char *middle(void *block)
{
	return (char *)block + BYTES / 2;
}

static APART void *xmalloc(size_t size)
{
	return malloc(size) ?: (abort(), NULL);
}

static APART void *first_owner(void)
{
	char *block = malloc(BYTES); /* 11: heap from first_owner */

	touch(middle(block), 11);
	return block;
}

static inline void *second_owner(void)
{
	return calloc(1, BYTES); /* 12: heap from second_owner */
}

int main(void)
{
	char *first = first_owner(), *block, *text;
	unsigned long address = (unsigned long)first;

	free(first);
	block = second_owner();
	if ((unsigned long)block != address)
		abort();
	touch(middle(block), 12);

	text = xmalloc(BYTES); /* 13: heap from main */
	touch(middle(text), 13);
	memset(text, 'x', BYTES - 1);
	text[BYTES - 1] = '\0';
	touch(middle(strdup(text)), 14); /* 14: heap from main */

	block = mmap(NULL, BYTES, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); /* 15: mmap from main */
	touch(middle(block), 5);
	if (!fork()) {
		touch(middle(block), 10);
		_exit(0);
	}
	munmap(block, BYTES);
	wait(NULL);
	_exit(0);
}
