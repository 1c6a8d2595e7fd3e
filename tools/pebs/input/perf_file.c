// SPDX-License-Identifier: GPL-2.0
/* The containers of a recording: a file, a pipe or a directory, compressed or not. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "input/perf_file.h"
#include "input/perf_format.h"
#include "lib/progress.h"

/* Room for the rest of one record, which has at most 64 KiB, and for a read of as much. */
#define BUFFER_BYTES	0x20000
#define UNBOUNDED	(~0ULL)

struct buffer {
	size_t start;
	size_t end;
	u8 bytes[BUFFER_BYTES];
};

struct perf_file {
	struct header *header;
	int fd;
	u64 size;		/* of the whole file; 0 for a pipe */
	u64 done;
	u64 left;		/* of the data section */
	u64 to_skip;		/* data that follows the last record without being part of it */
	struct buffer raw;
	ZSTD_DStream *zstd;
	ZSTD_inBuffer packed;	/* within @raw */
	struct buffer *unpacked;
	u64 aligned[(USHRT_MAX + 1) / sizeof(u64)];
};

static __noreturn void refuse(const struct header *header, const char *state, const char *detail)
{
	progress_end();
	errx(EXIT_FAILURE, "cannot read %s: it is %s: %s", header->name, state, detail);
}

void exit_damaged(const struct header *header, const char *fault)
{
	refuse(header, "damaged", fault);
}

static __noreturn void exit_cut_off(const struct header *header, const char *where)
{
	refuse(header, "cut off", where);
}

static size_t read_some(struct perf_file *file, void *into, size_t bytes)
{
	ssize_t length = TEMP_FAILURE_RETRY(read(file->fd, into, bytes));

	if (length < 0)
		err(EXIT_FAILURE, "cannot read %s", file->header->name);
	file->done += length;
	return length;
}

static size_t read_fully(struct perf_file *file, void *into, size_t bytes)
{
	size_t done = 0, length;

	while (done < bytes && (length = read_some(file, into + done, bytes - done)))
		done += length;
	return done;
}

static void check_section(const struct perf_file *file, struct perf_section section)
{
	if (section.offset > file->size || section.size > file->size - section.offset)
		exit_cut_off(file->header, "it is shorter than its header says");
}

/* The caller frees the cursor's bytes. */
static struct cursor read_section(struct perf_file *file, struct perf_section section)
{
	u8 *bytes;

	check_section(file, section);
	bytes = need(malloc(section.size + 1));
	if (pread(file->fd, bytes, section.size, section.offset) != (ssize_t)section.size)
		err(EXIT_FAILURE, "cannot read %s", file->header->name);
	return (struct cursor) { .at = bytes, .left = section.size };
}

static struct perf_section take_section(struct cursor *cursor)
{
	u64 offset = take_u64(cursor);

	return (struct perf_section) { offset, take_u64(cursor) };
}

static void read_events(struct perf_file *file, const struct perf_file_header *head)
{
	struct cursor all = read_section(file, head->attrs), rest = all;

	while (rest.left) {
		struct cursor attr = { .left = head->attr_size - sizeof(struct perf_section) };
		struct cursor ids;

		attr.at = take(&rest, attr.left, 1);
		ids = read_section(file, take_section(&rest));
		if (rest.overrun || !header_add_event(file->header, attr, ids))
			exit_damaged(file->header, "its list of events makes no sense");
		free((void *)ids.at);
	}
	free((void *)all.at);
}

static void read_features(struct perf_file *file, const struct perf_file_header *head)
{
	struct perf_section entry = { head->data.offset + head->data.size, sizeof(entry) };

	for (unsigned int feature = 0; feature < NR_FEATURES; feature++) {
		struct cursor place, rest, content;

		if (!(head->features[feature / 64] >> feature % 64 & 1))
			continue;
		place = read_section(file, entry);
		rest = place;
		content = read_section(file, take_section(&rest));
		if (!header_add_feature(file->header, feature, content))
			exit_damaged(file->header, "its description of the host makes no sense");
		free((void *)content.at);
		free((void *)place.at);
		entry.offset += entry.size;
	}
}

static void read_file_header(struct perf_file *file, struct perf_file_header *head)
{
	size_t rest = sizeof(*head) - PIPE_HEADER_BYTES;

	if (!file->size)
		errx(EXIT_FAILURE,
		     "%s was recorded to a file, so it cannot come through a pipe; name the file",
		     file->header->name);
	if (read_fully(file, &head->attr_size, rest) < rest)
		exit_cut_off(file->header, "it ends within its header");
	if (!head->data.size)
		refuse(file->header, "unfinished", "perf record is still running, or was killed");
	check_section(file, head->data);
	read_events(file, head);
	read_features(file, head);
	file->left = head->data.size;
	lseek(file->fd, head->data.offset, SEEK_SET);
}

static void read_header(struct perf_file *file)
{
	const char *name = file->header->name;
	struct perf_file_header head;
	size_t length = read_fully(file, &head, PIPE_HEADER_BYTES);

	if (!length)
		errx(EXIT_FAILURE, "%s is empty", name);
	if (memcmp(head.magic, PERF_FILE_MAGIC,
		   length < sizeof(head.magic) ? length : sizeof(head.magic)))
		errx(EXIT_FAILURE, "%s is not a perf recording", name);
	if (length < PIPE_HEADER_BYTES)
		exit_cut_off(file->header, "it ends within its header");
	if (head.size != PIPE_HEADER_BYTES)
		read_file_header(file, &head);
}

static struct perf_file *file_new(struct header *header, int fd, struct stat *about)
{
	struct perf_file *file;

	if (fd < 0 || fstat(fd, about))
		err(EXIT_FAILURE, "cannot open the recording %s", header->name);
	file = zalloc(sizeof(*file));
	file->header = header;
	file->fd = fd;
	file->size = S_ISREG(about->st_mode) ? about->st_size : 0;
	file->left = UNBOUNDED;
	return file;
}

/* "data" has the header. Each of the others has the bare records of one ring. */
static void open_directory(struct list *files, struct header *header, int directory)
{
	struct stat about;

	if (faccessat(directory, "data", F_OK, 0) && errno == ENOENT)
		errx(EXIT_FAILURE, "%s is a directory, and not a perf recording", header->name);
	list_add(files, file_new(header, openat(directory, "data", O_RDONLY | O_CLOEXEC), &about));
	for (;;) {
		char *name = format("data.%zu", files->count - 1);
		int fd = openat(directory, name, O_RDONLY | O_CLOEXEC);
		bool absent = fd < 0 && errno == ENOENT;

		if (!absent)
			list_add(files, file_new(header, fd, &about));
		free(name);
		if (absent)
			return;
	}
}

struct list perf_files_open(struct header *header, const char *path, bool force)
{
	bool standard = !strcmp(path, "-");
	struct list files = {};
	struct perf_file *file;
	struct stat about;

	header->name = intern(standard ? "standard input" : path);
	file = file_new(header, standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC),
			&about);
	/* As in perf. A recording names files that we then open. */
	if (!force && !standard && about.st_uid && about.st_uid != geteuid())
		errx(EXIT_FAILURE, "%s belongs to another user; --force reads it anyway",
		     header->name);
	if (file->size)
		header->modified = about.st_mtim.tv_sec * NS_PER_SECOND + about.st_mtim.tv_nsec;
	if (S_ISDIR(about.st_mode)) {
		open_directory(&files, header, file->fd);
		perf_file_close(file);
	} else {
		list_add(&files, file);
	}
	read_header(files.items[0]);
	return files;
}

static size_t buffered(const struct buffer *buffer)
{
	return buffer->end - buffer->start;
}

static void compact(struct buffer *buffer)
{
	memmove(buffer->bytes, buffer->bytes + buffer->start, buffered(buffer));
	buffer->end -= buffer->start;
	buffer->start = 0;
}

/* Returns NULL unless the buffer holds a whole record. */
static const struct perf_event_header *pop_record(struct perf_file *file, struct buffer *buffer)
{
	const u8 *start = buffer->bytes + buffer->start;
	struct perf_event_header head;

	if (buffered(buffer) < sizeof(head))
		return NULL;
	memcpy(&head, start, sizeof(head));
	if (head.size < sizeof(head))
		exit_damaged(file->header, "a record has no length");
	if (buffered(buffer) < head.size)
		return NULL;
	buffer->start += head.size;
	/* Only a few of perf's own records have odd lengths, but they shift all that follow. */
	if ((size_t)start % sizeof(u64))
		return memcpy(file->aligned, start, head.size);
	return (const void *)start;
}

static bool refill(struct perf_file *file)
{
	struct buffer *raw = &file->raw;
	size_t room, length;

	compact(raw);
	room = BUFFER_BYTES - raw->end;
	length = read_some(file, raw->bytes + raw->end, room < file->left ? room : file->left);
	raw->end += length;
	if (file->left != UNBOUNDED)
		file->left -= length;
	return length;
}

static const struct perf_event_header *next_raw(struct perf_file *file)
{
	struct buffer *raw = &file->raw;

	do {
		size_t skipped = file->to_skip < buffered(raw) ? file->to_skip : buffered(raw);
		const struct perf_event_header *record;

		raw->start += skipped;
		file->to_skip -= skipped;
		record = pop_record(file, raw);
		if (record)
			return record;
	} while (refill(file));

	if (!buffered(raw) && !file->to_skip && !(file->unpacked && buffered(file->unpacked)))
		return NULL;
	if (!file->left)
		exit_damaged(file->header, "its last record runs past the end of the data");
	exit_cut_off(file->header, "it ends in the middle of a record");
}

/* The compressed records of a file are one stream, and a record may span two of them. */
static const struct perf_event_header *next_unpacked(struct perf_file *file)
{
	struct buffer *buffer = file->unpacked;
	const struct perf_event_header *record;

	while (!(record = pop_record(file, buffer))) {
		size_t consumed = file->packed.pos, result;
		ZSTD_outBuffer output;

		compact(buffer);
		output = (ZSTD_outBuffer) { buffer->bytes, BUFFER_BYTES, buffer->end };
		errno = 0;
		result = ZSTD_decompressStream(file->zstd, &output, &file->packed);
		if (ZSTD_isError(result) && errno == ENOMEM)
			out_of_memory();
		if (ZSTD_isError(result))
			exit_damaged(file->header, "its compressed data makes no sense");
		if (output.pos == buffer->end && file->packed.pos == consumed) {
			file->packed.src = NULL;
			break;
		}
		buffer->end = output.pos;
	}
	return record;
}

static void start_unpacking(struct perf_file *file, const struct perf_event_header *record)
{
	struct cursor body = record_body(record);
	u64 bytes = record->type == PERF_RECORD_COMPRESSED2 ? take_u64(&body) : body.left;

	if (!take(&body, bytes, 1) || body.overrun)
		exit_damaged(file->header, "a compressed record is shorter than it says");
	if (!file->zstd) {
		file->zstd = need(ZSTD_createDStream());
		file->unpacked = zalloc(sizeof(*file->unpacked));
	}
	/* The record may be a copy that the next one replaces, but its original stays. */
	file->packed = (ZSTD_inBuffer) {
		.src = file->raw.bytes + file->raw.start - body.left - bytes,
		.size = bytes,
	};
}

const struct perf_event_header *perf_file_next(struct perf_file *file)
{
	for (;;) {
		const struct perf_event_header *record = NULL;
		struct cursor body;

		if (file->packed.src)
			record = next_unpacked(file);
		if (record)
			return record;
		record = next_raw(file);
		if (!record || record->type < PERF_RECORD_USER_TYPE_START)
			return record;

		body = record_body(record);
		if (record->type == PERF_RECORD_HEADER_TRACING_DATA)
			file->to_skip = take_u32(&body);
		else if (record->type == PERF_RECORD_AUXTRACE)
			file->to_skip = take_u64(&body);
		else if (record->type == PERF_RECORD_COMPRESSED ||
			 record->type == PERF_RECORD_COMPRESSED2)
			start_unpacking(file, record);
		else
			return record;
	}
}

void perf_file_progress(const struct perf_file *file, u64 *done, u64 *total)
{
	*done += file->done;
	*total += file->size;
}

void perf_file_close(struct perf_file *file)
{
	close(file->fd);
	ZSTD_freeDStream(file->zstd);
	free(file->unpacked);
	free(file);
}
