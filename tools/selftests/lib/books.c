// SPDX-License-Identifier: GPL-2.0
#include <glob.h>

#include "books.h"
#include "selftest.h"

u64 total_stat(const char *name)
{
	glob_t found;
	u64 sum = 0;

	CHECK(!glob(PMU_DIRECTORY "pebs*", 0, NULL, &found), "the module is not loaded");
	for (size_t i = 0; i < found.gl_pathc; i++)
		sum += pmu_stat(&(struct pmu){ .name = basename(found.gl_pathv[i]) }, name);
	globfree(&found);
	return sum;
}

static struct books books_since(const struct books *old)
{
	return (struct books){
		.records = total_stat("records") - old->records,
		.delivered = total_stat("delivered") - old->delivered,
		.filtered = total_stat("dropped_filtered") - old->filtered,
		.stopped = total_stat("dropped_stopped") - old->stopped,
		.unowned = total_stat("dropped_unowned") - old->unowned,
		.damaged = total_stat("dropped_damaged") - old->damaged,
		.full = total_stat("dropped_full") - old->full,
		.missed = total_stat("missed_throttled") + total_stat("missed_late") - old->missed,
		.interrupts = total_stat("interrupts") - old->interrupts,
		.throttles = total_stat("throttles") - old->throttles,
		.repairs = total_stat("repairs") - old->repairs,
		.written = model_count(MODEL_RECORDS) - old->written,
		.dropped = model_count(MODEL_DROPPED) - old->dropped,
		.faults = model_count(MODEL_FAULTS) - old->faults,
	};
}

struct books books_open(void)
{
	return books_since(&(struct books){});
}

struct books books_close(const struct books *opened)
{
	struct books books = books_since(opened);

	CHECK_EQ(books.delivered + books.filtered + books.stopped + books.unowned + books.damaged,
		 books.records);
	if (model_present()) {
		CHECK(books.records == books.written,
		      "the model wrote %llu records, the module found %llu (%llu damaged, %llu unowned)",
		      books.written, books.records, books.damaged, books.unowned);
		CHECK_EQ(books.faults, 0);
	}
	return books;
}
