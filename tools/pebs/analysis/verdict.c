// SPDX-License-Identifier: GPL-2.0
/*
 * Telling false sharing from true.
 *
 * A HITM follows a write by another thread, but the sample does not say which. So
 * a thread's HITMs are blamed on the other threads' writes to the line, in
 * proportion. A write to something that the thread uses is true sharing: it would
 * miss however the data lay. A write to anything else is false sharing.
 */
#include "analysis/keys.h"
#include "analysis/verdict.h"

#define MIN_WRITE_SAMPLES	3

/* A thread uses an offset if it has one in so many of its samples there, and not just a stray. */
#define RARELY			20

/* The verdict is "both" unless one kind has this share. */
#define MOSTLY			0.9

struct thread_view {
	struct traffic at[LINE_BYTES];
	struct traffic all;
};

/* The HITMs blamed on one kind of sharing, and the most that one pair of offsets got. */
struct blame {
	double total;
	double worst;
	unsigned int victim;
	unsigned int culprit;
};

struct trial {
	struct thread_view everyone;
	unsigned int nr_writers[LINE_BYTES];
	struct blame needless;
	struct blame needed;
};

void traffic_add(struct traffic *into, const struct traffic *more)
{
	into->samples += more->samples;
	into->write_samples += more->write_samples;
	into->hitm_samples += more->hitm_samples;
	into->reads += more->reads;
	into->writes += more->writes;
	into->hitm += more->hitm;
	into->cycles += more->cycles;
}

static void view_add(struct thread_view *view, const struct use *use)
{
	traffic_add(&view->at[use->offset], &use->traffic);
	traffic_add(&view->all, &use->traffic);
}

/* Returns the first use of the next thread. */
static const struct use *view_thread(struct thread_view *view, const struct use *use,
				     const struct use *end)
{
	int tid = use->tid;

	*view = (struct thread_view) {};
	for (; use < end && use->tid == tid; use++)
		view_add(view, use);
	return use;
}

/* A thread with few samples may have missed an offset. It is taken to use what several write. */
static bool is_used(const struct trial *trial, const struct thread_view *own, unsigned int offset)
{
	if (own->all.samples < RARELY && trial->nr_writers[offset] > 1)
		return true;
	return own->at[offset].samples * RARELY >= own->all.samples;
}

static unsigned int most_hit_offset(const struct thread_view *view)
{
	unsigned int most = 0;

	for (unsigned int offset = 1; offset < LINE_BYTES; offset++)
		if (view->at[offset].hitm > view->at[most].hitm)
			most = offset;
	return most;
}

static void blame_writers(struct trial *trial, const struct thread_view *own)
{
	const struct thread_view *everyone = &trial->everyone;
	double foreign = everyone->all.writes - own->all.writes;
	unsigned int victim = most_hit_offset(own);

	for (unsigned int offset = 0; offset < LINE_BYTES; offset++) {
		double writes = everyone->at[offset].writes - own->at[offset].writes;
		double hitm = own->all.hitm * ratio(writes, foreign);
		struct blame *blame = offset == victim || is_used(trial, own, offset) ?
				      &trial->needed : &trial->needless;

		blame->total += hitm;
		if (hitm > blame->worst)
			*blame = (struct blame) { blame->total, hitm, victim, offset };
	}
}

static enum sharing_verdict decide(const struct trial *trial)
{
	const struct traffic *all = &trial->everyone.all;
	double blamed = trial->needless.total + trial->needed.total;

	if (blamed < all->hitm / 2)
		return SHARING_NO_WRITER;
	if (all->write_samples < MIN_WRITE_SAMPLES)
		return SHARING_FEW_WRITES;
	if (trial->needless.total >= MOSTLY * blamed)
		return SHARING_FALSE;
	return trial->needed.total >= MOSTLY * blamed ? SHARING_TRUE : SHARING_BOTH;
}

struct judgement judge_line(const struct use *uses, size_t count)
{
	const struct use *end = uses + count;
	struct trial trial = {};
	struct thread_view own;
	size_t nr_threads = 0;

	for (const struct use *use = uses; use < end; use++)
		view_add(&trial.everyone, use);
	for (const struct use *use = uses; use < end; nr_threads++) {
		use = view_thread(&own, use, end);
		for (unsigned int offset = 0; offset < LINE_BYTES; offset++)
			trial.nr_writers[offset] += own.at[offset].write_samples > 0;
	}
	for (const struct use *use = uses; use < end;) {
		use = view_thread(&own, use, end);
		blame_writers(&trial, &own);
	}
	return (struct judgement) {
		.verdict = decide(&trial),
		.nr_threads = nr_threads,
		.victim = trial.needless.victim,
		.culprit = trial.needless.culprit,
		.shared = trial.needed.culprit,
	};
}

const char *verdict_name(enum sharing_verdict verdict)
{
	static const char *const names[] = { "false", "true", "both", "unknown", "unknown" };

	return names[verdict];
}
