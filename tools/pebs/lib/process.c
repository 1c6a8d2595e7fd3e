// SPDX-License-Identifier: GPL-2.0
/* Running other programs. No shell ever sees their arguments. */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/process.h"

static pid_t start_process(void)
{
	pid_t pid;

	fflush(stdout);
	pid = fork();
	if (pid < 0)
		err(EXIT_FAILURE, "cannot start a process");
	/* A perf that outlived us would keep the PMU. */
	if (!pid)
		prctl(PR_SET_PDEATHSIG, SIGTERM);
	return pid;
}

static __noreturn void execute(const char *const argv[])
{
	execvp(argv[0], (char *const *)argv);
	warn("cannot run %s", argv[0]);
	_exit(EXIT_NOT_RUN);
}

void child_start(struct child *child, const char *const argv[], int fd, int muted)
{
	int ends[2];

	if (pipe(ends))
		err(EXIT_FAILURE, "cannot make a pipe");
	child->pid = start_process();
	if (!child->pid) {
		close(ends[0]);
		dup2(ends[1], fd);
		dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), muted);
		execute(argv);
	}
	close(ends[1]);
	child->output = need(fdopen(ends[0], "r"));
}

int child_finish(struct child *child)
{
	int status;

	fclose(child->output);
	if (waitpid(child->pid, &status, 0) < 0)
		err(EXIT_FAILURE, "cannot wait for a process");
	return status;
}

char *output_of(const char *const argv[])
{
	struct child child;
	char *text = NULL;
	size_t room;
	bool empty;

	child_start(&child, argv, STDOUT_FILENO, STDERR_FILENO);
	empty = getdelim(&text, &room, '\0', child.output) < 0;
	if (child_finish(&child)) {
		free(text);
		return NULL;
	}
	if (empty)
		*(char *)need(text) = '\0';
	return text;
}

int run_in_foreground(const char *const argv[])
{
	static const int signals[] = {
		SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2
	};
	sigset_t awaited, before;
	siginfo_t info;
	int status;
	pid_t pid;

	sigemptyset(&awaited);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(&awaited, signals[i]);
	sigprocmask(SIG_BLOCK, &awaited, &before);

	pid = start_process();
	if (!pid) {
		sigprocmask(SIG_SETMASK, &before, NULL);
		execute(argv);
	}
	while (!waitpid(pid, &status, WNOHANG)) {
		if (sigwaitinfo(&awaited, &info) < 0 || info.si_signo == SIGCHLD)
			continue;
		/* The terminal's keys reach the whole process group by themselves. */
		if (info.si_code != SI_KERNEL || info.si_signo == SIGHUP)
			kill(pid, info.si_signo);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	return status;
}

void exit_like(int status)
{
	if (WIFEXITED(status))
		exit(WEXITSTATUS(status));

	/* A core file of ours would replace the workload's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(WTERMSIG(status), SIG_DFL);
	raise(WTERMSIG(status));
	exit(128 + WTERMSIG(status));
}
