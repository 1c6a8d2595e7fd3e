// SPDX-License-Identifier: GPL-2.0
/* Showing how far the reading of a file has come. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "lib/progress.h"

#define INTERVAL_NS	(NS_PER_SECOND / 5)
#define WIPE_LINE	"\r\033[K"

static u64 due;
static bool shown;

void progress_show(const char *name, u64 done, u64 total)
{
	struct timespec clock;
	u64 now;

	clock_gettime(CLOCK_MONOTONIC, &clock);
	now = clock.tv_sec * NS_PER_SECOND + clock.tv_nsec;
	due = due ?: now + NS_PER_SECOND;
	if (now < due || !isatty(STDERR_FILENO))
		return;
	due = now + INTERVAL_NS;
	shown = true;
	if (total)
		fprintf(stderr, WIPE_LINE "pebs: reading %.50s: %.0f%%", name, 100. * done / total);
	else
		fprintf(stderr, WIPE_LINE "pebs: reading %.50s: %llu MiB", name, done >> 20);
}

void progress_end(void)
{
	if (shown)
		fputs(WIPE_LINE, stderr);
	shown = false;
}
