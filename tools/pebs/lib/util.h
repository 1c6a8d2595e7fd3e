/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_UTIL_H
#define PEBS_UTIL_H

#include "omr/omr.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define EXIT_USAGE		2

#define __printf(text, first)	__attribute((format(printf, text, first)))
#define __noreturn		__attribute((noreturn))

/* A growing array of pointers, which ends in NULL once it has an item. */
struct list {
	void **items;
	size_t count;
};

void list_add(struct list *list, const void *item);
void list_sort(struct list *list, int (*compare)(const void *, const void *));

/* Returns what an allocation returned, or exits if that is NULL. */
void *need(void *allocated);
__printf(1, 2) char *format(const char *template, ...);

/* Replaces control characters and bytes that are not UTF-8 by '?', in place. */
char *printable(char *text);
/* @text must be printable. */
void print_json_string(const char *text);

static inline const char *json_bool(bool value)
{
	return value ? "true" : "false";
}

/* Returns a text file without its last newline, or NULL. The caller frees it. */
char *read_text(const char *path);

__noreturn void exit_with_usage(const char *usage, int status);
/* These exit with a message if the command line is wrong. */
void expect_no_operand(int argc, char **argv);
unsigned long parse_number(const char *option, char *text, unsigned long min, unsigned long max);
unsigned int parse_choice(const char *option, char *text, const char *const *choices);

#endif
