// SPDX-License-Identifier: GPL-2.0
/* The command's containers, each against a plain array that does the same job slowly. */
#include <stdio.h>
#include <stdlib.h>

#include "input/maps.h"
#include "input/order.h"
#include "lib/histogram.h"

#define NR_SEEDS	50
#define NR_STEPS	3000
#define NR_VALUES	200

static unsigned int one_of(unsigned int count)
{
	return random() % count;
}

static bool a_table_holds_what_was_added_and_not_removed(void)
{
	void *truth[NR_VALUES] = {};
	struct table table = {};
	bool good = true;

	for (int step = 0; step < NR_STEPS; step++) {
		u64 key = one_of(NR_VALUES);

		good &= table_find(&table, &key, sizeof(key)) == truth[key];
		if (truth[key]) {
			table_remove(&table, truth[key], sizeof(key));
			free(truth[key]);
			truth[key] = NULL;
		} else {
			truth[key] = table_get(&table, &key, sizeof(key), sizeof(key));
		}
	}
	table_free(&table);
	return good;
}

static bool maps_agree(const struct maps *maps, const int *truth)
{
	for (u64 address = 0; address < NR_VALUES; address++) {
		const struct mapping *mapping = maps_find(maps, address);

		if ((mapping ? mapping->owner : 0) != truth[address])
			return false;
	}
	return true;
}

/* One of two processes maps something, or is replaced by a fork of the other. */
static bool the_newest_mapping_wins_in_its_own_process(void)
{
	int truth[2][NR_VALUES] = {};
	struct maps *maps[2] = {};
	bool good = true;

	for (int step = 1; step < NR_STEPS / 10; step++) {
		unsigned int who = one_of(2), start = one_of(NR_VALUES - 20);
		unsigned int end = start + 1 + one_of(20);

		if (one_of(10)) {
			maps_insert(&maps[who], (struct mapping) { start, end, .owner = step });
			while (start < end)
				truth[who][start++] = step;
		} else {
			maps_release(maps[who]);
			maps[who] = maps_share(maps[!who]);
			memcpy(truth[who], truth[!who], sizeof(*truth));
		}
		good &= maps_agree(maps[0], truth[0]) && maps_agree(maps[1], truth[1]);
	}
	maps_release(maps[0]);
	maps_release(maps[1]);
	return good;
}

/* A record's type is its number. A time of 0 stands for one that has been taken. */
static bool takes_the_oldest(struct order *order, u64 *times, unsigned int count, u64 limit)
{
	const struct perf_event_header *record;
	int oldest = -1;
	u64 time;

	for (unsigned int i = 0; i < count; i++)
		if (times[i] && times[i] <= limit && (oldest < 0 || times[i] < times[oldest]))
			oldest = i;
	record = order_take(order, limit, &time);
	if (oldest < 0 || !record)
		return oldest < 0 && !record;
	time -= times[oldest];
	times[oldest] = 0;
	return record->type == (u32)oldest && !time;
}

static bool records_leave_by_time_and_then_by_arrival(void)
{
	static struct perf_event_header record[1000];
	u64 times[NR_STEPS / 3], time = 1000;
	struct order order = {};
	bool good = true;

	for (unsigned int count = 0; count < ARRAY_SIZE(times);) {
		time = one_of(8) ? time + one_of(3) : 1000 + one_of(count + 1);
		record->type = count;
		record->size = sizeof(*record) + one_of(sizeof(record) - sizeof(*record));
		order_add(&order, record, time);
		times[count++] = time;
		for (int takes = one_of(20) ? 0 : one_of(50); takes; takes--)
			good &= takes_the_oldest(&order, times, count, 1000 + one_of(2 * count));
	}
	order_free(&order);
	return good;
}

static int ascending(const void *a, const void *b)
{
	return compare_u64(*(const size_t *)a, *(const size_t *)b);
}

/* A sample with a period of 3 counts as three samples would. */
static bool percentiles_are_those_of_the_events(void)
{
	struct histogram halves[2] = {};
	size_t events[5 * NR_VALUES], count = 0;
	bool good = true;

	for (int i = 1 + one_of(NR_VALUES); i; i--) {
		struct histogram_bin bin = { one_of(1024), 1, 1 + one_of(5) };

		histogram_add(&halves[one_of(2)], bin);
		for (int copies = bin.events; copies; copies--)
			events[count++] = bin.cycles;
	}
	histogram_merge(&halves[0], &halves[1]);
	qsort(events, count, sizeof(*events), ascending);
	for (unsigned int percent = 1; percent <= 100; percent++)
		good &= histogram_percentile(halves, percent) ==
			events[(count * percent - 1) / 100];
	histogram_free(&halves[0]);
	histogram_free(&halves[1]);
	return good;
}

static bool the_first_few_are_those_of_a_full_sort(void)
{
	size_t truth[NR_VALUES], total = 1 + one_of(NR_VALUES), wanted = 1 + one_of(NR_VALUES);
	struct list list = {};
	bool good;

	for (size_t i = 0; i < total; i++) {
		truth[i] = one_of(NR_VALUES);
		list_add(&list, (void *)truth[i]);
	}
	qsort(truth, total, sizeof(*truth), ascending);
	good = list_sort_first(&list, wanted, ascending) == (wanted < total ? wanted : total) &&
	       !memcmp(list.items, truth, (wanted < total ? wanted : total) * sizeof(*truth));
	list_sort(&list, ascending);
	good &= !memcmp(list.items, truth, total * sizeof(*truth));
	free(list.items);
	return good;
}

#define CASE(function)	{ #function, function }

static const struct {
	const char *name;
	bool (*holds)(void);
} cases[] = {
	CASE(a_table_holds_what_was_added_and_not_removed),
	CASE(the_newest_mapping_wins_in_its_own_process),
	CASE(records_leave_by_time_and_then_by_arrival),
	CASE(percentiles_are_those_of_the_events),
	CASE(the_first_few_are_those_of_a_full_sort),
};

int main(void)
{
	int status = EXIT_SUCCESS;

	printf("KTAP version 1\n1..%zu\n", ARRAY_SIZE(cases));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		unsigned int seed = 0;

		do
			srandom(++seed);
		while (seed <= NR_SEEDS && cases[i].holds());
		if (seed <= NR_SEEDS)
			printf("# seed %u\n", seed);
		printf("%s %zu %s\n", seed > NR_SEEDS ? "ok" : "not ok", i + 1, cases[i].name);
		status |= seed <= NR_SEEDS;
	}
	return status;
}
