// SPDX-License-Identifier: GPL-2.0
/*
 * Makes up a recording, as perf would write it to a pipe, from the words on
 * standard input. NAME=NUMBER sets one of the values below, which keeps it. Any
 * other word is a record, which is made of the current values:
 *
 *	event:NAME	the next event, of the PMU numbered "pmu", with a latency "threshold"
 *	pmu:NAME	the name of that PMU
 *	node:CPUS	the CPUs of the next NUMA node; "nodes" ends the list
 *	comm:NAME, exec:NAME, fork, exit	"fork" starts "child" in "child_pid"
 *	map:PATH	"length" bytes at "address"
 *	sample		"count" of them. Each adds "step" to the time, and "stride" to the address.
 *	lost		"count" records
 *	round		the end of a round
 *
 * If "callee" is set before the first event, each sample has a call from "ip" to
 * there and its return.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "input/perf_format.h"

#define MAX_BYTES	4096
#define CALL_BYTES	5

static struct {
	u64 pid, tid, cpu, time, step, event, pmu, threshold, count;
	u64 ip, address, stride, period, latency, source, callee;
	u64 length, offset, inode, protection, shared, child, child_pid;
} now = {
	.pid = 100, .tid = 100, .time = NS_PER_SECOND, .pmu = 8, .count = 1, .period = 1,
	.protection = PROT_READ | PROT_WRITE,
};

static const char *const value_names[] = {
	"pid", "tid", "cpu", "time", "step", "event", "pmu", "threshold", "count",
	"ip", "address", "stride", "period", "latency", "source", "callee",
	"length", "offset", "inode", "protection", "shared", "child", "child_pid",
};

static struct buffer {
	size_t used;
	u8 bytes[MAX_BYTES];
} body, nodes, pmus;

static u32 nr_events, nr_nodes, nr_pmus;
static bool has_branches;

static void put(struct buffer *buffer, const void *bytes, size_t size)
{
	if (size > MAX_BYTES - buffer->used)
		errx(EXIT_FAILURE, "a record is too long");
	memcpy(buffer->bytes + buffer->used, bytes, size);
	buffer->used += size;
}

static void put_u32(struct buffer *buffer, u32 value)
{
	put(buffer, &value, sizeof(value));
}

static void put_u64(struct buffer *buffer, u64 value)
{
	put(buffer, &value, sizeof(value));
}

static void put_padded(const char *text)
{
	put(&body, text, strlen(text) + 1);
	while (body.used % sizeof(u64))
		put(&body, "", 1);
}

static void put_counted(struct buffer *buffer, const char *text)
{
	put_u32(buffer, strlen(text) + 1);
	put(buffer, text, strlen(text) + 1);
}

static void put_ids(void)
{
	put_u64(&body, now.pid | now.tid << 32);
}

static void emit(u32 type, u16 misc)
{
	struct perf_event_header head;

	if (type < PERF_RECORD_USER_TYPE_START && type != PERF_RECORD_SAMPLE) {
		put_ids();
		put_u64(&body, now.time);
		put_u64(&body, now.cpu);
		put_u64(&body, 1);
	}
	head = (struct perf_event_header) { type, misc, sizeof(head) + body.used };
	fwrite(&head, sizeof(head), 1, stdout);
	fwrite(body.bytes, body.used, 1, stdout);
	body.used = 0;
}

static void add_event(const char *name)
{
	struct perf_event_attr attr = {
		.type = now.pmu,
		.size = sizeof(attr),
		.config1 = now.threshold,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU |
			       PERF_SAMPLE_PERIOD | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC,
		.sample_id_all = 1,
		.branch_sample_type = PERF_SAMPLE_BRANCH_ANY,
	};

	has_branches = now.callee;
	attr.sample_type |= has_branches ? PERF_SAMPLE_BRANCH_STACK : 0;
	put(&body, &attr, sizeof(attr));
	put_u64(&body, ++nr_events);
	emit(PERF_RECORD_HEADER_ATTR, 0);
	put_u64(&body, PERF_EVENT_UPDATE_NAME);
	put_u64(&body, nr_events);
	put_padded(name);
	emit(PERF_RECORD_EVENT_UPDATE, 0);
}

static void emit_list(u64 feature, u32 count, const struct buffer *items)
{
	put_u64(&body, feature);
	put_u32(&body, count);
	put(&body, items->bytes, items->used);
	emit(PERF_RECORD_HEADER_FEATURE, 0);
}

static void add_pmu(const char *name)
{
	put_u32(&pmus, now.pmu);
	put_counted(&pmus, name);
	emit_list(HEADER_PMU_MAPPINGS, ++nr_pmus, &pmus);
}

static void add_node(const char *cpus)
{
	put_u32(&nodes, nr_nodes++);
	put_u64(&nodes, 0);
	put_u64(&nodes, 0);
	put_counted(&nodes, cpus);
}

static void add_name(const char *name, u16 misc)
{
	put_ids();
	put_padded(name);
	emit(PERF_RECORD_COMM, misc);
}

static void add_task(u32 type, u64 pid, u64 tid)
{
	put_u64(&body, pid | now.pid << 32);
	put_u64(&body, tid | now.tid << 32);
	put_u64(&body, now.time);
	emit(type, 0);
}

static void add_mapping(const char *path)
{
	const u64 words[] = { now.address, now.length, now.offset, 0, now.inode, 0 };

	put_ids();
	put(&body, words, sizeof(words));
	put_u32(&body, now.protection);
	put_u32(&body, now.shared ? MAP_SHARED : MAP_PRIVATE);
	put_padded(path);
	emit(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER);
}

static void put_branches(void)
{
	const struct perf_branch_entry branches[] = {
		{ .from = now.callee + 1, .to = now.ip + CALL_BYTES, .type = PERF_BR_RET,
		  .cycles = now.latency },
		{ .from = now.ip, .to = now.callee, .type = PERF_BR_CALL, .cycles = 1 },
	};

	put_u64(&body, ARRAY_SIZE(branches));
	put(&body, branches, sizeof(branches));
}

static void add_samples(void)
{
	for (u64 i = 0; i < now.count; i++, now.address += now.stride) {
		now.time += now.step;
		put_u64(&body, now.event + 1);
		put_u64(&body, now.ip);
		put_ids();
		put_u64(&body, now.time);
		put_u64(&body, now.address);
		put_u64(&body, now.cpu);
		put_u64(&body, now.period);
		if (has_branches)
			put_branches();
		put_u64(&body, now.latency);
		put_u64(&body, now.source);
		emit(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
	}
}

static void add_loss(void)
{
	put_u64(&body, 1);
	put_u64(&body, now.count);
	emit(PERF_RECORD_LOST, 0);
}

static void set_value(const char *name, const char *number)
{
	for (size_t i = 0; i < ARRAY_SIZE(value_names); i++) {
		u64 value = strtoull(number, NULL, 0);

		if (!strcmp(name, value_names[i])) {
			memcpy((char *)&now + i * sizeof(value), &value, sizeof(value));
			return;
		}
	}
	errx(EXIT_FAILURE, "there is no value '%s'", name);
}

static void add_record(const char *what, const char *text)
{
	if (!strcmp(what, "event"))
		add_event(text);
	else if (!strcmp(what, "pmu"))
		add_pmu(text);
	else if (!strcmp(what, "node"))
		add_node(text);
	else if (!strcmp(what, "nodes"))
		emit_list(HEADER_NUMA_TOPOLOGY, nr_nodes, &nodes);
	else if (!strcmp(what, "comm") || !strcmp(what, "exec"))
		add_name(text, *what == 'e' ? PERF_RECORD_MISC_COMM_EXEC : 0);
	else if (!strcmp(what, "fork"))
		add_task(PERF_RECORD_FORK, now.child_pid, now.child);
	else if (!strcmp(what, "exit"))
		add_task(PERF_RECORD_EXIT, now.pid, now.tid);
	else if (!strcmp(what, "map"))
		add_mapping(text);
	else if (!strcmp(what, "sample"))
		add_samples();
	else if (!strcmp(what, "lost"))
		add_loss();
	else if (!strcmp(what, "round"))
		emit(PERF_RECORD_FINISHED_ROUND, 0);
	else
		errx(EXIT_FAILURE, "there is no record '%s'", what);
}

int main(void)
{
	const struct perf_file_header head = {
		.magic = PERF_FILE_MAGIC,
		.size = PIPE_HEADER_BYTES,
	};
	char *word;

	fwrite(&head, PIPE_HEADER_BYTES, 1, stdout);
	while (scanf("%ms", &word) == 1) {
		char *rest = word + strcspn(word, ":="), mark = *rest;

		*rest = '\0';
		if (mark == '=')
			set_value(word, rest + 1);
		else
			add_record(word, rest + !!mark);
		free(word);
	}
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
