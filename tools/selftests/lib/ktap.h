/* SPDX-License-Identifier: GPL-2.0 */
/* Named cases that print KTAP. Each runs in a process of its own and need not tidy up. */
#ifndef SELFTEST_KTAP_H
#define SELFTEST_KTAP_H

#include "base.h"

struct ktap_case {
	const char *name;
	const char *tags;
	void (*run)(void);
	void (*run_row)(long row);
	long row;
};

/* An optional last argument lists the case's tags, such as "@slow @needs-7.3". */
#define KTAP_CASE(function, ...) { .name = #function, .tags = "" __VA_ARGS__, .run = (function) }
/* One of several cases that share a function, which is passed @value. */
#define KTAP_ROW(label, function, value, ...) \
	{ .name = (label), .tags = "" __VA_ARGS__, .run_row = (function), .row = (value) }

/* The arguments are tags or shell patterns that choose cases. A leading '-' leaves them out. */
int ktap_main(int argc, char **argv, const struct ktap_case *cases, size_t count);

__printf(1, 2) void ktap_note(const char *format, ...);
__printf(1, 2) __noreturn void ktap_skip(const char *format, ...);
__printf(3, 4) __noreturn void ktap_fail(const char *file, int line, const char *format, ...);
void ktap_range(const char *file, int line, const char *text, s64 value, s64 low, s64 high);
void ktap_equal(const char *file, int line, const char *text, s64 value, s64 expected);
long ktap_call(const char *file, int line, const char *text, long result);

/* All of these end the case if they fail. */
#define FAIL(...)		ktap_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition, ...)	((condition) ? (void)0 : FAIL(__VA_ARGS__))
#define CHECK_EQ(value, expected) \
	ktap_equal(__FILE__, __LINE__, #value, (s64)(value), (s64)(expected))
#define CHECK_RANGE(value, low, high) \
	ktap_range(__FILE__, __LINE__, #value, (s64)(value), (s64)(low), (s64)(high))
#define CHECK_GE(value, low)	CHECK_RANGE(value, low, __LONG_LONG_MAX__)
/* Yields the result of a system call, which must not be negative. */
#define CHECK_CALL(call)	ktap_call(__FILE__, __LINE__, #call, (call))

#endif
