// SPDX-License-Identifier: GPL-2.0
/* What all tables have in common. */
#include <ctype.h>

#include "render/text.h"

struct short_number shorten(double value)
{
	static const char *const units[] = { "", "k", "M", "G", "T", "P", "E", "Z", "Y" };
	struct short_number result;
	size_t unit = 0;
	int decimals;

	for (; value >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	decimals = value >= 99.95 || (!unit && value == (int)value) ? 0 : value >= 9.995 ? 1 : 2;
	snprintf(result.text, sizeof(result.text), "%.*f%s", decimals, value, units[unit]);
	return result;
}

static void print_events(FILE *out, const struct header *header, const enum event_use *uses)
{
	static const char *const remarks[] = {
		[EVENT_OTHER] = ", not shown here",
		[EVENT_COUNTED] = "",
		[EVENT_WITHOUT_SOURCES] = ", left out since they have no sources; see --event",
		[EVENT_WITHOUT_LATENCIES] = ", left out since they have no latencies; see --event",
	};
	const char *title = "Events:";

	for (size_t i = 0; i < header->events.count; i++) {
		const struct event *event = header->events.items[i];

		if (!event_takes_samples(event))
			continue;
		fprintf(out, "%-9s %s: %llu samples%s\n", title, event->name, event->nr_samples,
			uses && event->nr_samples ? remarks[uses[i]] : "");
		title = "";
	}
}

void text_losses(FILE *out, const struct header *header)
{
	u64 lost = header_lost(header);

	fprintf(out, "%llu samples", lost);
	if (lost)
		fprintf(out, " (%.1f%%)", 100 * ratio(lost, (double)lost + header->nr_samples));
	if (header->nr_throttles)
		fprintf(out, "; sampling was throttled %llu times", header->nr_throttles);
	fputs(lost || header->nr_throttles ? ", so the estimates are low\n" : "\n", out);
}

void text_header(FILE *out, const struct header *header, const enum event_use *uses)
{
	fprintf(out, "CPU:      %s\n", header->cpu ?: "not recorded");
	print_events(out, header, uses);
	if (header_seconds(header))
		fprintf(out, "Duration: %.3f s\n", header_seconds(header));
	else
		fputs("Duration: not recorded\n", out);
	fputs("Lost:     ", out);
	text_losses(out, header);
}

const char *capitalized_plural(const char *noun)
{
	return intern_format("%c%ss", toupper(*noun), noun + 1);
}
