/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A page fault is an event with a data address that any machine can sample. These
 * programs make one at each address of interest. Dropping a page loses what was
 * written there, so they keep nothing in static data and end with _exit().
 */
#ifndef TOUCH_H
#define TOUCH_H

#include <sys/mman.h>
#include <unistd.h>

#define PAGE_BYTES	4096UL

/* It uses no stack, which might fault too. */
static __attribute((noinline)) void read_byte(const void *address)
{
	asm("cmpb $0, (%0)" : : "r" (address) : "cc", "memory"); /* the access */
}

static void touch(const void *address, int times)
{
	while (times--) {
		madvise((void *)((unsigned long)address & -PAGE_BYTES), PAGE_BYTES, MADV_DONTNEED);
		read_byte(address);
	}
}

#endif
