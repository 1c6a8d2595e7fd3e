// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "selftest.h"

struct ring ring_map(int fd, const struct perf_event_attr *attr, size_t bytes)
{
	struct ring ring = { .fd = fd, .attr = *attr, .copy = malloc(UINT16_MAX) };
	size_t page = getpagesize(), size = page;

	while (size < bytes)
		size *= 2;
	ring.control = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	CHECK(ring.copy && ring.control != MAP_FAILED, "cannot map a ring of %zu bytes: %m", size);
	return ring;
}

struct ring ring_open(const struct perf_event_attr *attr, pid_t pid, int cpu, size_t bytes)
{
	return ring_map(event_open(attr, pid, cpu, -1), attr, bytes);
}

void ring_close(struct ring *ring)
{
	CHECK_CALL(munmap(ring->control, ring->control->data_offset + ring->control->data_size));
	CHECK_CALL(close(ring->fd));
	free(ring->copy);
}

const struct perf_event_header *ring_next_record(struct ring *ring)
{
	struct perf_event_mmap_page *control = ring->control;
	u64 head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
	u64 tail = control->data_tail, offset = tail % control->data_size;
	const void *data = (void *)control + control->data_offset;
	const struct perf_event_header *header = data + offset;
	size_t before_wrap;

	if (tail == head)
		return NULL;
	CHECK_RANGE(header->size, sizeof(*header), head - tail);
	before_wrap = MIN(header->size, control->data_size - offset);
	memcpy(ring->copy, header, before_wrap);
	memcpy(ring->copy + before_wrap, data, header->size - before_wrap);
	header = ring->copy;
	__atomic_store_n(&control->data_tail, tail + header->size, __ATOMIC_RELEASE);
	if (header->type == PERF_RECORD_LOST)
		ring->lost += ((const u64 *)(header + 1))[1];
	return header;
}

static const struct perf_event_header *next_sample_record(struct ring *ring)
{
	const struct perf_event_header *header;

	do {
		header = ring_next_record(ring);
	} while (header && header->type != PERF_RECORD_SAMPLE);
	return header;
}

bool ring_next(struct ring *ring, struct sample *sample)
{
	const struct perf_event_header *header = next_sample_record(ring);

	if (header)
		sample_parse(&ring->attr, header, sample);
	return header;
}

u64 ring_count(struct ring *ring)
{
	u64 count = 0;

	while (next_sample_record(ring))
		count++;
	return count;
}
