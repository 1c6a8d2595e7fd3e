// SPDX-License-Identifier: GPL-2.0
/* The life of a process: finding the arena, fork, exec and unloading code. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "heap/preload/preload.h"

#define NEXT(name)	((typeof(name) *)dlsym(RTLD_NEXT, #name))

struct arena *arena;
size_t min_size;
bool use_tsc;
pid_t *process_id;

/* They are looked up early, since dlsym() may not be used between a fork and an exec. */
static struct {
	typeof(execve) *execve;
	typeof(execvpe) *execvpe;
	typeof(fexecve) *fexecve;
	typeof(execveat) *execveat;
	typeof(dlclose) *dlclose;
} next;

/* Without /proc we cannot tell. */
static bool is_other_namespace(const char *path, uint64_t recorders)
{
	struct stat about;

	return !stat(path, &about) && about.st_ino != recorders;
}

/* In another namespace, the notes would have another process ID or clock than the samples. */
static bool can_log(struct arena *shared)
{
	if (!is_other_namespace("/proc/self/ns/pid", shared->pid_namespace) &&
	    !is_other_namespace("/proc/self/ns/time", shared->time_namespace))
		return !shared->closed;
	shared->other_namespaces++;
	return false;
}

/* A daemon may outlive the recording, and the identifier may then be somebody else's. */
static struct arena *find_arena(const char *name)
{
	struct shmid_ds about;
	struct arena *shared;
	char *rest;
	int segment = strtol(name, &rest, 10);

	if (*rest != ':' || shmctl(segment, IPC_STAT, &about) || about.shm_segsz != sizeof(*shared))
		return NULL;
	shared = shmat(segment, NULL, 0);
	if (shared == MAP_FAILED)
		return NULL;
	if (shared->cookie == strtoull(rest + 1, NULL, 10) && can_log(shared))
		return shared;
	shmdt(shared);
	return NULL;
}

/* A child finds zeroes in this page, even if it was made by a bare system call. */
static pid_t *map_process_id(void)
{
	void *page = (void *)syscall(SYS_mmap, NULL, sizeof(pid_t), PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return page == MAP_FAILED || madvise(page, sizeof(pid_t), MADV_WIPEONFORK) ? NULL : page;
}

/* The first malloc() calls this, if it comes before our constructor. */
void process_attach(void)
{
	const char *name = getenv(ARENA_VARIABLE);
	struct arena *shared;

	if (process_id || !name)
		return;
	process_id = map_process_id();
	shared = process_id ? find_arena(name) : NULL;
	if (!shared)
		return;
	*process_id = getpid();
	min_size = shared->min_size;
	use_tsc = shared->use_tsc;
	site_forget_code();
	arena = shared;
	journal_write(NOTE_START, 0, 0, 0);
}

/* If the parent's handler did not run, we do not know which blocks the child inherited. */
void process_notice_child(void)
{
	int error = errno;

	if (!arena || *process_id)
		return;
	if (can_log(arena)) {
		*process_id = getpid();
		journal_write(self.fork_key ? NOTE_FORKED : NOTE_START, 0, 0, self.fork_key);
	} else {
		arena = NULL;
	}
	self.fork_key = 0;
	errno = error;
}

static void before_fork(void)
{
	struct arena *shared = arena;
	uint64_t key = shared ? ++shared->forks : 0;

	self.fork_key = journal_write(NOTE_FORKING, 0, 0, key) ? key : 0;
}

static void after_fork(void)
{
	self.fork_key = 0;
}

/* Other libraries' constructors run before ours, and may call these. */
static void find_next(void)
{
	if (next.dlclose)
		return;
	next.execve = NEXT(execve);
	next.execvpe = NEXT(execvpe);
	next.fexecve = NEXT(fexecve);
	next.execveat = NEXT(execveat);
	next.dlclose = NEXT(dlclose);
}

static __attribute((constructor)) void start(void)
{
	int error = errno;

	find_allocator();
	find_operators();
	find_next();
	process_attach();
	if (arena) {
		pthread_atfork(before_fork, after_fork, process_notice_child);
		check_allocator();
	}
	errno = error;
}

/*
 * The new program may be one that cannot load this library, so the old one says that its blocks
 * are gone. A child of vfork() has only borrowed them.
 */
static bool begin_exec(void)
{
	find_next();
	if (!arena || *process_id != getpid() || !journal_write(NOTE_EXEC, 0, 0, 0))
		return false;
	journal_seal();
	return true;
}

static int fail_exec(bool noted, int result)
{
	if (noted)
		journal_write(NOTE_EXEC_FAILED, 0, 0, 0);
	return result;
}

EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
	bool noted = begin_exec();

	return fail_exec(noted, next.execve(path, argv, envp));
}

EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
	bool noted = begin_exec();

	return fail_exec(noted, next.execvpe(file, argv, envp));
}

EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
	bool noted = begin_exec();

	return fail_exec(noted, next.fexecve(fd, argv, envp));
}

EXPORT int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
	bool noted = begin_exec();

	return fail_exec(noted, next.execveat(fd, path, argv, envp, flags));
}

/* The C library's own versions of the rest do not come through the four above. */
EXPORT int execv(const char *path, char *const argv[])
{
	return execve(path, argv, environ);
}

EXPORT int execvp(const char *file, char *const argv[])
{
	return execvpe(file, argv, environ);
}

static int exec_list(typeof(execve) *exec, const char *path, const char *first, va_list rest,
		     bool has_environment)
{
	size_t count = 1;
	va_list copy;
	char **argv;

	va_copy(copy, rest);
	for (const char *word = first; word; word = va_arg(copy, char *))
		count++;
	va_end(copy);
	argv = alloca(count * sizeof(*argv));
	argv[0] = (char *)first;
	for (size_t i = 1; i < count; i++)
		argv[i] = va_arg(rest, char *);
	return exec(path, argv, has_environment ? va_arg(rest, char **) : environ);
}

#define DEFINE_EXEC_LIST(name, exec, has_environment)			\
EXPORT int name(const char *path, const char *first, ...)		\
{									\
	va_list rest;							\
									\
	va_start(rest, first);						\
	exec_list(exec, path, first, rest, has_environment);		\
	va_end(rest);							\
	return -1;							\
}

DEFINE_EXEC_LIST(execl, execve, false)
DEFINE_EXEC_LIST(execle, execve, true)
DEFINE_EXEC_LIST(execlp, execvpe, false)

EXPORT int dlclose(void *handle)
{
	int result;

	find_next();
	result = next.dlclose(handle);
	if (arena)
		site_forget_code();
	return result;
}
