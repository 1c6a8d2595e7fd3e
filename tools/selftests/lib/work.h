/* SPDX-License-Identifier: GPL-2.0 */
/* Loops whose events are known exactly. @rounds must not be 0. */
#ifndef SELFTEST_WORK_H
#define SELFTEST_WORK_H

#include "base.h"

#define WORK_ACCESS_INSTRUCTIONS	5	/* a round of work_loads() or work_stores() */
#define WORK_SPIN_INSTRUCTIONS		2

/*
 * Round i makes one branch and one 8-byte access, to base + (i * stride) % size, from the
 * instruction at work_load_ip or work_store_ip. @size is a power of two.
 */
void work_loads(const void *base, size_t size, size_t stride, u64 rounds);
void work_stores(void *base, size_t size, size_t stride, u64 rounds);
/* Loads from @address once in @gap instructions, an even number from 6. */
void work_paced_loads(const void *address, u64 gap, u64 rounds);
/* Touches no memory. Its branch is at work_spin_ip. */
void work_spin(u64 rounds);

extern const char work_load_ip[], work_store_ip[], work_spin_ip[];

#endif
