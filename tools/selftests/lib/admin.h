/* SPDX-License-Identifier: GPL-2.0 */
/* What an administrator does to a host, and what the module must leave behind. */
#ifndef SELFTEST_ADMIN_H
#define SELFTEST_ADMIN_H

#include <sys/types.h>

#include "pmu.h"

/* Each returns 0 or -errno. The module is $PEBS_KO, so only the lab has it. */
int try_load(void);
int try_unload(void);
int try_set_online(int cpu, bool online);
/* Formats a command, which must succeed. */
__printf(1, 2) void shell(const char *format, ...);

/* Loads a module of modules/, unless it is loaded. */
void load_test_module(const char *name);
/* How many NMIs no handler has claimed. From the first call on, they do not reach the log. */
u64 unclaimed_nmis(void);

/* A setting of the test, or @otherwise. */
u64 setting(const char *name, u64 otherwise);

/* Sets the limit on interrupts, keeps the kernel from lowering it, and sets none on time. */
void fix_rate_limit(long per_second);

/* Turns the caller into a user without capabilities. */
void become_nobody(void);
/* Forks a child that is stopped until it is sent SIGCONT, and then exits. */
pid_t fork_stopped(void);
void kill_and_wait(pid_t child);

/* Waits until no event is open and the PMU is given back. The core frees some events late. */
void check_idle(void);
/* Records a known workload on @cpu, to which it pins the caller. Call watch_buffer() first. */
void check_records_on(int cpu);
/* Keeps the CPU busy, without accessing the watched buffer. */
void spin_ms(u64 milliseconds);
/* Whether the lockup detector has a counter running on every CPU. Needs the model. */
bool watchdog_runs(void);

/* Whether the PMU has architectural PEBS, and no DS area. */
bool is_architectural(const struct pmu *pmu);

#endif
