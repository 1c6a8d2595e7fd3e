// SPDX-License-Identifier: GPL-2.0
/*
 * The hardest case for a stack unwinder: functions so short that they return, and others
 * overwrite their frames, between a record and its interrupt. The only call paths are
 *
 *	main -> walk -> step -> peek
 *	main -> mix -> blend -> poke
 *	main -> mix -> peek
 *
 * and only peek() reads the variable "source". Usage: tiny_calls [ROUNDS]
 */
#include <stdlib.h>

#define opaque		__attribute((noipa))
#define keep(value)	__asm__("" : : "g"(value) : "memory")

long source, sink;

static opaque long peek(void)
{
	return source;
}

static opaque void poke(long *to, long value)
{
	*to = value;
}

static opaque long step(long a, long b)
{
	return (peek() + a) * b;
}

static opaque long walk(long a)
{
	long first = step(a, 3);

	return first ^ step(first, a);
}

/* Its frame varies in size, so it has a frame pointer in any build. */
static opaque long blend(long a)
{
	long room[2 + (a & 7)];

	poke(room, a);
	return room[0];
}

static opaque long mix(long a, long (*read)(void))
{
	long room[1];

	room[0] = blend(a);
	keep(room);
	return room[0] + read() + a;
}

int main(int argc, char **argv)
{
	for (long round = argc > 1 ? atol(argv[1]) : 100000; round > 0; round--)
		sink += walk(round) + mix(round, peek);
	return 0;
}
