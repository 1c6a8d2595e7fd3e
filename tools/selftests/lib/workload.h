/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A buffer whose accesses are the true answer of a test. The model is told to see no other
 * memory, so there counts are exact. Silicon also sees the test's own accesses.
 */
#ifndef SELFTEST_WORKLOAD_H
#define SELFTEST_WORKLOAD_H

#include "ring.h"

#define WORKLOAD_STRIDE	8
#define WORKLOAD_SIZE	SZ_1M
#define WORKLOAD_WORDS	(WORKLOAD_SIZE / WORKLOAD_STRIDE)
#define SWEEP_WORDS	0x10000

/* Maps the buffer, which children share. Call it first. */
void *workload_buffer(void);
/* The same, with data sources that follow from the address. Returns the place of word 0. */
void *sweep_buffer(void);
/* Each reads or writes @count words in a row, from the start of the buffer, and wraps. */
void workload_loads(u64 count);
void workload_stores(u64 count);

/* The next sample that has an address in the buffer. On the model there may be no other. */
bool workload_next(struct ring *ring, struct sample *sample);
/* The index of the word that a sample accessed. */
u64 workload_word(const struct sample *sample);

/* Exact on the model; within 5% on silicon. */
#define CHECK_COUNT(value, expected) workload_check(__FILE__, __LINE__, #value, value, expected)
void workload_check(const char *file, int line, const char *text, s64 value, s64 expected);

#endif
