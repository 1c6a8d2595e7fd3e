// SPDX-License-Identifier: GPL-2.0
/*
 * Merges the chunks of the arena by time. The program can overwrite the arena by mistake, so
 * each number from there is read once, and checked before it is used as a place or a size.
 */
#include <errno.h>
#include <signal.h>

#include "heap/collector.h"

#define CLOCK_TRIES		4
#define SEARCH_INTERVAL_NS	50000000

static size_t index_of(const struct collector *collector, const struct reading *reading)
{
	return reading - collector->readings;
}

static struct chunk *chunk_of(const struct collector *collector, const struct reading *reading)
{
	return &collector->arena->chunks[index_of(collector, reading)];
}

static void free_chunk(struct collector *collector, struct reading *reading)
{
	struct arena *arena = collector->arena;

	*reading = (struct reading){};
	chunk_of(collector, reading)->published = 0;
	arena->owners[index_of(collector, reading)] = 0;
	arena->freed_chunks++;
	if (arena->stalled)
		arena->stalled = false;
}

/* Returns whether the chunk has a note to read, and frees it if it never will. */
static inline bool look_ahead(struct collector *collector, struct reading *reading)
{
	if (reading->next < reading->end) {
		reading->time = chunk_of(collector, reading)->notes[reading->next].time;
		return true;
	}
	if (reading->last)
		free_chunk(collector, reading);
	return false;
}

static void sift_down(struct collector *collector, size_t at)
{
	struct reading **queue = collector->queue, *reading = queue[at];

	for (size_t child; (child = 2 * at + 1) < collector->queued; at = child) {
		child += child + 1 < collector->queued &&
			 queue[child + 1]->time < queue[child]->time;
		if (reading->time <= queue[child]->time)
			break;
		queue[at] = queue[child];
	}
	queue[at] = reading;
}

static void find_ended_threads(struct collector *collector)
{
	for (size_t i = 0; i < ARENA_CHUNKS; i++) {
		u64 owner = collector->arena->owners[i];

		if (owner && tgkill(owner >> 32, (u32)owner, 0) && errno != EPERM)
			collector->readings[i].last = true;
	}
}

static void fill_queue(struct collector *collector)
{
	collector->queued = 0;
	for (size_t i = 0; i < ARENA_CHUNKS; i++) {
		struct reading *reading = &collector->readings[i];
		u64 owner = collector->arena->owners[i];
		u32 published;

		if (!owner)
			continue;
		published = chunk_of(collector, reading)->published;
		reading->pid = owner >> 32;
		reading->last |= !!(published & CHUNK_SEALED);
		published &= ~CHUNK_SEALED;
		reading->end = published < CHUNK_NOTES ? published : CHUNK_NOTES;
		if (look_ahead(collector, reading))
			collector->queue[collector->queued++] = reading;
	}
	for (size_t i = collector->queued / 2; i--;)
		sift_down(collector, i);
}

/* The narrowest of a few tries is one that nothing interrupted. */
static void read_clocks(struct collector *collector)
{
	const struct moment *before = &collector->before;
	struct moment *now = &collector->now;
	u64 narrowest = ~0ULL;

	for (int i = 0; i < CLOCK_TRIES; i++) {
		u64 first = arena_clock(collector->use_tsc), ns = monotonic_ns();
		u64 second = collector->use_tsc ? arena_clock(true) : ns;

		if (second - first < narrowest)
			*now = (struct moment){ second, ns };
		narrowest = second - first < narrowest ? second - first : narrowest;
	}
	collector->ns_per_tick = ratio(now->ns - before->ns, now->ticks - before->ticks);
}

static inline u64 to_ns(const struct collector *collector, u64 ticks)
{
	const struct moment *before = &collector->before;
	__s64 since = ticks > before->ticks ? ticks - before->ticks : 0;

	return before->ns + (__s64)(since * collector->ns_per_tick);
}

static void read_note(struct collector *collector, struct reading *reading)
{
	const struct note *shared = &chunk_of(collector, reading)->notes[reading->next++];
	struct note note = *shared;

	atomic_signal_fence(memory_order_seq_cst);
	note.time = to_ns(collector, reading->time);
	translate(&collector->translator, reading->pid, &note, shared + 1,
		  (reading->end - reading->next) * sizeof(note));
	if (note.kind == NOTE_FILE || note.kind == NOTE_SITE)
		reading->next +=
			note.size < sizeof(struct chunk) ? notes_for(note.size) : CHUNK_NOTES;
}

static void read_until(struct collector *collector, u64 time)
{
	while (collector->queued && collector->queue[0]->time <= time) {
		struct reading *reading = collector->queue[0];

		read_note(collector, reading);
		if (!look_ahead(collector, reading))
			collector->queue[0] = collector->queue[--collector->queued];
		sift_down(collector, 0);
	}
}

/*
 * The clock is read before the chunks are. So if we read a note, we also read every note that
 * was published before that one's time, such as the free() of the address that it got.
 */
u32 collect(struct collector *collector)
{
	struct translator *translator = &collector->translator;
	bool search = collector->now.ns - collector->searched > SEARCH_INTERVAL_NS;
	struct arena *arena = collector->arena;
	u32 freed_before = arena->freed_chunks;
	u64 lost_since;

	if (search || arena->closed) {
		find_ended_threads(collector);
		find_ended_processes(translator);
		collector->searched = collector->now.ns;
	}
	collector->before = collector->now;
	read_clocks(collector);
	lost_since = atomic_exchange(&arena->lost_since, 0);
	if (lost_since)
		read_clocks(collector);
	fill_queue(collector);
	if (lost_since) {
		lost_since = lost_since < collector->now.ticks ? lost_since : collector->now.ticks;
		read_until(collector, lost_since);
		translate_loss(translator, to_ns(collector, lost_since));
	}
	read_until(collector, collector->now.ticks);
	translator->blind = false;
	if (search || arena->closed)
		translate_ended_processes(translator, collector->now.ns);
	/* Using the same few chunks again takes least from the program's caches. */
	arena->next_chunk = 0;
	return arena->freed_chunks - freed_before;
}
