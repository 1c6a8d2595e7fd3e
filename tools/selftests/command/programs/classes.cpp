// SPDX-License-Identifier: GPL-2.0
/* Touches the members of C++ classes, each a different number of times. */
#include <array>
#include <atomic>

#include "touch.h"

namespace shop {

struct Empty {};

struct Item : Empty {
	long id;
};

template <class Price> class Order : public Item {
public:
	Price price;
	static int count;
};

template <class Price> int Order<Price>::count;

struct Metrics {
	std::atomic<long> accepted, rejected;
};

Metrics metrics;
std::array<Order<double>, 1000> orders;

template <class Key> struct Book {
	__attribute((noinline)) long find(std::atomic<Key> &key)
	{
		madvise((void *)((unsigned long)&key & -PAGE_BYTES), PAGE_BYTES, MADV_DONTNEED);
		return key.load(); /* the inlined access */
	}
};

}

int main()
{
	shop::Book<long> book;

	touch(&shop::metrics.rejected, 11);
	touch(&shop::orders[500].price, 12);
	touch(&shop::orders[999].id, 13);
	touch(&shop::Order<double>::count, 14);
	book.find(shop::metrics.accepted);
	_exit(0);
}
