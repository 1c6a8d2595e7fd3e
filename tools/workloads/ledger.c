// SPDX-License-Identifier: GPL-2.0
/*
 * One hot load with two callers. total() reads the balance of each account, and no other
 * member; report() causes three quarters of that and audit() one. Usage: ledger [ROUNDS]
 */
#include <stdlib.h>

#define ACCOUNTS	1000
#define opaque		__attribute((noipa))

struct account {
	long number;
	long balance;
};

static opaque long total(const struct account *account, int count)
{
	long sum = 0;

	/* Compilers give a leaf function no frame unless it uses one. */
	__asm__("" : : "r"(__builtin_frame_address(0)));
	for (; count; count--, account++)
		sum += account->balance;
	return sum;
}

static opaque long report(const struct account *accounts)
{
	return total(accounts, ACCOUNTS * 3 / 4) / 100;
}

static opaque long audit(const struct account *accounts)
{
	return total(accounts, ACCOUNTS / 4) % 97;
}

int main(int argc, char **argv)
{
	static struct account accounts[ACCOUNTS];
	long sum = 0;

	for (int i = 0; i < ACCOUNTS; i++)
		accounts[i].number = i;
	for (long round = argc > 1 ? atol(argv[1]) : 2000; round > 0; round--)
		sum += report(accounts) + audit(accounts);
	return sum;
}
