/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_PROCESS_H
#define PEBS_PROCESS_H

#include <stdio.h>
#include <sys/types.h>

#include "lib/util.h"

/* The status of a program that could not be started, as in the shell. */
#define EXIT_NOT_RUN	127

struct child {
	pid_t pid;
	FILE *output;
};

/*
 * Starts a program whose descriptor @fd leads to @child->output. Its descriptor
 * @muted leads nowhere.
 */
void child_start(struct child *child, const char *const argv[], int fd, int muted);
/* Returns the wait status. */
int child_finish(struct child *child);

/* Returns the standard output of a program, or NULL if it failed. The caller frees it. */
char *output_of(const char *const argv[]);

/* Runs a program in our place, passing signals on to it. Returns the wait status. */
int run_in_foreground(const char *const argv[]);
/* Ends this process in the way that the wait status describes. */
__noreturn void exit_like(int status);

#endif
