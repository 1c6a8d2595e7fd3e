// SPDX-License-Identifier: GPL-2.0
/* Memory, text and option values. */
#include <err.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <wchar.h>
#include <wctype.h>

#include "lib/progress.h"
#include "lib/util.h"

#define FEW_ITEMS	100

static void name_limit(int resource, char option)
{
	struct rlimit limit;

	if (!getrlimit(resource, &limit) && limit.rlim_cur != RLIM_INFINITY)
		errx(EXIT_FAILURE, "out of memory: ulimit -%c allows only %lu KiB", option,
		     limit.rlim_cur >> 10);
}

void out_of_memory(void)
{
	progress_end();
	name_limit(RLIMIT_AS, 'v');
	name_limit(RLIMIT_DATA, 'd');
	errx(EXIT_FAILURE, "out of memory");
}

void *need(void *allocated)
{
	if (!allocated)
		out_of_memory();
	return allocated;
}

void *zalloc(size_t bytes)
{
	return need(calloc(1, bytes));
}

void *make_room(void *array, size_t count, size_t item_bytes)
{
	/* The room doubles whenever the count reaches a power of two. */
	if (count & (count - 1))
		return array;
	return need(reallocarray(array, count ? 2 * count : 1, item_bytes));
}

void list_add(struct list *list, const void *item)
{
	/* The room doubles whenever the count reaches a power of two. */
	if (!(list->count & (list->count - 1)))
		list->items = need(reallocarray(list->items, 2 * list->count + 2, sizeof(void *)));
	list->items[list->count++] = (void *)item;
	list->items[list->count] = NULL;
}

void list_free(struct list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct list) {};
}

void list_sort(struct list *list, int (*compare)(const void *, const void *))
{
	if (list->count)
		qsort(list->items, list->count, sizeof(void *), compare);
}

size_t list_sort_first(struct list *list, size_t count, int (*compare)(const void *, const void *))
{
	void **items = list->items;

	if (count >= list->count || count > FEW_ITEMS) {
		list_sort(list, compare);
		return count < list->count ? count : list->count;
	}
	for (size_t i = 1; count && i < list->count; i++) {
		size_t at = i;

		/* An item beyond the first few is swapped straight with the last of those. */
		while (at) {
			size_t before = (at < count ? at : count) - 1;
			void *item = items[at];

			if (compare(&item, &items[before]) >= 0)
				break;
			items[at] = items[before];
			items[before] = item;
			at = before;
		}
	}
	return count;
}

char *vformat(const char *template, va_list arguments)
{
	char *text;

	return need(vasprintf(&text, template, arguments) < 0 ? NULL : text);
}

char *format(const char *template, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, template);
	text = vformat(template, arguments);
	va_end(arguments);
	return text;
}

void append(char **text, const char *separator, const char *more)
{
	char *longer = *text ? format("%s%s%s", *text, separator, more) : need(strdup(more));

	free(*text);
	*text = longer;
}

char *printable(char *text)
{
	char *at = text;

	while (*at) {
		wchar_t wide = *at;
		int length = *at & 0x80 ? mbtowc(&wide, at, MB_CUR_MAX) : 1;

		if (length > 0 && iswprint(wide))
			at += length;
		else
			*at++ = '?';
	}
	return text;
}

bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

char *read_text(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	ssize_t length;
	size_t room;

	if (!file)
		return NULL;
	length = getdelim(&text, &room, '\0', file);
	fclose(file);
	if (length < 0) {
		free(text);
		return NULL;
	}
	if (text[length - 1] == '\n')
		text[length - 1] = '\0';
	return text;
}

void exit_with_usage(const char *usage, int status)
{
	fputs(usage, status ? stderr : stdout);
	exit(status);
}

void expect_no_operand(int argc, char **argv)
{
	if (optind < argc)
		errx(EXIT_USAGE, "unexpected argument '%s'; see --help", printable(argv[optind]));
}

unsigned long parse_number(const char *option, char *text, unsigned long min, unsigned long max)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (end == text || *end || value < min || value > max)
		errx(EXIT_USAGE, "%s takes a number from %lu to %lu, not '%s'",
		     option, min, max, printable(text));
	return value;
}

unsigned int parse_choice(const char *option, char *text, const char *const *choices)
{
	for (unsigned int i = 0; choices[i]; i++)
		if (!strcasecmp(text, choices[i]))
			return i;

	fprintf(stderr, "pebs: %s cannot be '%s'; choose from:", option, printable(text));
	for (; *choices; choices++)
		fprintf(stderr, " %s", *choices);
	fputc('\n', stderr);
	exit(EXIT_USAGE);
}
