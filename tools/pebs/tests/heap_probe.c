// SPDX-License-Identifier: GPL-2.0
/*
 * The heap log without perf, for tests and benchmarks on any host:
 *
 *	pebs-heap-probe run FILE MIN_SIZE COMMAND...	appends the command's log to FILE
 *	pebs-heap-probe find FILE			looks up each line "PID ADDRESS TIME"
 */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "heap/recorder.h"
#include "input/heap_log.h"
#include "lib/process.h"

static __noreturn void run(const char *path, u64 min_size, char **command)
{
	struct heap_recorder *recorder = heap_recorder_start(*command, path, min_size);
	struct list line = {};
	int status;

	heap_recorder_add_prefix(recorder, &line);
	while (*command)
		list_add(&line, *command++);
	status = run_in_foreground((const char *const *)line.items);
	heap_recorder_stop(recorder);
	if (!heap_recorder_save(recorder))
		exit(EXIT_FAILURE);
	exit_like(status);
}

/* Prints "none", or the kind, the offset, the size, and the site's frames as FILE+ADDRESS. */
static void find(struct heap_log *log, u32 pid, u64 address, u64 time)
{
	struct heap_block block;

	if (!heap_log_find(log, pid, address, time, &block)) {
		puts("none");
		return;
	}
	printf("%s %llu %llu", block.mapped ? "mmap" : "malloc", address - block.start, block.size);
	for (size_t i = 0; i < block.site->depth; i++) {
		const struct heap_file *file = block.site->frames[i].file;

		printf(" %s+%llx", file ? basename(file->path) : "", block.site->frames[i].address);
	}
	putchar('\n');
}

int main(int argc, char **argv)
{
	unsigned long long pid, address, time;
	struct heap_log *log;
	const char *fault;

	if (argc > 4 && !strcmp(argv[1], "run"))
		run(argv[2], atol(argv[3]), argv + 4);
	if (argc != 3 || strcmp(argv[1], "find"))
		errx(EXIT_USAGE, "usage: run FILE MIN_SIZE COMMAND... | find FILE");
	log = heap_log_open(open(argv[2], O_RDONLY), &fault);
	if (!log)
		errx(EXIT_FAILURE, "the heap log %s", fault ?: "is missing");
	while (scanf("%llu %llx %llu%*[^\n]", &pid, &address, &time) == 3)
		find(log, pid, address, time);
	heap_log_close(log);
	return EXIT_SUCCESS;
}
