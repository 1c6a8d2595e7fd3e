// SPDX-License-Identifier: GPL-2.0
/* The malloc() family and mmap(). Each call goes on to whichever library would have had it. */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "heap/preload/preload.h"

#define PAGE_BYTES	4096UL
#define FIND(name)	(next.name = dlsym(RTLD_NEXT, #name))

/* dlsym() may allocate. It runs before there is a second thread, which takes a calloc(). */
static char early_memory[4096] __attribute((aligned(16)));
static size_t early_used;

static void *early_malloc(size_t size)
{
	void *block = early_memory + early_used;

	if (size >= sizeof(early_memory) - early_used)
		return NULL;
	early_used += (size + 15) & -16UL;
	return block;
}

static void *early_calloc(size_t count, size_t size)
{
	return early_malloc(count * size);
}

static bool is_early(const void *block)
{
	return (uintptr_t)block - (uintptr_t)early_memory < sizeof(early_memory);
}

/* The C library's headers tell the compiler that dlsym() never calls back into this file. */
static volatile struct {
	typeof(malloc) *malloc;
	typeof(calloc) *calloc;
	typeof(realloc) *realloc;
	typeof(free) *free;
	typeof(memalign) *memalign;
	typeof(aligned_alloc) *aligned_alloc;
	typeof(posix_memalign) *posix_memalign;
	typeof(valloc) *valloc;
	typeof(pvalloc) *pvalloc;
	typeof(malloc_usable_size) *malloc_usable_size;
	typeof(mmap) *mmap;
	typeof(munmap) *munmap;
	typeof(mremap) *mremap;
} next;

static bool in_same_file(const void *a, const void *b)
{
	Dl_info first, second;

	return dladdr(a, &first) && dladdr(b, &second) && first.dli_fbase == second.dli_fbase;
}

static __attribute((noinline)) void look_up_allocator(void)
{
	int error = errno;
	void *real_malloc, *real_calloc;

	next.malloc = early_malloc;
	next.calloc = early_calloc;
	real_malloc = dlsym(RTLD_NEXT, "malloc");
	real_calloc = dlsym(RTLD_NEXT, "calloc");
	FIND(realloc);
	FIND(free);
	FIND(memalign);
	FIND(aligned_alloc);
	FIND(posix_memalign);
	FIND(valloc);
	FIND(pvalloc);
	FIND(mmap);
	FIND(munmap);
	FIND(mremap);
	/* The C library's would misread another allocator's block. */
	if (!in_same_file(FIND(malloc_usable_size), real_malloc))
		next.malloc_usable_size = NULL;
	next.malloc = real_malloc;
	next.calloc = real_calloc;
	process_attach();
	errno = error;
}

void find_allocator(void)
{
	if (unlikely(!next.malloc))
		look_up_allocator();
}

/* A malloc() in the executable comes before ours. Only ours clears the flag. */
void check_allocator(void)
{
	typeof(malloc) *first_malloc = dlsym(RTLD_DEFAULT, "malloc");
	typeof(free) *first_free = dlsym(RTLD_DEFAULT, "free");
	void *block;

	if (in_same_file(first_malloc, early_memory))
		return;
	self.in_new = true;
	block = first_malloc(1);
	if (self.in_new && arena)
		arena->own_allocators++;
	self.in_new = false;
	first_free(block);
}

/* Returns what leave() needs: whether the allocator is calling itself. */
static inline bool enter(void)
{
	bool nested = self.in_allocator;

	find_allocator();
	self.in_allocator = true;
	return nested;
}

static inline void *leave(bool nested, void *block, size_t size, const struct frame *caller)
{
	if (nested)
		return block;
	self.in_allocator = false;
	if (self.in_new)
		self.in_new = false;
	else
		note_added(NOTE_MALLOC, block, size, caller);
	return block;
}

static inline void note_freed(bool nested, void *block)
{
	if (!arena || nested || !block || block == self.deleting)
		return;
	if (min_size <= 1 || !next.malloc_usable_size || next.malloc_usable_size(block) >= min_size)
		journal_write(NOTE_FREE, (uintptr_t)block, 0, 0);
}

static size_t whole_pages(size_t size)
{
	return (size + PAGE_BYTES - 1) & -PAGE_BYTES;
}

EXPORT void *malloc(size_t size)
{
	bool nested = enter();

	return leave(nested, next.malloc(size), size, CALLER);
}

EXPORT void *calloc(size_t count, size_t size)
{
	bool nested = enter();

	return leave(nested, next.calloc(count, size), count * size, CALLER);
}

EXPORT void *memalign(size_t alignment, size_t size)
{
	bool nested = enter();

	return leave(nested, next.memalign(alignment, size), size, CALLER);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
	bool nested = enter();

	return leave(nested, next.aligned_alloc(alignment, size), size, CALLER);
}

EXPORT void *valloc(size_t size)
{
	bool nested = enter();

	return leave(nested, next.valloc(size), size, CALLER);
}

EXPORT void *pvalloc(size_t size)
{
	bool nested = enter();

	return leave(nested, next.pvalloc(size), whole_pages(size), CALLER);
}

EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
	bool nested = enter();
	int error = next.posix_memalign(block, alignment, size);

	leave(nested, error ? NULL : *block, size, CALLER);
	return error;
}

static void *move_early_block(const char *old, size_t size)
{
	size_t left = early_memory + sizeof(early_memory) - old;
	void *block = next.malloc(size);

	return block ? memmove(block, old, size < left ? size : left) : NULL;
}

EXPORT void *realloc(void *old, size_t size)
{
	bool nested = enter();
	void *block;

	if (unlikely(is_early(old)))
		return leave(nested, move_early_block(old, size), size, CALLER);
	note_freed(nested, old);
	block = next.realloc(old, size);
	/* After a failure, the old block lives on. */
	if (unlikely(!block && size && old && next.malloc_usable_size)) {
		leave(nested, old, next.malloc_usable_size(old), CALLER);
		return NULL;
	}
	return leave(nested, block, size, CALLER);
}

EXPORT void free(void *block)
{
	bool nested;

	if (!block || unlikely(is_early(block)))
		return;
	nested = enter();
	note_freed(nested, block);
	next.free(block);
	self.in_allocator = nested;
}

/* The kernel refuses an address that is not a page's. */
static void note_unmapped(const void *address, size_t size)
{
	if (arena && !self.in_allocator && !((uintptr_t)address % PAGE_BYTES))
		journal_write(NOTE_UNMAP, (uintptr_t)address, whole_pages(size), 0);
}

static void note_mapped(const void *address, size_t size, const struct frame *caller)
{
	if (!self.in_allocator && address != MAP_FAILED)
		note_added(NOTE_MAP, address, whole_pages(size), caller);
}

EXPORT void *mmap(void *wanted, size_t size, int protection, int flags, int fd, off_t offset)
{
	void *address;

	find_allocator();
	address = next.mmap(wanted, size, protection, flags, fd, offset);
	if (flags & MAP_FIXED && address != MAP_FAILED)
		note_unmapped(address, size);
	if (flags & MAP_ANONYMOUS)
		note_mapped(address, size, CALLER);
	return address;
}

EXPORT typeof(mmap64) mmap64 __attribute((alias("mmap")));

EXPORT int munmap(void *address, size_t size)
{
	find_allocator();
	note_unmapped(address, size);
	return next.munmap(address, size);
}

/* Like realloc(), it becomes the site. We cannot tell whether the mapping is anonymous. */
EXPORT void *mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
	void *wanted = NULL, *address;
	va_list rest;

	va_start(rest, flags);
	if (flags & (MREMAP_FIXED | MREMAP_DONTUNMAP))
		wanted = va_arg(rest, void *);
	va_end(rest);
	find_allocator();
	if (!(flags & MREMAP_DONTUNMAP))
		note_unmapped(old, old_size);
	address = next.mremap(old, old_size, size, flags, wanted);
	if (address != MAP_FAILED)
		note_mapped(address, size, CALLER);
	else if (errno != EFAULT && !((uintptr_t)old % PAGE_BYTES))
		note_mapped(old, old_size, CALLER);
	return address;
}
