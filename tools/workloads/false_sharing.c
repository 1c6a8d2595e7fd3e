// SPDX-License-Identifier: GPL-2.0
/*
 * For one second, two threads each count in a variable of their own. The two
 * variables share a cache line, unless "padded" is asked for.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LINE_BYTES	64

static struct {
	alignas(LINE_BYTES) atomic_long sent;
	atomic_long received;
} packed;

static struct {
	alignas(LINE_BYTES) atomic_long sent;
	alignas(LINE_BYTES) atomic_long received;
} padded;

static struct {
	alignas(LINE_BYTES) atomic_bool set;
} stop;

static pthread_barrier_t ready;

/* A plain load and a plain store. The types are atomic only so that the compiler keeps both. */
static void *count(void *counter)
{
	atomic_long *value = counter;

	pthread_barrier_wait(&ready);
	while (!atomic_load_explicit(&stop.set, memory_order_relaxed))
		atomic_store_explicit(value, atomic_load_explicit(value, memory_order_relaxed) + 1,
				      memory_order_relaxed);
	return NULL;
}

/* On the first or the last allowed CPU: threads that took turns on one would share nothing. */
static pthread_t spawn(const char *name, atomic_long *counter, int cpu, int step)
{
	cpu_set_t allowed, chosen;
	pthread_t thread;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	while (!CPU_ISSET(cpu, &allowed))
		cpu += step;
	CPU_ZERO(&chosen);
	CPU_SET(cpu, &chosen);
	if (pthread_create(&thread, NULL, count, counter))
		errx(1, "cannot start a thread");
	pthread_setaffinity_np(thread, sizeof(chosen), &chosen);
	pthread_setname_np(thread, name);
	return thread;
}

int main(int argc, char **argv)
{
	atomic_long *sent = argc > 1 ? &padded.sent : &packed.sent;
	atomic_long *received = argc > 1 ? &padded.received : &packed.received;
	pthread_t first, second;

	if (argc > 2 || (argc == 2 && strcmp(argv[1], "padded")))
		errx(2, "usage: false_sharing [padded]");
	pthread_barrier_init(&ready, NULL, 3);
	first = spawn("sender", sent, 0, 1);
	second = spawn("receiver", received, CPU_SETSIZE - 1, -1);
	pthread_barrier_wait(&ready);
	sleep(1);
	stop.set = 1;
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	printf("counted to %ld at %p and to %ld at %p\n", *sent, sent, *received,
	       received);
	return 0;
}
