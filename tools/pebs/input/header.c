// SPDX-License-Identifier: GPL-2.0
/* The events of a recording, and what perf noted about the host. */
#include <stdlib.h>

#include "input/header.h"
#include "input/perf_format.h"

struct id_entry {
	u64 id;
	struct event *event;
};

struct pmu_entry {
	u64 type;
	const char *name;
};

struct build_id_entry {
	const char *path;
	struct build_id id;
};

struct cpu_range {
	unsigned long first;
	unsigned long last;
	int node;
};

bool header_add_event(struct header *header, struct cursor attr, struct cursor ids)
{
	struct event *event;

	if (attr.left < PERF_ATTR_SIZE_VER0)
		return false;
	event = zalloc(sizeof(*event));
	memcpy(&event->attr, attr.at,
	       attr.left < sizeof(event->attr) ? attr.left : sizeof(event->attr));
	event->name = intern_format("event 0x%llx of PMU %u", event->attr.config, event->attr.type);
	event->index = header->events.count;
	list_add(&header->events, event);
	while (ids.left) {
		u64 id = take_u64(&ids);
		struct id_entry *entry = table_get(&header->ids, &id, sizeof(id), sizeof(*entry));

		entry->event = event;
	}
	return !ids.overrun;
}

static const char *take_counted_string(struct cursor *cursor)
{
	return intern(take_string(cursor, take_u32(cursor)));
}

static void take_event_names(struct header *header, struct cursor *cursor)
{
	u32 count = take_u32(cursor), attr_bytes = take_u32(cursor);

	for (size_t i = 0; i < count && i < header->events.count; i++) {
		struct event *event = header->events.items[i];
		u32 nr_ids;

		take(cursor, attr_bytes, 1);
		nr_ids = take_u32(cursor);
		event->name = take_counted_string(cursor);
		take(cursor, nr_ids, sizeof(u64));
	}
}

static void take_pmus(struct header *header, struct cursor *cursor)
{
	for (u32 left = take_u32(cursor); left && !cursor->overrun; left--) {
		u64 type = take_u32(cursor);
		struct pmu_entry *pmu = table_get(&header->pmus, &type, sizeof(type), sizeof(*pmu));

		pmu->name = take_counted_string(cursor);
	}
}

/* @cpus is a list such as "0-3,8". */
static void add_node(struct header *header, int node, const char *cpus)
{
	for (char *end; *cpus; cpus = end + !!*end) {
		struct cpu_range *range = zalloc(sizeof(*range));

		range->node = node;
		range->first = strtoul(cpus, &end, 10);
		range->last = *end == '-' ? strtoul(end + 1, &end, 10) : range->first;
		list_add(&header->nodes, range);
	}
}

static void take_nodes(struct header *header, struct cursor *cursor)
{
	for (u32 left = take_u32(cursor); left && !cursor->overrun; left--) {
		int node = take_u32(cursor);

		/* Its total and its free memory. */
		take(cursor, 2, sizeof(u64));
		add_node(header, node, take_counted_string(cursor));
	}
}

static void take_build_id(struct header *header, struct cursor *cursor)
{
	u32 misc = take_u64(cursor) >> 32, size = misc >> 16;
	const size_t before_path = sizeof(struct perf_event_header) + 4 + MAX_BUILD_ID + 4;
	struct build_id_entry *entry;
	const u8 *bytes;
	const char *path;
	u8 length;

	take_u32(cursor);
	bytes = take(cursor, MAX_BUILD_ID, 1);
	length = take_u32(cursor);
	path = intern(take_string(cursor, size - before_path));
	if (cursor->overrun)
		return;
	entry = table_get(&header->build_ids, &path, sizeof(path), sizeof(*entry));
	entry->id = (struct build_id) { .size = MAX_BUILD_ID };
	if (misc & MISC_BUILD_ID_HAS_SIZE && length < MAX_BUILD_ID)
		entry->id.size = length;
	memcpy(entry->id.bytes, bytes, entry->id.size);
}

bool header_add_feature(struct header *header, u64 feature, struct cursor cursor)
{
	if (feature == HEADER_CPUDESC && cursor.left)
		header->cpu = take_counted_string(&cursor);
	else if (feature == HEADER_EVENT_DESC)
		take_event_names(header, &cursor);
	else if (feature == HEADER_PMU_MAPPINGS)
		take_pmus(header, &cursor);
	else if (feature == HEADER_NUMA_TOPOLOGY)
		take_nodes(header, &cursor);
	while (feature == HEADER_BUILD_ID && cursor.left)
		take_build_id(header, &cursor);
	return !cursor.overrun;
}

/* The attributes give their own size, and the IDs follow. */
static bool add_piped_event(struct header *header, struct cursor body)
{
	struct cursor attr = body;

	attr.left = take_u64(&attr) >> 32;
	attr.at = take(&body, attr.left, 1);
	return attr.at && header_add_event(header, attr, body);
}

static bool update_event(struct header *header, struct cursor body)
{
	u64 what = take_u64(&body);
	struct event *event = header_event(header, take_u64(&body));

	if (event && what == PERF_EVENT_UPDATE_NAME)
		event->name = intern(take_string(&body, body.left));
	return !body.overrun;
}

bool header_add_record(struct header *header, const struct perf_event_header *record)
{
	struct cursor body = record_body(record);
	u64 feature;

	switch (record->type) {
	case PERF_RECORD_HEADER_ATTR:
		return add_piped_event(header, body);
	case PERF_RECORD_EVENT_UPDATE:
		return update_event(header, body);
	case PERF_RECORD_HEADER_BUILD_ID:
		body = (struct cursor) { .at = (const u8 *)record, .left = record->size };
		return header_add_feature(header, HEADER_BUILD_ID, body);
	case PERF_RECORD_HEADER_FEATURE:
		feature = take_u64(&body);
		return header_add_feature(header, feature, body);
	default:
		return true;
	}
}

void header_note(struct header *header, const char *template, ...)
{
	va_list arguments;

	va_start(arguments, template);
	list_add(&header->notes, vformat(template, arguments));
	va_end(arguments);
}

struct event *header_event(const struct header *header, u64 id)
{
	const struct id_entry *entry = table_find(&header->ids, &id, sizeof(id));

	return entry ? entry->event : NULL;
}

const char *header_pmu(const struct header *header, const struct event *event)
{
	u64 type = event->attr.type;
	const struct pmu_entry *pmu = table_find(&header->pmus, &type, sizeof(type));

	return pmu ? pmu->name : NULL;
}

int header_node(const struct header *header, int cpu)
{
	for (size_t i = 0; i < header->nodes.count; i++) {
		const struct cpu_range *range = header->nodes.items[i];

		if (range->first <= (unsigned long)cpu && (unsigned long)cpu <= range->last)
			return range->node;
	}
	return -1;
}

struct build_id header_build_id(const struct header *header, const char *path)
{
	const struct build_id_entry *entry = table_find(&header->build_ids, &path, sizeof(path));

	return entry ? entry->id : (struct build_id) {};
}

double header_seconds(const struct header *header)
{
	return (double)(header->last_time - header->first_time) / NS_PER_SECOND;
}

/* The events' counts include what the rings told, but a pipe or an old kernel has none. */
u64 header_lost(const struct header *header)
{
	return header->lost_by_events > header->lost_in_rings ? header->lost_by_events :
								header->lost_in_rings;
}
