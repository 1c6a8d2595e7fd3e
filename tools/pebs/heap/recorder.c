// SPDX-License-Identifier: GPL-2.0
/* Sets up the arena, empties it in a thread while perf runs, and saves the log. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include "heap/collector.h"
#include "lib/process.h"
#include "heap/program.h"
#include "heap/recorder.h"

/* We sleep for less while the program is busy. Filling the arena takes one thread 30 ms. */
#define IDLE_NAP_US	5000
#define BUSY_NAP_US	500
#define NOTABLE_WAIT_NS	10000000

struct heap_recorder {
	const char *command;
	const char *recording;
	char *library;
	int segment;
	u64 min_size;
	pthread_t thread;
	atomic_bool stopping;
	struct collector collector;
};

/* It is found from the command's own place, so the build tree works like an installation. */
static char *find_library(void)
{
	char *self = realpath("/proc/self/exe", NULL), *path;

	if (!self)
		err(EXIT_FAILURE, "cannot find /proc/self/exe");
	path = format("%s/" HEAP_LIBRARY, dirname(dirname(self)));
	free(self);
	if (access(path, R_OK))
		err(EXIT_FAILURE, "the installation is incomplete: %s", printable(path));
	if (strpbrk(path, " :"))
		errx(EXIT_FAILURE, "LD_PRELOAD cannot name %s, which has a space or a colon in it",
		     printable(path));
	return path;
}

/* It lies beside the recording, since /tmp may be small. It has no name, so it leaves no litter. */
static int open_spool(const char *recording)
{
	char *path = format("%s.heap-XXXXXX", recording);
	struct stat about;
	int fd;

	if (!strcmp(recording, "-") || (!stat(recording, &about) && !S_ISREG(about.st_mode)))
		errx(EXIT_USAGE,
		     "--heap puts its log in the recording, which must be a plain file");
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		err(EXIT_FAILURE, "cannot make a file beside %s",
		    printable(format("%s", recording)));
	unlink(path);
	free(path);
	return fd;
}

static u64 inode_of(const char *path)
{
	struct stat about;

	return stat(path, &about) ? 0 : about.st_ino;
}

/* The samples have the host's clock, whatever a time namespace adds to ours. */
static void check_clock(void)
{
	char *offsets = read_text("/proc/self/timens_offsets");
	long seconds, ns;

	if (offsets && sscanf(offsets, "monotonic %ld %ld", &seconds, &ns) == 2 && (seconds || ns))
		errx(EXIT_FAILURE, "--heap cannot work in a time namespace that shifts the clock");
	free(offsets);
}

/* The kernel keeps time by that counter only if it runs evenly, and agrees on all CPUs. */
static bool can_use_tsc(void)
{
	char *source =
		read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource");
	bool tsc = source && !strcmp(source, "tsc");

	free(source);
	return tsc;
}

/* System V memory needs no descriptor or path, and Linux lets it be attached after IPC_RMID. */
static void make_arena(struct heap_recorder *recorder)
{
	struct arena *arena;

	recorder->segment = shmget(IPC_PRIVATE, sizeof(*arena), 0600);
	arena = recorder->segment < 0 ? (void *)-1 : shmat(recorder->segment, NULL, 0);
	if (arena == (void *)-1)
		err(EXIT_FAILURE, "cannot get %zu MiB of shared memory", sizeof(*arena) >> 20);
	shmctl(recorder->segment, IPC_RMID, NULL);
	if (getrandom(&arena->cookie, sizeof(arena->cookie), 0) < 0)
		err(EXIT_FAILURE, "cannot get a random number");
	arena->min_size = recorder->min_size;
	arena->pid_namespace = inode_of("/proc/self/ns/pid");
	arena->time_namespace = inode_of("/proc/self/ns/time");
	arena->use_tsc = can_use_tsc();
	recorder->collector.use_tsc = arena->use_tsc;
	recorder->collector.arena = arena;
	collect(&recorder->collector);
}

static void *keep_collecting(void *argument)
{
	struct heap_recorder *recorder = argument;

	while (!recorder->stopping)
		usleep(collect(&recorder->collector) ? BUSY_NAP_US : IDLE_NAP_US);
	return NULL;
}

/* Signals are for the main thread, which passes them on to perf. */
static void start_thread(struct heap_recorder *recorder)
{
	pthread_attr_t attributes;
	sigset_t all;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setsigmask_np(&attributes, &all);
	errno = pthread_create(&recorder->thread, &attributes, keep_collecting, recorder);
	if (errno)
		err(EXIT_FAILURE, "cannot start a thread");
	pthread_attr_destroy(&attributes);
}

/* At a limit on the size of files, we keep a part of the log. perf would inherit SIG_IGN. */
static void carry_on(int number)
{
	(void)number;
}

struct heap_recorder *heap_recorder_start(const char *command, const char *recording, u64 min_size)
{
	struct heap_recorder *recorder = zalloc(sizeof(*recorder));

	check_preloadable(command);
	check_clock();
	recorder->command = command;
	recorder->recording = recording;
	recorder->min_size = min_size;
	recorder->library = find_library();
	recorder->collector.translator.writer.spool = open_spool(recording);
	signal(SIGXFSZ, carry_on);
	make_arena(recorder);
	start_thread(recorder);
	return recorder;
}

static void prepend(struct list *line, const char *variable, const char *value)
{
	const char *old = getenv(variable) ?: "";

	list_add(line, format("%s=%s%s%s", variable, value, *old ? ":" : "", old));
}

void heap_recorder_add_prefix(const struct heap_recorder *recorder, struct list *line)
{
	list_add(line, "env");
	list_add(line, format(ARENA_VARIABLE "=%d:%llu", recorder->segment,
			      (u64)recorder->collector.arena->cookie));
	prepend(line, "LD_PRELOAD", recorder->library);
	/* AddressSanitizer would refuse to start behind another library. */
	prepend(line, "ASAN_OPTIONS", "verify_asan_link_order=0");
	/* env would take such a name for one more variable. */
	if (strchr(recorder->command, '=')) {
		list_add(line, "nice");
		list_add(line, "-n0");
	}
}

void heap_recorder_stop(struct heap_recorder *recorder)
{
	recorder->stopping = true;
	pthread_join(recorder->thread, NULL);
	recorder->collector.arena->closed = true;
	collect(&recorder->collector);
	/* That round may have told of processes that have ended already. */
	collect(&recorder->collector);
}

static void warn_of(u64 count, const char *what)
{
	if (count)
		warnx("the heap log misses %llu process%s %s", count, count == 1 ? "" : "es", what);
}

static void summarize(const struct collector *collector, const struct heap_footer *footer)
{
	const struct translator *translator = &collector->translator;
	const struct arena *arena = collector->arena;

	warnx("%llu allocations logged in %llu process%s (%.1f MB), %llu calls lost",
	      translator->nr_allocations, translator->nr_processes,
	      translator->nr_processes == 1 ? "" : "es", footer->size / 1e6, footer->lost);
	if (translator->writer.error)
		warnx("the heap log ends early: %s; --heap-min BYTES makes it smaller",
		      strerror(translator->writer.error));
	if (arena->lost_notes)
		warnx("the heap log has gaps: pebs was stopped, or over %d threads allocated",
		      ARENA_CHUNKS);
	if (arena->waited_ns > NOTABLE_WAIT_NS)
		warnx("threads waited %.2f s for the heap log; --heap-min BYTES makes it faster",
		      arena->waited_ns / 1e9);
	warn_of(arena->own_allocators,
		"with malloc() in the executable; only mmap() is logged there");
	warn_of(arena->other_namespaces, "in another PID or time namespace");
	warn_of(translator->nr_unlogged,
		"that ran a static or 32-bit program, or as another user, or without LD_PRELOAD");
}

bool heap_recorder_save(struct heap_recorder *recorder)
{
	struct collector *collector = &recorder->collector;
	struct heap_writer *writer = &collector->translator.writer;
	struct heap_footer footer = {
		.end_time = collector->now.ns,
		.lost = collector->arena->lost_notes + collector->translator.nr_dropped,
		.min_size = recorder->min_size,
	};
	int fd = open(recorder->recording, O_WRONLY | O_CLOEXEC);

	if (fd >= 0 && !heap_append(writer, fd, &footer))
		errno = writer->error;
	else if (fd >= 0 && !close(fd))
		errno = 0;
	if (errno) {
		warn("cannot add the heap log to %s", printable(format("%s", recorder->recording)));
		return false;
	}
	summarize(collector, &footer);
	return true;
}
