// SPDX-License-Identifier: GPL-2.0
/*
 * For one second, looks keys up in an index and now and then reads an archive.
 * One of the two tables lies in far memory: at FAR_ADDRESS, where the lab's
 * model can put a slow tier, and on the NUMA node given, if any.
 */
#include <err.h>
#include <linux/mempolicy.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define FAR_ADDRESS	((void *)0x200000000)
#define DEFAULT_MIB	1024
#define LOOKUPS		20000	/* in a round */
#define ARCHIVE_READS	1000

#define own_function	__attribute((noipa))

static size_t table_bytes = (size_t)DEFAULT_MIB << 20;

static unsigned char *allocate(bool far, const char *far_node)
{
	const char *node = far ? far_node : NULL;
	void *address = far ? FAR_ADDRESS : NULL;
	int flags = MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED_NOREPLACE : 0);
	unsigned char *table = mmap(address, table_bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
	unsigned int number = node ? atoi(node) : 0;
	unsigned long nodes = number < 64 ? 1UL << number : 0;

	if (table == MAP_FAILED)
		err(1, "cannot map %zu MiB", table_bytes >> 20);
	if (node && syscall(SYS_mbind, table, table_bytes, MPOL_BIND, &nodes, 65, 0))
		err(1, "cannot use node %s", node);
	if (madvise(table, table_bytes, MADV_POPULATE_WRITE))
		err(1, "cannot fill %zu MiB", table_bytes >> 20);
	return table;
}

/* Inlined, these two stay apart in the debug information, which names the tables in reports. */
static inline unsigned char *make_index(bool far, const char *far_node)
{
	return allocate(far, far_node);
}

static inline unsigned char *make_archive(bool far, const char *far_node)
{
	return allocate(far, far_node);
}

/* Each address depends on the byte before, so that no miss hides behind another. */
static inline unsigned long chase(const unsigned char *table, unsigned long key, int steps)
{
	size_t bytes = table_bytes;

	while (steps--)
		key = key * 6364136223846793005 + 1 + table[(key >> 24) % bytes];
	return key;
}

static own_function unsigned long look_up(const unsigned char *index, unsigned long key)
{
	return chase(index, key, LOOKUPS);
}

static own_function unsigned long read_archive(const unsigned char *archive, unsigned long key)
{
	return chase(archive, key, ARCHIVE_READS);
}

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	unsigned long key = 1, rounds = 0;
	const char *far_node = argc > 3 ? argv[3] : NULL;
	unsigned char *index, *archive;
	bool index_is_far;

	if (argc > 2)
		table_bytes = strtoul(argv[2], NULL, 10) << 20;
	if (argc < 2 || argc > 4 || !table_bytes ||
	    (strcmp(argv[1], "index") && strcmp(argv[1], "archive")))
		errx(2, "usage: slow_tier index|archive [MIB [NODE]]");
	index_is_far = !strcmp(argv[1], "index");
	index = make_index(index_is_far, far_node);
	archive = make_archive(!index_is_far, far_node);

	for (double end = seconds() + 1; seconds() < end; rounds++) {
		key = look_up(index, key);
		key = read_archive(archive, key);
	}
	printf("%lu look-ups\n", rounds * LOOKUPS);
	return 0;
}
