// SPDX-License-Identifier: GPL-2.0
/* pebs decode: raw data-source words, through the module's own decoder. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/commands.h"
#include "cmd/options.h"
#include "lib/data_src.h"

#define SEPARATORS	" \t\r\n,;"
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

static const char usage[] =
	"usage: pebs decode --core CORE --op load|store [WORD...]\n"
	"Prints each hexadecimal data-source word, its data_src and its meaning.\n"
	"Without a WORD, reads them from standard input.\n"
	"  -o, --op OP         the event that gave the words: load or store\n"
	"  -c, --core CORE     one of these; omr is a bare OMR byte, and needs no --op:\n";

struct decoder {
	const struct omr_core *core;	/* NULL for bare OMR bytes */
	enum omr_access access;
	bool failed;
};

/* In the order of omr_cores[], whose final NULL stands for "omr". */
static const char *const *core_names(void)
{
	static struct list names;

	names.count = 0;
	for (size_t i = 0; omr_cores[i]; i++)
		list_add(&names, omr_cores[i]->name);
	list_add(&names, "omr");
	return (const char *const *)names.items;
}

/* Returns what is wrong with @text, or NULL. */
static const char *parse_word(const struct decoder *decoder, const char *text, u64 *word)
{
	char *end;

	errno = 0;
	*word = strtoull(text, &end, 16);
	if (*end || *text == '-' || *text == '+')
		return "is not a hexadecimal word";
	if (errno)
		return "has more than 64 bits";
	if (!decoder->core && *word > 0xff)
		return "is more than a byte";
	return NULL;
}

static void print_word(const struct decoder *decoder, u64 word)
{
	u64 data_src = decoder->core ? omr_decode(decoder->core, decoder->access, word) :
				       parse_omr_data_source(word);
	char *meaning = describe_data_src(data_src);

	printf("0x%0*llx\t0x%016llx\t%s\n", decoder->core ? 4 : 2, word, data_src, meaning);
	free(meaning);
}

/* @unit and @number say where @text came from, as in "line 3". */
static void decode_words(struct decoder *decoder, char *text, const char *unit, size_t number)
{
	text[strcspn(text, "#")] = '\0';
	for (char *token = strtok(text, SEPARATORS); token; token = strtok(NULL, SEPARATORS)) {
		u64 word;
		const char *fault = parse_word(decoder, token, &word);

		if (fault) {
			warnx("%s %zu: '%.40s' %s", unit, number, printable(token), fault);
			decoder->failed = true;
		} else {
			print_word(decoder, word);
		}
	}
}

static void decode_input(struct decoder *decoder)
{
	char *line = NULL;
	ssize_t length;
	size_t room;

	for (size_t number = 1; (length = getline(&line, &room, stdin)) >= 0; number++) {
		size_t mark = strlen(BYTE_ORDER_MARK);

		if (memchr(line, '\0', length))
			errx(EXIT_FAILURE, "line %zu has a zero byte; the input must be UTF-8 text",
			     number);
		if (strncmp(line, BYTE_ORDER_MARK, mark))
			mark = 0;
		decode_words(decoder, line + mark, "line", number);
	}
	if (ferror(stdin))
		err(EXIT_FAILURE, "cannot read the input");
	free(line);
}

static void parse_options(struct decoder *decoder, int argc, char **argv)
{
	static const struct option options[] = {
		{ "core", required_argument, NULL, 'c' },
		{ "op", required_argument, NULL, 'o' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	char *core = NULL, *op = NULL;
	int option;

	while ((option = getopt_long(argc, argv, "c:o:h", options, NULL)) != -1) {
		if (option == 'c')
			core = optarg;
		else if (option == 'o')
			op = optarg;
		else
			exit_with_usage(with_choices(usage, core_names()),
					option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
	}
	if (!core)
		errx(EXIT_USAGE, "--core is needed, since a word's meaning depends on it");
	decoder->core = omr_cores[parse_choice("--core", core, core_names())];
	if (decoder->core && !op)
		errx(EXIT_USAGE, "--op load or --op store is needed, since a word does not say");
	decoder->access = OMR_LOAD_LATENCY;
	if (op && parse_choice("--op", op, op_names) == OP_STORE)
		decoder->access = OMR_STORE_LATENCY;
	if (!decoder->core && decoder->access == OMR_STORE_LATENCY)
		errx(EXIT_USAGE, "a bare OMR byte decodes as a load; name the core for stores");
}

int cmd_decode(int argc, char **argv)
{
	struct decoder decoder = {};

	parse_options(&decoder, argc, argv);
	if (optind == argc)
		decode_input(&decoder);
	for (int i = optind; i < argc; i++)
		decode_words(&decoder, argv[i], "argument", i - optind + 1);
	return decoder.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
