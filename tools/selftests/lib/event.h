/* SPDX-License-Identifier: GPL-2.0 */
/* Describes, opens and reads events. */
#ifndef SELFTEST_EVENT_H
#define SELFTEST_EVENT_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "pmu.h"

/* Architectural events, which every core has. */
#define INSTRUCTIONS	"event=0xc0"
#define BRANCHES	"event=0xc4"
#define CYCLES		"event=0x3c"
/* Every core has these too, and can sample them precisely. */
#define ALL_LOADS	"event=0xd0,umask=0x81"
#define ALL_STORES	"event=0xd0,umask=0x82"

struct event_count {
	u64 value;
	u64 enabled;
	u64 running;
	u64 lost;
};

/*
 * A disabled, user-only counting event, from terms as perf takes them: "loads,ldlat=3" or
 * "event=0xd0,umask=0x81". On the built-in PMU, "loads" and "stores" mean its mem-* events.
 */
struct perf_event_attr event_attr(const struct pmu *pmu, const char *terms);
/* The same, but precise, with a sample of IP, TID and @fields every @period events. */
struct perf_event_attr precise_attr(const struct pmu *pmu, const char *terms, u64 period,
				    u64 fields);

/* Returns the descriptor or -errno. @leader is -1 for none. */
int event_try_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int leader,
		   unsigned long flags);
int event_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int leader);
void event_enable(int fd);
void event_disable(int fd);
/* For an event that kept the read_format of event_attr(). */
struct event_count event_read(int fd);

#endif
