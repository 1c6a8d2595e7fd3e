// SPDX-License-Identifier: GPL-2.0
/* pebs report --folded. */
#include "analysis/folded.h"
#include "render/text.h"

void text_folded(FILE *out, const struct report *report)
{
	for (size_t i = 0; i < report->groups.count; i++) {
		const struct group *group = report->groups.items[i];
		const struct tally *tally = &group->tally;

		fputs(group->labels.items[0], out);
		for (size_t key = 1; key < group->labels.count; key++)
			fprintf(out, FRAME_SEPARATOR "%s", as_frame(group->labels.items[key]));
		fprintf(out, " %.0f\n",
			report->has_latencies ? tally->cycles.value : tally->events.value);
	}
}
