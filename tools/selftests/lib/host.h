/* SPDX-License-Identifier: GPL-2.0 */
/* The machine under test: its files, CPUs, clocks, memory, processes and kernel log. */
#ifndef SELFTEST_HOST_H
#define SELFTEST_HOST_H

#include <sched.h>
#include <sys/types.h>
#include <time.h>

#include "base.h"

/* The name of the modelled CPU, or NULL on real hardware. */
const char *lab_cpu(void);
/* Skips the case on real hardware: "needs the lab: @why". */
void need_lab(const char *why);
/* The same, for a case that steers the model. Knobs are put back when the case ends. */
void need_model(const char *why);
bool kernel_at_least(int major, int minor);
/* The number in the environment variable @name, or @otherwise. */
u64 setting(const char *name, u64 otherwise);

/* The file without its last newline, or NULL. The text lasts until the next call. */
__printf(1, 2) char *try_read_text(const char *path, ...);
__printf(1, 2) char *read_text(const char *path, ...);
__printf(2, 3) void write_text(const char *path, const char *format, ...);
/* Closes @fd. Returns -errno if @result, that of a call on it, is negative, and otherwise 0. */
int close_with(int fd, long result);
/* Formats a command, which must succeed. */
__printf(1, 2) void shell(const char *format, ...);

/* @name is a file of /proc/sys/kernel. The old value comes back when the case ends. */
void sysctl_set(const char *name, long value);
long sysctl_get(const char *name);
/* Emulated interrupts look slow, and would be throttled. Call it before the first open. */
void lift_rate_limit(void);
/* Sets the limit on interrupts, keeps the kernel from lowering it, and sets none on time. */
void fix_rate_limit(long per_second);
void sysctl_prepare(void);
void sysctl_restore(void);

int cpu_count(void);
void parse_cpu_list(const char *list, cpu_set_t *cpus);
/* Binds the calling thread to @cpu. */
void pin(int cpu);
/* The CPU on which to test: $SELFTEST_CPU, or 0. */
int test_cpu(void);
/* Returns 0 or -errno. */
int try_set_online(int cpu, bool online);
/* Whether the lockup detector has a counter running on every CPU. Needs the model. */
bool watchdog_runs(void);

u64 clock_ns(clockid_t clock);
/* Keeps the CPU busy, without accessing the workload's buffer. */
void spin_ms(u64 milliseconds);
/* Zeroed and faulted in. */
void *map_private(size_t size);
void *map_shared(size_t size);
/* Waits for a child, which must exit with status 0. */
void reap(pid_t child);
/* Forks a child that is stopped until it is sent SIGCONT, and then exits. */
pid_t fork_stopped(void);
void kill_and_wait(pid_t child);
/* Turns the caller into a user without capabilities. */
void become_nobody(void);

/* Starts to read the kernel log from now. */
int klog_open(void);
/* The number of messages since the last call that contain @text. */
int klog_count(int klog, const char *text);

/* A seeded generator: the same state gives the same numbers everywhere. */
u64 random_next(u64 *state);

#endif
