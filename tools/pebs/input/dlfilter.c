// SPDX-License-Identifier: GPL-2.0
/* Loaded into "perf script", which reads the file and the symbols. See stream.h. */
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include <perf/perf_dlfilter.h>

#include "input/stream.h"

/* perf fills this in. */
struct perf_dlfilter_fns perf_dlfilter_fns;

static FILE *stream;
static bool send_names, send_branches;

static void send_function(const struct perf_dlfilter_al *place)
{
	fputs(place->sym ?: "[unknown]", stream);
	if (place->dso)
		fprintf(stream, " (%s)", basename(place->dso));
	fputc('\0', stream);
}

static void send_sample_names(void *ctx)
{
	static const struct perf_dlfilter_al nowhere;
	const struct perf_dlfilter_al *place = perf_dlfilter_fns.resolve_ip(ctx) ?: &nowhere;

	fputs(place->comm ?: "[unknown]", stream);
	fputc('\0', stream);
	send_function(place);
}

static struct perf_dlfilter_al resolve(void *ctx, __u64 address)
{
	/* Ending the structure where perf 6.1 does means that no perf needs it cleaned up. */
	struct perf_dlfilter_al place = {
		.size = offsetof(struct perf_dlfilter_al, comm) + sizeof(place.comm),
	};

	perf_dlfilter_fns.resolve_address(ctx, address, &place);
	return place;
}

static void send_branch(void *ctx, const struct perf_branch_entry *entry)
{
	struct perf_dlfilter_al from = resolve(ctx, entry->from), to = resolve(ctx, entry->to);
	struct stream_branch branch = {
		.from = entry->from,
		.to = entry->to,
		.cycles = entry->cycles,
		.type = entry->type,
		.to_entry = to.sym && !to.symoff,
	};

	fwrite(&branch, sizeof(branch), 1, stream);
	send_function(&from);
	send_function(&to);
}

int filter_event_early(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
	const struct perf_event_attr *attr = perf_dlfilter_fns.attr(ctx);
	struct stream_sample head = {
		.fields = attr->sample_type,
		.branch_filter = attr->branch_sample_type,
		.data_src = sample->data_src,
		.latency = sample->weight,
		.address = sample->addr,
		.nr_branches = send_branches ? sample->brstack_nr : 0,
		.pid = sample->pid,
		.tid = sample->tid,
	};

	(void)data;
	fwrite(&head, sizeof(head), 1, stream);
	if (send_names)
		send_sample_names(ctx);
	for (__u64 i = head.nr_branches; i--;)
		send_branch(ctx, &sample->brstack[i]);

	/* 1 tells perf to do no more with the sample. */
	return ferror(stream) ? -EIO : 1;
}

int start(void **data, void *ctx)
{
	int argc;
	char **argv = perf_dlfilter_fns.args(ctx, &argc);

	(void)data;
	if (argc != 1)
		return -EINVAL;
	send_names = !strcmp(argv[0], STREAM_NAMES);
	send_branches = !strcmp(argv[0], STREAM_BRANCHES);
	stream = fdopen(STREAM_FD, "w");
	return stream ? 0 : -errno;
}

int stop(void *data, void *ctx)
{
	(void)data;
	(void)ctx;
	return stream && fclose(stream) ? -errno : 0;
}
