// SPDX-License-Identifier: GPL-2.0
/*
 * Allocates in the way that its argument names, and prints what the heap log must say, as
 * "PID ADDRESS TIME = ANSWER". The answer has the form that pebs-heap-probe prints. Its frames
 * come from backtrace(), and "@" stands for the call of the allocator itself.
 */
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <new>
#include <string>
#include <thread>
#include <vector>

#include <dlfcn.h>
#include <execinfo.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define CHECK(test)	((test) ? (void)0 : (fprintf(stderr, "line %d: " #test "\n", __LINE__), abort()))
/* Makes a block, and says that it has its size and comes from this line. */
#define MADE(kind, size, call)	made(kind, size, (void *)(call), __LINE__)
#define BLOCK(size, call)	MADE("malloc", size, call)
#define MAPPING(size, call)	MADE("mmap", size, call)
#define APART			static __attribute__((noinline, noclone))

static const size_t page = 4096;
static volatile size_t too_much = 1UL << 55;
static char **arguments;
static int output = STDOUT_FILENO;

struct block {
	char *start;
	const char *kind;
	size_t size;
	int line;
};

/* One write a line, with no allocation, so that threads and children may all print. */
static void expect(const void *address, const char *answer)
{
	struct timespec now;
	char line[400];
	int length;

	clock_gettime(CLOCK_MONOTONIC, &now);
	length = snprintf(line, sizeof(line), "%d %p %lld = %s\n", getpid(), address,
			  now.tv_sec * 1000000000LL + now.tv_nsec, answer);
	CHECK(write(output, line, length) == length);
}

static void live(const block &b, size_t offset = 0)
{
	char answer[80];

	snprintf(answer, sizeof(answer), "%s %zu %zu line:%d", b.kind, offset, b.size, b.line);
	expect(b.start + offset, answer);
}

static void gone(const void *address)
{
	expect(address, "none");
}

static block made(const char *kind, size_t size, void *start, int line)
{
	block b = { (char *)start, kind, size, line };

	CHECK(start && start != MAP_FAILED);
	live(b);
	live(b, size - 1);
	return b;
}

static void freed(const block &b)
{
	free(b.start);
	gone(b.start);
}

static void await(pid_t child)
{
	int status;

	CHECK(waitpid(child, &status, 0) == child && !status);
}

#define ANONYMOUS(address, size, flags) \
	mmap(address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | (flags), -1, 0)

static void family()
{
	void *aligned;
	block b = BLOCK(17, malloc(17));

	gone(b.start + 17);
	b = BLOCK(300000, realloc(b.start, 300000));
	b = BLOCK(600, reallocarray(b.start, 20, 30));
	b = BLOCK(malloc_usable_size(b.start), realloc(b.start, too_much) ?: b.start);
	freed(b);
	freed(BLOCK(35, calloc(5, 7)));
	freed(BLOCK(40, memalign(256, 40)));
	freed(BLOCK(128, aligned_alloc(64, 128)));
	freed(BLOCK(50, valloc(50)));
	freed(BLOCK(70, posix_memalign(&aligned, 512, 70) ? nullptr : aligned));
	errno = 0;
	CHECK(!malloc(too_much) && errno == ENOMEM);
	/* This crosses many chunks and makes the thread wait. */
	errno = EDOM;
	for (int i = 0; i < 1000000; i++)
		free(malloc(8));
	CHECK(errno == EDOM);
}

static void page_sized()
{
	freed(BLOCK(page, pvalloc(60)));
}

#define PAIR(size, allocate, release, ...) do {					\
	char *start = BLOCK(size, operator allocate).start;			\
	operator release(start, ##__VA_ARGS__);					\
	gone(start);								\
} while (0)

static int handled;

extern "C" void operators()
{
	const std::align_val_t wide{256};

	PAIR(11, new(11), delete);
	PAIR(12, new[](12), delete[]);
	PAIR(13, new(13), delete, 13);
	PAIR(14, new[](14), delete[], 14);
	PAIR(15, new(15, std::nothrow), delete, std::nothrow);
	PAIR(16, new[](16, std::nothrow), delete[], std::nothrow);
	PAIR(17, new(17, wide), delete, wide);
	PAIR(18, new[](18, wide), delete[], wide);
	PAIR(19, new(19, wide), delete, 19, wide);
	PAIR(20, new[](20, wide), delete[], 20, wide);
	PAIR(21, new(21, wide, std::nothrow), delete, wide, std::nothrow);
	PAIR(22, new[](22, wide, std::nothrow), delete[], wide, std::nothrow);

	CHECK((uintptr_t)operator new(8, wide) % 256 == 0);
	CHECK(!operator new(too_much, std::nothrow));
	handled = 0;
	std::set_new_handler([] { if (++handled == 2) std::set_new_handler(nullptr); });
	try {
		CHECK(!operator new(too_much));
	} catch (const std::bad_alloc &) {
		CHECK(handled == 2);
	}
	freed(BLOCK(23, malloc(23)));
	PAIR(24, new(24), delete);
}

static void wrappers()
{
	FILE *stream = fmemopen((void *)"one line\n", 9, "r");
	size_t room = 0;
	char *text = nullptr;
	std::string string;

	freed(BLOCK(6, strdup("hello")));
	freed(BLOCK(4, strndup("hello", 3)));
	CHECK(getline(&text, &room, stream) == 9); freed(BLOCK(room, text));
	CHECK(asprintf(&text, "%300d", 1) == 300); freed(BLOCK(301, text));
	CHECK(text = realpath("/", nullptr)); freed(BLOCK(2, text));
	string.reserve(1000); BLOCK(string.capacity() + 1, string.data());
}

static void mappings()
{
	block b = MAPPING(8 * page, ANONYMOUS(nullptr, 8 * page - 5, 0));
	FILE *file = tmpfile();

	munmap(b.start + 2 * page, page);
	gone(b.start + 2 * page);
	live({ b.start, b.kind, 2 * page, b.line }, page);
	live({ b.start + 3 * page, b.kind, 5 * page, b.line });
	CHECK(munmap(b.start + 1, page) && errno == EINVAL);
	live({ b.start, b.kind, 2 * page, b.line }, 1);
	MAPPING(page, ANONYMOUS(b.start + 4 * page, page, MAP_FIXED));
	CHECK(mmap(b.start + 7 * page, page, PROT_READ, MAP_SHARED | MAP_FIXED, fileno(file), 0));
	gone(b.start + 7 * page);
	MAPPING(2 * page, mremap(b.start, 2 * page, 99 * page, 0) == MAP_FAILED ? b.start : nullptr);
	MAPPING(99 * page, mremap(b.start, 2 * page, 99 * page, MREMAP_MAYMOVE));
	gone(b.start);
}

static void reuse()
{
	for (int i = 0; i < 100; i++) {
		block first = BLOCK(100, malloc(100));

		freed(first);
		block second = BLOCK(104, malloc(104));
		CHECK(second.start == first.start);
		freed(second);
	}
}

/* Large blocks are mappings, so one thread gets at once the address that another has freed. */
static void threads()
{
	static std::atomic<char *> passed;
	std::vector<std::thread> all;

	mallopt(M_MMAP_THRESHOLD, 65536);
	for (int t = 0; t < 6; t++)
		all.emplace_back([t] {
			for (size_t i = 0; i < 300; i++) {
				size_t size = (i % 2 ? 70000 : 40) + t;
				block b = BLOCK(size, malloc(size));

				for (int j = 0; j < 200; j++)
					free(malloc(size % 100));
				live(b, 1);
				free(passed.exchange(b.start));
			}
		});
	for (auto &thread : all)
		thread.join();
}

/* Each leaves a chunk behind, and there are more of them than chunks. */
static void short_threads()
{
	for (int i = 0; i < 9000; i++)
		std::thread([] { free(malloc(1)); }).join();
	std::thread([] { BLOCK(77, malloc(77)); }).join();
}

static void forks()
{
	block kept = BLOCK(500, malloc(500)), dropped = BLOCK(600, malloc(600));
	int ready[2];
	pid_t child;
	char byte;

	CHECK(!pipe(ready));
	child = fork();
	if (!child) {
		CHECK(read(ready[0], &byte, 1) == 1);
		live(dropped);
		freed(kept);
		BLOCK(496, malloc(496));
		_exit(0);
	}
	freed(dropped);
	BLOCK(590, malloc(590));
	CHECK(write(ready[1], "", 1) == 1);
	await(child);
	live(kept);

	/* This runs no fork handlers. */
	child = syscall(SYS_fork);
	if (!child) {
		BLOCK(31, malloc(31));
		freed(kept);
		_exit(0);
	}
	BLOCK(32, malloc(32));
	await(child);

	child = vfork();
	if (!child)
		_exit(execlp("true", "true", nullptr));
	await(child);
	live(kept);
}

/* The block has a fixed address, which the next program asks about. */
static char *const fixed = (char *)0x200000000;

static void execs()
{
	char *const environment[] = { (char *)"A=b", nullptr };
	block b = MAPPING(page, ANONYMOUS(fixed, page, MAP_FIXED_NOREPLACE));

	CHECK(execl("/nowhere", "a", "b", nullptr) == -1 && errno == ENOENT);
	live(b);
	if (arguments[2])
		execle("/proc/self/exe", "x", "without_library", "y", nullptr, environment);
	execl("/proc/self/exe", "x", "after_exec", nullptr);
	abort();
}

static void after_exec()
{
	gone(fixed);
	BLOCK(33, malloc(33));
}

static void without_library()
{
	CHECK(!strcmp(arguments[2], "y") && !arguments[3] && !strcmp(getenv("A"), "b"));
	gone(fixed);
	gone(malloc(33));
}

static void killed()
{
	BLOCK(34, malloc(34));
	raise(SIGKILL);
}

static void no_descriptors()
{
	output = dup2(STDOUT_FILENO, 0);
	closefrom(1);
	for (int i = 0; i < 1000; i++)
		freed(BLOCK(35, malloc(35)));
	CHECK(dup(0) == 1);
	execl("/proc/self/exe", "x", "after_exec", nullptr);
	abort();
}

/* With a floor of 100 bytes. */
static void sizes()
{
	block large = BLOCK(100, malloc(100));

	gone(malloc(99));
	gone(new char[99]);
	freed(large);
	gone(malloc(99));
	large = BLOCK(200, malloc(200));
	gone(realloc(large.start, 50));
	PAIR(100, new(100), delete, 100);
}

/* Says that the site is this function's call of malloc() and then the callers' own frames. */
APART void leaf()
{
	char *start = (char *)malloc(36);
	char answer[300] = "malloc 0 36 @";
	void *returns[64];
	int count = backtrace(returns, 64), depth = 1;
	Dl_info file;

	for (int i = 1; i < count && depth < 8; i++) {
		if (!dladdr(returns[i], &file) || !strstr(file.dli_fname, "pebs-heap-cases"))
			continue;
		sprintf(strchr(answer, 0), " %s+%tx", basename(file.dli_fname),
			(char *)returns[i] - (char *)file.dli_fbase);
		depth++;
	}
	expect(start, answer);
}

APART void descend(unsigned int path);

APART void with_alloca(unsigned int path)
{
	memset(alloca(path % 999 + 1), 0, path % 999 + 1);
	descend(path);
}

APART void with_large_frame(unsigned int path)
{
	char array[100000];

	memset(array, 0, sizeof(array));
	descend(path + array[path % 9]);
}

APART void with_cleanup(unsigned int path)
{
	std::string text(100, 'x');

	descend(path);
}

APART void through_libc(unsigned int path)
{
	unsigned int pair[] = { path, path };

	qsort(pair, 2, sizeof(*pair),
	      [](const void *a, const void *) { descend(*(const unsigned int *)a); return 0; });
}

APART void descend(unsigned int path)
{
	static void (*const ways[])(unsigned int) = {
		with_alloca, with_large_frame, with_cleanup, through_libc
	};

	path ? ways[path % 4](path / 4) : leaf();
}

static void stacks()
{
	static ucontext_t back, fiber;

	for (unsigned int path = 0; path < 1024; path++)
		descend(path);
	std::thread(descend, 27).join();
	getcontext(&fiber);
	fiber.uc_stack = { ANONYMOUS(nullptr, 1 << 20, 0), 0, 1 << 20 };
	fiber.uc_link = &back;
	makecontext(&fiber, (void (*)())descend, 1, 6);
	swapcontext(&back, &fiber);
}

/* A handler may call mmap() while the thread is writing a note. */
static void signals()
{
	const struct itimerval often = { { 0, 200 }, { 0, 200 } }, never = {};
	static volatile int calls;
	block b = BLOCK(37, malloc(37));

	signal(SIGALRM, [](int) { munmap(ANONYMOUS(nullptr, page, 0), page); calls = calls + 1; });
	setitimer(ITIMER_REAL, &often, nullptr);
	while (calls < 300)
		delete new int;
	setitimer(ITIMER_REAL, &never, nullptr);
	live(b);
}

static void churn(int pairs)
{
	while (pairs--)
		free(malloc(8));
}

static void stopped_recorder()
{
	block early = BLOCK(1000, malloc(1000));

	kill(getppid(), SIGSTOP);
	churn(600000);
	freed(early);
	kill(getppid(), SIGCONT);
	usleep(500000);
	gone(early.start);
	BLOCK(38, malloc(38));
}

static void killed_recorder()
{
	signal(SIGTERM, SIG_IGN);
	kill(getppid(), SIGKILL);
	churn(2000000);
	puts("survived");
}

/* The log is cut off between the two blocks. */
static void full_disk()
{
	block early = BLOCK(1000, malloc(1000));

	churn(300000);
	freed(early);
	gone(malloc(39));
}

static void other_namespace()
{
	block b = BLOCK(40, malloc(40));

	CHECK(!unshare(CLONE_NEWUSER | CLONE_NEWPID));
	pid_t child = fork();
	if (!child)
		_exit(!malloc(41));
	await(child);
	live(b);
}

/* A wild pointer of the program's may hit the shared memory, anywhere after its first page. */
static void scribble()
{
	FILE *maps = fopen("/proc/self/maps", "r");
	unsigned long start = 0, end;
	char line[400];

	while (fgets(line, sizeof(line), maps))
		if (strstr(line, "/SYSV"))
			sscanf(line, "%lx-%lx", &start, &end);
	CHECK(start);
	srandom(1);
	for (int round = 0; round < 300; round++) {
		churn(3000);
		for (int i = 0; i < 1000; i++)
			((char *)start)[page + random() % (80 * page)] = random();
	}
}

int main(int, char **argv)
{
#define CASE(name)	{ #name, name }
	const std::map<std::string, void (*)()> cases = {
		CASE(family), CASE(page_sized), CASE(operators), CASE(wrappers), CASE(mappings),
		CASE(reuse), CASE(threads), CASE(short_threads), CASE(forks), CASE(execs),
		CASE(after_exec), CASE(without_library), CASE(killed), CASE(no_descriptors),
		CASE(sizes), CASE(stacks), CASE(signals), CASE(stopped_recorder),
		CASE(killed_recorder), CASE(full_disk), CASE(other_namespace), CASE(scribble),
	};

	arguments = argv;
	CHECK(!dlerror());
	cases.at(argv[1])();
}
