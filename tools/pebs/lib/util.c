// SPDX-License-Identifier: GPL-2.0
/* Memory, text and option values. */
#include <err.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "lib/util.h"

void *need(void *allocated)
{
	if (!allocated)
		errx(EXIT_FAILURE, "out of memory");
	return allocated;
}

void list_add(struct list *list, const void *item)
{
	/* The room doubles whenever the count reaches a power of two. */
	if (!(list->count & (list->count - 1)))
		list->items = need(reallocarray(list->items, 2 * list->count + 2, sizeof(void *)));
	list->items[list->count++] = (void *)item;
	list->items[list->count] = NULL;
}

void list_sort(struct list *list, int (*compare)(const void *, const void *))
{
	if (list->count)
		qsort(list->items, list->count, sizeof(void *), compare);
}

char *format(const char *template, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, template);
	length = vasprintf(&text, template, arguments);
	va_end(arguments);
	return need(length < 0 ? NULL : text);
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

void print_json_string(const char *text)
{
	putchar('"');
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			putchar('\\');
		putchar(*text);
	}
	putchar('"');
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
