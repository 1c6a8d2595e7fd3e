/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_RECORDING_H
#define PEBS_RECORDING_H

#include "lib/process.h"
#include "input/stream.h"

#define DEFAULT_RECORDING	"perf.data"

#define RECORDING_OPTIONS_HELP								\
	"  -i, --input FILE    the recording (default " DEFAULT_RECORDING ")\n"		\
	"  -f, --force         read it even if another user owns it\n"			\
	"  -j, --json          print JSON\n"

struct recording {
	char *path;
	bool force;
	/* The rest is set by recording_open(). */
	const char *name;	/* the path, fit for messages */
	struct child perf;
	u64 nr_samples;
};

/* These exit with a message that names the cause if the recording is unusable. */
void recording_open(struct recording *recording, const char *detail);
bool recording_next(struct recording *recording, struct stream_sample *sample);
void recording_branch(struct recording *recording, struct stream_branch *branch);

/* The next name in the stream: printable, never freed, and one pointer for equal names. */
const char *recording_name(struct recording *recording);

#endif
