// SPDX-License-Identifier: GPL-2.0
/* Getting the samples of a recording out of "perf script". */
#include <err.h>
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "input/recording.h"

#define MAGIC	"PERFILE2"

static char *find_filter(void)
{
	char *self = realpath("/proc/self/exe", NULL), *path;

	if (!self)
		err(EXIT_FAILURE, "cannot find /proc/self/exe");
	*strrchr(self, '/') = '\0';
	path = format("%s/" FILTER, self);
	free(self);
	if (access(path, R_OK))
		err(EXIT_FAILURE, "the installation is incomplete: %s", printable(path));
	return path;
}

/* What perf would say about these faults is misleading, or differs by version. */
static void check_file(const struct recording *recording)
{
	const char *name = recording->name;
	char magic[sizeof(MAGIC) - 1];
	struct stat about;
	size_t length;
	FILE *file;

	if (stat(recording->path, &about))
		err(EXIT_FAILURE, "cannot open the recording %s", name);
	if (!recording->force && about.st_uid && about.st_uid != geteuid())
		errx(EXIT_FAILURE, "%s belongs to another user; --force reads it anyway", name);
	if (!S_ISREG(about.st_mode))
		return;

	file = fopen(recording->path, "re");
	if (!file)
		err(EXIT_FAILURE, "cannot open the recording %s", name);
	length = fread(magic, 1, sizeof(magic), file);
	fclose(file);
	if (!length)
		errx(EXIT_FAILURE, "%s is empty", name);
	if (memcmp(magic, MAGIC, length))
		errx(EXIT_FAILURE, "%s is not a perf recording", name);
}

void recording_open(struct recording *recording, const char *detail)
{
	char *filter = find_filter();
	const char *const argv[] = {
		"perf", "script", "--input", recording->path, "--dlfilter", filter,
		"--dlarg", detail, recording->force ? "--force" : NULL, NULL
	};

	recording->name = printable(need(strdup(recording->path)));
	if (strcmp(recording->path, "-"))
		check_file(recording);
	child_start(&recording->perf, argv, STREAM_FD, STDOUT_FILENO);
	free(filter);
}

/* At the end of the stream. @whole says that it ended between two samples. */
static void finish(struct recording *recording, bool whole)
{
	int status = child_finish(&recording->perf);

	if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NOT_RUN)
		errx(EXIT_FAILURE, "perf is needed to read recordings; install it");
	if (status || !whole)
		errx(EXIT_FAILURE,
		     "perf cannot read %s: it is cut off, damaged, or from a newer perf",
		     recording->name);
	if (!recording->nr_samples)
		errx(EXIT_FAILURE,
		     "%s holds no samples; record for longer, or with a shorter period",
		     recording->name);
}

bool recording_next(struct recording *recording, struct stream_sample *sample)
{
	size_t length = fread(sample, 1, sizeof(*sample), recording->perf.output);

	if (length < sizeof(*sample)) {
		finish(recording, !length);
		return false;
	}
	recording->nr_samples++;
	return true;
}

void recording_branch(struct recording *recording, struct stream_branch *branch)
{
	if (!fread(branch, sizeof(*branch), 1, recording->perf.output))
		finish(recording, false);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *recording_name(struct recording *recording)
{
	static void *names;
	static char *text;
	static size_t room;
	char **slot;

	if (getdelim(&text, &room, '\0', recording->perf.output) < 0)
		finish(recording, false);
	slot = need(tsearch(printable(text), &names, compare_names));
	if (*slot == text)
		*slot = need(strdup(text));
	return *slot;
}
