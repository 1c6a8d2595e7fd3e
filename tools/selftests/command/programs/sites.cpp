// SPDX-License-Identifier: GPL-2.0
/* Like sites.c, through operator new and the containers. */
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "touch.h"

struct Ledger {
	char before[50000], middle, after[50000];
};

static void work()
{
	auto shared = std::make_shared<Ledger>(); /* 16: heap from work */

	touch(&shared->middle, 16);
	_exit(0);
}

int main()
{
	std::vector<Ledger> vector;
	std::map<int, Ledger> map;
	std::string text;
	Ledger *one = new Ledger; /* 11: heap from main */

	touch(&one->middle, 11);
	delete one;
	touch(&(new Ledger[1])->middle, 12); /* 12: heap from main */
	vector.emplace_back(); /* 13: heap from main */
	touch(&vector[0].middle, 13);
	touch(&map[1].middle, 14); /* 14: heap from main */
	text.resize(100000); /* 15: heap from main */
	touch(&text[50000], 15);
	std::thread(work).join();
}
