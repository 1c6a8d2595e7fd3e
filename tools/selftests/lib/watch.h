/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A buffer whose accesses are the true answer of a test. The model is told to see no other
 * memory, so there counts are exact. Silicon also sees the test's own accesses.
 */
#ifndef SELFTEST_WATCH_H
#define SELFTEST_WATCH_H

#include "ring.h"

#define WATCH_STRIDE	8
#define WATCH_SIZE	SZ_1M
#define WATCH_WORDS	(WATCH_SIZE / WATCH_STRIDE)
#define SWEEP_WORDS	0x10000

/* Maps the buffer, which children share. Call it first. */
void *watch_buffer(void);
/* The same, with data sources that follow from the address. Returns the place of word 0. */
void *sweep_buffer(void);
/* Each reads or writes @count words in a row, from the start of the buffer, and wraps. */
void watch_loads(u64 count);
void watch_stores(u64 count);

/* The next sample that has an address in the buffer. On the model there may be no other. */
bool watch_next(struct ring *ring, struct sample *sample);
/* The index of the word that a sample accessed. */
u64 watch_word(const struct sample *sample);

/* Exact on the model; within 5% on silicon. */
#define CHECK_COUNT(value, expected) watch_check(__FILE__, __LINE__, #value, value, expected)
void watch_check(const char *file, int line, const char *text, s64 value, s64 expected);

#endif
