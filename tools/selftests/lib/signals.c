// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>

#include "selftest.h"
#include "signals.h"

static sigset_t wanted;

void signals_request(int fd)
{
	sigaddset(&wanted, SIGRTMIN);
	CHECK_CALL(sigprocmask(SIG_BLOCK, &wanted, NULL));
	CHECK_CALL(fcntl(fd, F_SETSIG, SIGRTMIN));
	CHECK_CALL(fcntl(fd, F_SETOWN, getpid()));
	CHECK_CALL(fcntl(fd, F_SETFL, O_ASYNC));
}

int signals_take(int *last_code)
{
	siginfo_t info;
	int count = 0;

	for (; sigtimedwait(&wanted, &info, &(struct timespec){}) > 0; count++)
		*last_code = info.si_code;
	return count;
}
