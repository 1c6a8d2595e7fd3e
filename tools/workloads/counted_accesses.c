// SPDX-License-Identifier: GPL-2.0
/*
 * Makes exactly LOADS loads in load_words(), then STORES stores in store_words(), word by word
 * through 512 KiB at address 0x40000000. Then it becomes COMMAND, if one is given.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define BUFFER		((long *)0x40000000)
#define WORDS		0x10000

[[gnu::noipa]] static void load_words(unsigned long count)
{
	for (unsigned long i = 0; i < count; i++)
		__atomic_load_n(&BUFFER[i % WORDS], __ATOMIC_RELAXED);
}

[[gnu::noipa]] static void store_words(unsigned long count)
{
	for (unsigned long i = 0; i < count; i++)
		__atomic_store_n(&BUFFER[i % WORDS], i, __ATOMIC_RELAXED);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: counted_accesses LOADS STORES [COMMAND...]");
	if (mmap(BUFFER, WORDS * sizeof(*BUFFER), PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE | MAP_FIXED_NOREPLACE, -1, 0) != BUFFER)
		err(1, "cannot map the buffer");
	load_words(strtoul(argv[1], NULL, 0));
	store_words(strtoul(argv[2], NULL, 0));
	if (argv[3] && execvp(argv[3], argv + 3))
		err(1, "cannot run %s", argv[3]);
	return 0;
}
