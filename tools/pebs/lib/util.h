/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_UTIL_H
#define PEBS_UTIL_H

#include <stdarg.h>

#include "omr/omr.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define EXIT_USAGE		2

#define __printf(text, first)	__attribute((format(printf, text, first)))
#define __noreturn		__attribute((noreturn))

#define NS_PER_SECOND		1000000000ULL

/* For a comparison function: negative, zero or positive, as @a is below, at or above @b. */
static inline int compare_numbers(double a, double b)
{
	return (a > b) - (a < b);
}

static inline int compare_u64(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static inline double ratio(double part, double whole)
{
	return whole ? part / whole : 0;
}

/* A growing array of pointers, which ends in NULL once it has an item. */
struct list {
	void **items;
	size_t count;
};

void list_add(struct list *list, const void *item);
/* Frees the items too. */
void list_free(struct list *list);
void list_sort(struct list *list, int (*compare)(const void *, const void *));
/* Brings the first @count items of that order to the front. Returns how many there are. */
size_t list_sort_first(struct list *list, size_t count, int (*compare)(const void *, const void *));

/* Exits with a message that names the limit, if one is set. */
__noreturn void out_of_memory(void);
/* Returns what an allocation returned, or exits if that is NULL. */
void *need(void *allocated);
void *zalloc(size_t bytes);
/* Returns @array with room for one more. It must have got its @count items in this way. */
void *make_room(void *array, size_t count, size_t item_bytes);
__printf(1, 2) char *format(const char *template, ...);
__printf(1, 0) char *vformat(const char *template, va_list arguments);
/* Lengthens *@text, which starts as NULL. The first part gets no @separator. */
void append(char **text, const char *separator, const char *more);

/* Replaces control characters and bytes that are not UTF-8 by '?', in place. */
char *printable(char *text);
bool starts_with(const char *text, const char *prefix);

/* Returns a text file without its last newline, or NULL. The caller frees it. */
char *read_text(const char *path);

__noreturn void exit_with_usage(const char *usage, int status);
/* These exit with a message if the command line is wrong. */
void expect_no_operand(int argc, char **argv);
unsigned long parse_number(const char *option, char *text, unsigned long min, unsigned long max);
unsigned int parse_choice(const char *option, char *text, const char *const *choices);

#endif
