// SPDX-License-Identifier: GPL-2.0
/* Touches each kind of object and field a different number of times. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "touch.h"

#define FIXED_ADDRESS	((void *)0x200000000)

struct account {
	char kind;
	long balance;
	struct {
		short day;
		short month;
	} opened;
	union {
		int number;
		float rate;
	};
	unsigned int frozen : 1, audited : 7, level : 8;
	int history[3][2];
	pthread_mutex_t lock;
};

/* Most of this lies beyond the file's last page. */
struct account accounts[10000];
long limits[2000] = { 1 };
const char motto[3 * PAGE_BYTES] = "read only";

static void touch_fields(void)
{
	static long calls;

	touch(&accounts[0].balance, 5);
	touch(&accounts[9999].balance, 6);
	touch(&accounts[7].opened.month, 12);
	touch(&accounts[8].rate, 13);
	touch((char *)&accounts[9].rate + 4, 14);
	touch((char *)&accounts[9].rate + 5, 15);
	touch(&accounts[10].history[2][1], 16);
	touch((char *)&accounts[11].lock + 8, 17);
	touch(&accounts[12].kind + 3, 18);
	touch(&limits[1000], 19);
	touch(&motto[PAGE_BYTES], 20);
	touch(&calls, 21);
}

static __attribute((noinline)) void touch_stack(int times)
{
	char room[3 * PAGE_BYTES];

	touch(room + PAGE_BYTES, times);
}

static void *work(void *name)
{
	pthread_setname_np(pthread_self(), name);
	touch_stack(*(char *)name == 'f' ? 22 : 23);
	return NULL;
}

/* The second thread gets the stack that the first has left. */
static void touch_stacks(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, work, "first");
	pthread_join(thread, NULL);
	pthread_create(&thread, NULL, work, "second");
	pthread_join(thread, NULL);
	touch_stack(24);
}

/* A child has the same memory at another address. */
static void touch_shared_memory(void)
{
	int fd = memfd_create("pool", 0);

	if (ftruncate(fd, 2 * PAGE_BYTES))
		_exit(1);
	touch(mmap(NULL, 2 * PAGE_BYTES, PROT_READ, MAP_SHARED, fd, 0) + PAGE_BYTES + 72, 13);
	if (!fork()) {
		touch(mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, fd, PAGE_BYTES) + 72, 15);
		touch(&limits[0], 10);
		_exit(0);
	}
	wait(NULL);
}

static void touch_mappings(const char *path)
{
	const int anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;

	touch(malloc(3 * PAGE_BYTES) + PAGE_BYTES, 25);
	touch(mmap(FIXED_ADDRESS, PAGE_BYTES, PROT_READ, anonymous, -1, 0) + 16, 26);
	touch(mmap(FIXED_ADDRESS, PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_FIXED,
		   open(path, O_RDONLY), 0) + 32, 27);
}

int main(int argc, char **argv)
{
	/* With two arguments, the first is a FIFO that says when to start. */
	if (argc > 2)
		open(argv[1], O_RDONLY);
	touch_fields();
	touch_stacks();
	touch_shared_memory();
	touch_mappings(argv[argc - 1]);
	_exit(0);
}
