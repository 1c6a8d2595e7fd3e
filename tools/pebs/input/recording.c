// SPDX-License-Identifier: GPL-2.0
/*
 * The samples of a recording, in the order of time, each with its thread.
 *
 * perf empties the CPUs' rings in rounds, and marks the end of each. What it finds
 * in a round is newer than all that it had found two rounds before. So only the
 * last rounds are held in memory, however long the recording is.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "input/perf_file.h"
#include "input/perf_format.h"
#include "input/recording.h"
#include "lib/progress.h"

/* A batched sample reaches its ring some 10 ms after its time. */
#define BATCH_DELAY_NS	(NS_PER_SECOND / 20)

/* Beyond this, the oldest records are taken without waiting for the end of a round. */
#define MAX_HELD_BYTES	0x20000000

#define RECORDS_A_TURN	1024
#define END_OF_TIME	(~0ULL)

struct reader {
	struct perf_file *file;
	bool one_ring;		/* then it is in order by itself, and has no rounds */
	u64 newest;
	u64 newest_at_round;
	u64 horizon;		/* what it has yet to give was written after this */
};

/* A recording of a whole host may name more binaries than the usual limit of open files. */
static void allow_many_files(void)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

void recording_open(struct recording *recording)
{
	struct list files;

	allow_many_files();
	files = perf_files_open(&recording->header, recording->path, recording->force);
	recording->readers = zalloc(files.count * sizeof(*recording->readers));
	recording->nr_readers = files.count;
	for (size_t i = 0; i < files.count; i++)
		recording->readers[i] = (struct reader) { .file = files.items[i], .one_ring = i };
	free(files.items);
}

static void hold(struct recording *recording, struct reader *reader,
		 const struct perf_event_header *record)
{
	u64 time = record_time(&recording->header, record);

	order_add(&recording->order, record, time);
	recording->samples_after_round |= record->type == PERF_RECORD_SAMPLE;
	if (time > reader->newest)
		reader->newest = time;
	if (reader->one_ring)
		reader->horizon = reader->newest;
}

/* A turn ends with a round, so that a live pipe's samples do not wait for more. */
static void read_turn(struct recording *recording, struct reader *reader)
{
	for (unsigned int i = 0; i < RECORDS_A_TURN; i++) {
		const struct perf_event_header *record = perf_file_next(reader->file);

		if (!record) {
			reader->horizon = END_OF_TIME;
			return;
		}
		if (record->type == PERF_RECORD_FINISHED_ROUND) {
			reader->horizon = reader->newest_at_round;
			reader->newest_at_round = reader->newest;
			recording->saw_rounds = true;
			recording->samples_after_round = false;
			return;
		}
		if (record->type < PERF_RECORD_USER_TYPE_START)
			hold(recording, reader, record);
		else if (!header_add_record(&recording->header, record))
			exit_damaged(&recording->header, "a record of its header makes no sense");
	}
}

static struct reader *furthest_behind(const struct recording *recording)
{
	struct reader *behind = recording->readers;

	for (size_t i = 1; i < recording->nr_readers; i++)
		if (recording->readers[i].horizon < behind->horizon)
			behind = &recording->readers[i];
	return behind;
}

static void read_more(struct recording *recording)
{
	u64 horizon, done = 0, total = 0;

	read_turn(recording, furthest_behind(recording));
	horizon = furthest_behind(recording)->horizon;
	if (horizon == END_OF_TIME)
		recording->limit = END_OF_TIME;
	else if (horizon > BATCH_DELAY_NS)
		recording->limit = horizon - BATCH_DELAY_NS;

	for (size_t i = 0; i < recording->nr_readers; i++)
		perf_file_progress(recording->readers[i].file, &done, &total);
	progress_show(recording->header.name, done, total);
}

static const struct perf_event_header *next_in_order(struct recording *recording, u64 *time)
{
	for (;;) {
		bool full = recording->order.bytes > MAX_HELD_BYTES;
		const struct perf_event_header *record =
			order_take(&recording->order, full ? END_OF_TIME : recording->limit, time);

		if (record || recording->limit == END_OF_TIME)
			return record;
		read_more(recording);
	}
}

static void count_losses(struct header *header, const struct perf_event_header *record)
{
	struct cursor body = record_body(record);

	if (record->type == PERF_RECORD_LOST) {
		/* The event's ID comes first. */
		take_u64(&body);
		header->lost_in_rings += take_u64(&body);
	} else if (record->type == PERF_RECORD_LOST_SAMPLES) {
		if (!(record->misc & MISC_DROPPED_BY_FILTER))
			header->lost_by_events += take_u64(&body);
	} else if (record->type == PERF_RECORD_THROTTLE) {
		header->nr_throttles++;
	}
}

static void note_time(struct header *header, u64 time)
{
	if (time && (!header->first_time || time < header->first_time))
		header->first_time = time;
	if (time > header->last_time)
		header->last_time = time;
}

static void take_sample(struct recording *recording, const struct perf_event_header *record,
			struct sample *sample)
{
	if (!parse_sample(&recording->header, record, sample))
		exit_damaged(&recording->header, "a sample does not fit any of its events");
	/* No counter can take such a period, and one sample would outweigh all others. */
	if ((__s64)sample->period < 0) {
		sample->period = 1;
		recording->nr_negative_periods++;
	}
	sample->thread = tasks_thread(&recording->tasks, sample->pid, sample->tid);
	sample->event->nr_samples++;
	recording->header.nr_samples++;
}

static void finish(struct recording *recording)
{
	struct header *header = &recording->header;

	progress_end();
	if (!header->events.count)
		errx(EXIT_FAILURE, "cannot read %s: it is cut off: it ends within its header",
		     header->name);
	if (!header->nr_samples)
		errx(EXIT_FAILURE,
		     "%s holds no samples; record for longer, or with a shorter period",
		     header->name);
	if (recording->nr_readers == 1 && recording->saw_rounds && recording->samples_after_round)
		header_note(header, "%s stops abruptly, so it may have been cut off", header->name);
	if (recording->nr_negative_periods)
		header_note(header, "%llu samples in %s have negative periods, taken as 1",
			    recording->nr_negative_periods, header->name);
	for (size_t i = 0; i < recording->nr_readers; i++)
		perf_file_close(recording->readers[i].file);
	free(recording->readers);
	order_free(&recording->order);
}

enum recording_item recording_next(struct recording *recording, struct sample *sample)
{
	const struct perf_event_header *record;
	u64 time;

	while ((record = next_in_order(recording, &time))) {
		note_time(&recording->header, time);
		if (record->type == PERF_RECORD_SAMPLE) {
			take_sample(recording, record, sample);
			return RECORDING_SAMPLE;
		}
		count_losses(&recording->header, record);
		if (!tasks_follow(&recording->tasks, record, time, &sample->thread))
			exit_damaged(&recording->header, "a record of a task is too short");
		if (sample->thread)
			return RECORDING_EXIT;
	}
	finish(recording);
	return RECORDING_END;
}
