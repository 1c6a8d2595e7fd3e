// SPDX-License-Identifier: GPL-2.0
/* The heap log's writer and reader, against a model that keeps an owner for every byte. */
#include <err.h>
#include <dlfcn.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "heap/writer.h"
#include "input/heap_log.h"

#define SPACES		4
#define BYTES		256
#define BASE		0x7ffffffff80ULL
#define SITES		3000
#define PREFIX		"perf's own data"

#define CHECK(test)	((test) ? (void)0 : errx(EXIT_FAILURE, "line %d: %s", __LINE__, #test))

/* The change that made the block or the mapping at each byte, or NULL. */
struct model {
	const struct heap_change *owner[SPACES][2][BYTES];
};

struct question {
	u64 space, offset, time;
	bool found;
	struct heap_block block;
	u64 site;
};

static u64 below(u64 limit)
{
	return random() % limit;
}

static struct heap_change random_change(u64 time)
{
	static const enum heap_entry_kind common[] = {
		HEAP_MALLOC, HEAP_MALLOC, HEAP_FREE, HEAP_FREE, HEAP_FREE, HEAP_MAP, HEAP_UNMAP
	};
	struct heap_change change = {
		.kind = below(100) ? common[below(ARRAY_SIZE(common))] : HEAP_COPY + below(2),
		.time = time,
		.space = below(SPACES),
		.address = BASE + below(BYTES / 4) * 4,
		.site = below(SITES + 1),
	};

	change.size = below(change.kind == HEAP_MALLOC ? 12 : 60);
	if (change.address + change.size > BASE + BYTES)
		change.size = 1;
	if (change.kind == HEAP_COPY)
		change.address = below(SPACES);
	if (!below(5000))
		change.kind = HEAP_FORGET;
	return change;
}

static void drop_block(const struct heap_change **owner, const struct heap_change *block)
{
	for (u64 i = 0; block && i < block->size; i++)
		owner[block->address - BASE + i] = NULL;
}

static void follow(struct model *model, const struct heap_change *change)
{
	bool mapping = change->kind == HEAP_MAP || change->kind == HEAP_UNMAP;
	const struct heap_change **owner = model->owner[change->space][mapping];
	u64 start = change->address - BASE;

	if (change->kind == HEAP_FORGET)
		memset(model, 0, sizeof(*model));
	else if (change->kind == HEAP_CLEAR)
		memset(owner, 0, sizeof(*model->owner));
	else if (change->kind == HEAP_COPY)
		memmove(owner, model->owner[change->address], sizeof(*model->owner));
	else if (change->kind == HEAP_FREE && owner[start] &&
		 owner[start]->address == change->address)
		drop_block(owner, owner[start]);
	for (u64 i = start; (mapping || change->kind == HEAP_MALLOC) && i < start + change->size;
	     i++) {
		if (!mapping && owner[i] != change)
			drop_block(owner, owner[i]);
		owner[i] = change->kind == HEAP_UNMAP ? NULL : change;
	}
}

static void answer(const struct model *model, struct question *question)
{
	bool mapped = !model->owner[question->space][0][question->offset];
	const struct heap_change *const *owner = model->owner[question->space][mapped];
	const struct heap_change *found = owner[question->offset];
	u64 low = question->offset, high = low;

	question->found = found;
	if (!found)
		return;
	while (low && owner[low - 1] == found)
		low--;
	while (high < BYTES && owner[high] == found)
		high++;
	question->block = (struct heap_block){ BASE + low, high - low, found->time, mapped, NULL };
	question->site = found->site;
}

/* Site n has n % 4 + 1 frames, and its last is at the address n. */
static struct heap_writer *begin_log(u64 sites)
{
	struct heap_writer *writer = zalloc(sizeof(*writer));

	writer->spool = memfd_create("spool", 0);
	heap_write_file(writer, "/bin/a", 6, (const u8 *)"\1\0\3", 3);
	for (u64 site = 1; site <= sites; site++) {
		struct heap_return returns[4] = { { 0, ~0ULL }, { 0, ~0ULL }, { 0, ~0ULL } };

		returns[site % 4] = (struct heap_return){ 1, site };
		heap_write_site(writer, returns, site % 4 + 1);
	}
	return writer;
}

static int end_log(struct heap_writer *writer)
{
	struct heap_footer footer = { .end_time = ~0ULL };
	int fd = memfd_create("recording", 0);

	CHECK(write(fd, PREFIX, strlen(PREFIX)) > 0 && heap_append(writer, fd, &footer));
	close(writer->spool);
	free(writer);
	return fd;
}

/* Several changes may have one time. A question follows the last of them. */
static int random_log(size_t count, struct list *questions)
{
	struct heap_change *changes = zalloc(count * sizeof(*changes));
	struct heap_writer *writer = begin_log(SITES);
	struct model model = {};
	u64 time = 1;

	for (size_t i = 0; i < count; i++) {
		struct question *question;

		changes[i] = random_change(time);
		heap_write_change(writer, &changes[i]);
		follow(&model, &changes[i]);
		if (!below(3) && i + 1 < count)
			continue;
		question = zalloc(sizeof(*question));
		*question = (struct question){
			.space = below(SPACES), .offset = below(BYTES), .time = time + below(2)
		};
		answer(&model, question);
		list_add(questions, question);
		time += 2 + below(1 << below(20));
	}
	free(changes);
	return end_log(writer);
}

static void ask(struct heap_log *log, const struct question *question)
{
	const struct heap_block *wanted = &question->block;
	struct heap_block block;
	size_t depth = question->site ? question->site % 4 + 1 : 0;

	CHECK(heap_log_find(log, question->space, BASE + question->offset, question->time,
			    &block) == question->found);
	if (!question->found)
		return;
	CHECK(block.start == wanted->start && block.size == wanted->size);
	CHECK(block.time == wanted->time && block.mapped == wanted->mapped);
	CHECK(block.site->depth == depth);
	if (!depth)
		return;
	CHECK(block.site->frames[depth - 1].address == question->site);
	CHECK(!strcmp(block.site->frames[depth - 1].file->path, "/bin/a"));
	CHECK(!memcmp(block.site->frames[depth - 1].file->build_id, "\1\0\3", 3));
}

static void any_order_of_questions(void)
{
	for (size_t count = 1; count < 200000; count = count * 3 + 1) {
		struct list questions = {};
		int fd = random_log(count, &questions);
		const char *fault;
		struct heap_log *log = heap_log_open(fd, &fault);

		CHECK(log);
		for (size_t i = 0; i < questions.count; i++)
			ask(log, questions.items[i]);
		for (int jump = 0; jump < 30; jump++)
			for (size_t i = below(questions.count), n = 0;
			     i < questions.count && n < 99; n++)
				ask(log, questions.items[i++]);
		heap_log_close(log);
		list_free(&questions);
		close(fd);
	}
}

static void put_byte(int fd, off_t offset, u8 byte)
{
	CHECK(pwrite(fd, &byte, 1, offset) == 1);
}

static void every_damaged_byte_is_noticed(void)
{
	struct heap_writer *writer = begin_log(5);
	off_t size;
	u8 *bytes;
	int fd;

	for (u64 time = 0; time < 100; time++) {
		struct heap_change change = random_change(time);

		change.site %= 6;
		heap_write_change(writer, &change);
	}
	fd = end_log(writer);
	size = lseek(fd, 0, SEEK_END);
	bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
	for (off_t at = strlen(PREFIX); at < size; at++) {
		u8 old = bytes[at];
		const char *fault;

		put_byte(fd, at, old ^ (1 + below(255)));
		CHECK(!heap_log_open(fd, &fault));
		CHECK(!fault == (at >= size - (off_t)strlen(HEAP_MAGIC)));
		put_byte(fd, at, old);
	}
	put_byte(fd, size - sizeof(struct heap_footer) + offsetof(struct heap_footer, version), 2);
	CHECK(!heap_log_open(fd, (const char **)&bytes) && strstr((char *)bytes, "newer pebs"));
}

/* Here the checksums are put right, so the damage reaches the decoder and the replay. */
static void nonsense_with_good_checksums(void)
{
	struct list questions = {};
	int fd = random_log(200, &questions), accepted = 0, refused = 0;
	off_t size = lseek(fd, 0, SEEK_END) - sizeof(struct heap_footer);
	u8 *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	u8 *original = memcpy(zalloc(size), bytes, size);

	for (int round = 0; round < 600; round++) {
		struct heap_frame_header header;
		struct heap_block block;
		struct heap_log *log;
		const char *fault;

		memcpy(bytes, original, size);
		for (u8 *at = bytes + strlen(PREFIX); at < bytes + size; at += header.size) {
			memcpy(&header, at, sizeof(header));
			at += sizeof(header);
			if (below(2))
				at[below(below(2) ? header.size : 20)] = below(256);
			header.crc = crc32(0, at, header.size);
			memcpy(at - sizeof(header), &header, sizeof(header));
		}
		log = heap_log_open(fd, &fault);
		CHECK(!log != !fault);
		++*(log ? &accepted : &refused);
		if (!log)
			continue;
		heap_log_find(log, 0, BASE, ~0ULL, &block);
		heap_log_close(log);
	}
	CHECK(accepted > 100 && refused > 100);
	list_free(&questions);
	free(original);
}

static size_t allocated(void)
{
	typeof(allocated) (*ask) = dlsym(RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes");

	return ask();
}

/* Returns the memory that it takes to replay @count blocks, of which 100 are live at a time. */
static size_t memory_for(u64 count)
{
	struct heap_writer *writer = begin_log(1);
	struct heap_block block;
	struct heap_log *log;
	const char *fault;
	size_t bytes;
	int fd;

	for (u64 i = 0; i < count; i++) {
		heap_write_change(writer, &(struct heap_change){ HEAP_MALLOC, i, 1, i * 8, 8, 1 });
		heap_write_change(writer,
				  &(struct heap_change){ HEAP_FREE, i, 1, i * 8 - 800, 0, 0 });
	}
	fd = end_log(writer);
	bytes = allocated();
	log = heap_log_open(fd, &fault);
	CHECK(heap_log_find(log, 1, (count - 1) * 8, count, &block));
	bytes = allocated() - bytes;
	heap_log_close(log);
	return bytes;
}

static void memory_follows_live_blocks(void)
{
	CHECK(memory_for(500000) < 2 * memory_for(500));
}

#define TEST(name)	{ #name, name }

int main(void)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} tests[] = {
		TEST(any_order_of_questions),
		TEST(every_damaged_byte_is_noticed),
		TEST(nonsense_with_good_checksums),
		TEST(memory_follows_live_blocks),
	};

	printf("KTAP version 1\n1..%zu\n", ARRAY_SIZE(tests));
	for (size_t i = 0; i < ARRAY_SIZE(tests); i++) {
		srandom(i + 1);
		tests[i].run();
		printf("ok %zu %s\n", i + 1, tests[i].name);
	}
	return EXIT_SUCCESS;
}
