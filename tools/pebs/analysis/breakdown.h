/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_BREAKDOWN_H
#define PEBS_BREAKDOWN_H

#include "analysis/analysis.h"
#include "analysis/keys.h"
#include "analysis/tally.h"
#include "lib/data_src.h"

struct breakdown_request {
	enum op op;
	const char *event;	/* count only the events whose names contain this; may be NULL */
	const struct key *keys[NR_KEYS];
	size_t nr_keys;
	u64 page_bytes;
	bool portable;		/* see struct key_context */
	size_t top;
};

/* The samples of one group that one source served. */
struct row {
	struct source source;
	struct tally tally;
};

/* The samples that have the same value for each key; or all of them. */
struct group {
	char *name;		/* its labels, joined */
	struct list labels;	/* one for each key */
	struct tally tally;
	struct list rows;	/* the nearest source first */
};

/* What became of an event's samples. */
enum event_use {
	EVENT_OTHER,		/* it has none of the kind that was asked for */
	EVENT_COUNTED,
	EVENT_WITHOUT_SOURCES,	/* left out, since other events have them */
	EVENT_WITHOUT_LATENCIES,
};

struct report {
	struct breakdown_request request;
	const struct header *header;
	enum event_use *uses;	/* by the event's index */
	const char *noun;	/* "load", "store", or "event" if the samples do not say */
	bool has_latencies;
	bool tagged_only;	/* the estimates cover only the loads that the CPU tagged */
	struct group all;
	struct list groups;	/* the first @request.top, by cycles */
	size_t nr_groups;
};

/* Adds samples up by keys and by source. */
struct breakdown {
	struct analysis analysis;
	struct report report;	/* once it has finished */

	struct key_context context;
	struct table piles;
	struct event_state *events;
	size_t nr_events;
	struct known_source {
		u64 data_src;
		struct source source;
	} known_sources[256];
};

void breakdown_init(struct breakdown *breakdown, struct names *names,
		    const struct breakdown_request *request);

/* Whether such a sample is counted, if its event is. */
bool request_admits(const struct breakdown_request *request, u64 data_src);
/* The PERF_SAMPLE_* fields without which a sample is not counted. */
u64 fields_needed(const struct breakdown_request *request);
/* The names of the keys, interned. */
const char *join_keys(const struct breakdown_request *request, const char *separator);
/* Joins labels as in the name of a group. The caller frees it. */
char *join_labels(const struct list *labels);

#endif
