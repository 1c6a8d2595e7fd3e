// SPDX-License-Identifier: GPL-2.0
#include <glob.h>

#include "selftest.h"
#include "stats.h"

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

static struct stats stats_since(const struct stats *old)
{
	return (struct stats){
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

struct stats stats_open(void)
{
	return stats_since(&(struct stats){});
}

struct stats stats_close(const struct stats *opened)
{
	struct stats stats = stats_since(opened);

	CHECK_EQ(stats.delivered + stats.filtered + stats.stopped + stats.unowned + stats.damaged,
		 stats.records);
	if (model_present()) {
		CHECK(stats.records == stats.written,
		      "the model wrote %llu records, the module found %llu (%llu damaged, %llu unowned)",
		      stats.written, stats.records, stats.damaged, stats.unowned);
		CHECK_EQ(stats.faults, 0);
	}
	return stats;
}
