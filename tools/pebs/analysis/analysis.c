// SPDX-License-Identifier: GPL-2.0
/* The one loop over a recording. */
#include "analysis/analysis.h"

static void feed(struct analysis *analysis, enum recording_item item, const struct sample *sample)
{
	if (item == RECORDING_SAMPLE)
		analysis->add(analysis, sample);
	else if (item == RECORDING_EXIT && analysis->thread_exited)
		analysis->thread_exited(analysis, sample->thread);
	else if (item == RECORDING_END && analysis->finish)
		analysis->finish(analysis);
}

void run_analyses(struct names *names, struct analysis *const analyses[])
{
	enum recording_item item;
	struct sample sample;

	do {
		item = recording_next(names->recording, &sample);
		names->weight = item == RECORDING_SAMPLE ? sample.period : 0;
		for (size_t i = 0; analyses[i]; i++)
			feed(analyses[i], item, &sample);
	} while (item != RECORDING_END);
	names_explain(names);
}
