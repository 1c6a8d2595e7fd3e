/* SPDX-License-Identifier: GPL-2.0 */
/* An event's O_ASYNC signals. They are queued and not handled, so each can be counted. */
#ifndef SELFTEST_SIGNALS_H
#define SELFTEST_SIGNALS_H

void signals_request(int fd);
/* Takes those that are waiting, and returns how many. @last_code gets the last one's si_code. */
int signals_take(int *last_code);

#endif
