/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_RECORDING_H
#define PEBS_RECORDING_H

#include "input/order.h"
#include "input/sample.h"
#include "input/tasks.h"

#define DEFAULT_RECORDING	"perf.data"

struct recording {
	/* The user's choices. */
	const char *path;
	const char *symfs;	/* where the recorded host's files lie, or NULL */
	bool force;

	struct header header;
	struct tasks tasks;

	struct reader *readers;
	size_t nr_readers;
	struct order order;
	u64 limit;		/* no record that is still unread should be older */
	u64 nr_negative_periods;
	bool saw_rounds;
	bool samples_after_round;
};

enum recording_item {
	RECORDING_END,
	RECORDING_SAMPLE,
	RECORDING_EXIT,		/* only the sample's thread is set */
};

/* These exit with a message that names the cause if the recording is unusable. */
void recording_open(struct recording *recording);
/* Items come in the order of their times. */
enum recording_item recording_next(struct recording *recording, struct sample *sample);

#endif
