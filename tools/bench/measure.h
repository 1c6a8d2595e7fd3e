/* SPDX-License-Identifier: GPL-2.0 */
/* Brackets the stretch that a benchmark measures on the PMU model. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <stdlib.h>
#include <unistd.h>

#include "../model/control.h"

/* With BENCH_PROFILE set, "modelctl profile" afterwards shows where the instructions went. */
static inline void measure_begin(void)
{
	int profile = !!getenv("BENCH_PROFILE");

	/* Leaving the CPU empties its buffer, so no record is carried in or out. */
	usleep(1);
	model_reset();
	model_set(MODEL_PROFILE, profile);
	model_set(MODEL_MEASURE, 1);
}

static inline void measure_end(void)
{
	usleep(1);
	model_set(MODEL_MEASURE, 0);
	model_set(MODEL_PROFILE, 0);
}

#endif
