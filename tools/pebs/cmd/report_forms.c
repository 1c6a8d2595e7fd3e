// SPDX-License-Identifier: GPL-2.0
/* pebs report --html and --folded. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/folded.h"
#include "cmd/report_forms.h"
#include "render/html.h"
#include "render/text.h"

static const char *const page_keys[] = { "object", "function", "source", "thread" };

#define MAX_TABLES	(1 + ARRAY_SIZE(page_keys))
#define PERF_MAGIC	"PERFILE2"

static bool is_recording(const char *path)
{
	char start[sizeof(PERF_MAGIC)] = "";
	struct stat about;
	bool plain = !stat(path, &about) && S_ISREG(about.st_mode);
	int fd = plain ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	bool found = read(fd, start, strlen(PERF_MAGIC)) > 0 && !strcmp(start, PERF_MAGIC);

	close(fd);
	return found;
}

/* A bad name is refused before the long read, and an old page is left alone until after it. */
static void check_page_path(const char *path)
{
	char *directory = format("%s", path);

	*basename(directory) = '\0';
	if (is_recording(path))
		errx(EXIT_USAGE, "--html names the page to write, and %s is a recording",
		     intern(path));
	if (access(access(path, F_OK) ? *directory ? directory : "." : path, W_OK))
		err(EXIT_FAILURE, "cannot write %s", intern(path));
	free(directory);
}

static void write_page(const char *path, struct page *page)
{
	FILE *out = strcmp(path, "-") ? fopen(path, "we") : stdout;

	if (out)
		html_print(out, page);
	if (!out || ferror(out) || (out != stdout && fclose(out)))
		err(EXIT_FAILURE, "cannot write %s", intern(path));
}

static bool has_field(const struct header *header, u64 field)
{
	for (size_t i = 0; i < header->events.count; i++)
		if (((const struct event *)header->events.items[i])->attr.sample_type & field)
			return true;
	return false;
}

int report_html(struct reading *reading, const struct breakdown_request *request, const char *path)
{
	static struct breakdown tables[MAX_TABLES];
	static struct heatmap heatmap;
	static struct sharing sharing;
	struct page page = { .heatmap = &heatmap, .sharing = &sharing.report };
	struct list analyses = {};
	size_t count = 0;

	if (strcmp(path, "-"))
		check_page_path(path);
	if (request->nr_keys)
		breakdown_init(&tables[count++], &reading->names, request);
	for (size_t i = 0; i < ARRAY_SIZE(page_keys); i++) {
		struct breakdown_request own = *request;

		own.keys[0] = key_named(page_keys[i]);
		own.nr_keys = 1;
		if (request->nr_keys != 1 || request->keys[0] != own.keys[0])
			breakdown_init(&tables[count++], &reading->names, &own);
	}
	for (size_t i = 0; i < count; i++) {
		list_add(&analyses, &tables[i].analysis);
		list_add(&page.reports, &tables[i].report);
	}
	heatmap_init(&heatmap, &reading->names, &tables->report);
	list_add(&analyses, &heatmap.analysis);
	sharing_init(&sharing, &reading->names, default_top(false));
	list_add(&analyses, &sharing.analysis);
	read_for(reading, (struct analysis *const *)analyses.items);
	expect_samples(&tables->report);
	write_page(path, &page);
	return EXIT_SUCCESS;
}

static void warn_of_missing_stacks(const struct header *header)
{
	if (has_field(header, PERF_SAMPLE_STACK_USER))
		warnx("pebs does not unwind --call-graph dwarf; record with fp or lbr");
	else if (!has_field(header, PERF_SAMPLE_CALLCHAIN))
		warnx("%s has no call stacks, so each has one function; record with -g",
		      header->name);
}

int report_folded(struct reading *reading, const struct breakdown_request *request)
{
	static struct breakdown breakdown;
	struct breakdown_request own = *request;

	if (request->nr_keys == NR_KEYS)
		errx(EXIT_USAGE, "--folded takes at most %d keys", NR_KEYS - 1);
	own.keys[0] = &stack_key;
	for (size_t i = 0; i < request->nr_keys; i++)
		own.keys[i + 1] = request->keys[i];
	own.nr_keys++;
	breakdown_init(&breakdown, &reading->names, &own);
	read_for(reading, (struct analysis *[]) { &breakdown.analysis, NULL });
	expect_samples(&breakdown.report);
	warn_of_missing_stacks(breakdown.report.header);
	text_folded(stdout, &breakdown.report);
	return EXIT_SUCCESS;
}
