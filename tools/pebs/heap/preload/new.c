// SPDX-License-Identifier: GPL-2.0
/*
 * Every form of operator new and operator delete. Those of the C++ library end in malloc() and
 * free(), but those of jemalloc and tcmalloc do not.
 *
 * All forms take up to three arguments in integer registers, so one C prototype serves for each
 * kind. An exception passes through these functions, which therefore keep nothing to undo.
 */
#include <dlfcn.h>
#include <stdlib.h>

#include "heap/preload/preload.h"

/* Which arguments follow the first, in this order. */
enum { SIZED = 1, ALIGNED = 2, NOTHROW = 4 };

struct form {
	const char *symbol;
	unsigned int arguments;
	void *next;
};

#define NEW_FORMS(X)								\
	X(_Znwm, 0)								\
	X(_Znam, 0)								\
	X(_ZnwmRKSt9nothrow_t, NOTHROW)						\
	X(_ZnamRKSt9nothrow_t, NOTHROW)						\
	X(_ZnwmSt11align_val_t, ALIGNED)					\
	X(_ZnamSt11align_val_t, ALIGNED)					\
	X(_ZnwmSt11align_val_tRKSt9nothrow_t, ALIGNED | NOTHROW)		\
	X(_ZnamSt11align_val_tRKSt9nothrow_t, ALIGNED | NOTHROW)

#define DELETE_FORMS(X)								\
	X(_ZdlPv, 0)								\
	X(_ZdaPv, 0)								\
	X(_ZdlPvm, SIZED)							\
	X(_ZdaPvm, SIZED)							\
	X(_ZdlPvRKSt9nothrow_t, NOTHROW)					\
	X(_ZdaPvRKSt9nothrow_t, NOTHROW)					\
	X(_ZdlPvSt11align_val_t, ALIGNED)					\
	X(_ZdaPvSt11align_val_t, ALIGNED)					\
	X(_ZdlPvmSt11align_val_t, SIZED | ALIGNED)				\
	X(_ZdaPvmSt11align_val_t, SIZED | ALIGNED)				\
	X(_ZdlPvSt11align_val_tRKSt9nothrow_t, ALIGNED | NOTHROW)		\
	X(_ZdaPvSt11align_val_tRKSt9nothrow_t, ALIGNED | NOTHROW)

#define INDEX(symbol, arguments)	FORM##symbol,
#define ROW(symbol, arguments)		{ #symbol, arguments, NULL },

enum { NEW_FORMS(INDEX) DELETE_FORMS(INDEX) NR_FORMS };
static struct form forms[] = { NEW_FORMS(ROW) DELETE_FORMS(ROW) };
static bool looked_up;

void find_operators(void)
{
	bool nested = self.in_allocator;

	if (looked_up)
		return;
	/* A failure means that there is no C++ library. It is not for dlerror() to show. */
	self.in_allocator = true;
	for (int i = 0; i < NR_FORMS && (!i || forms[0].next); i++) {
		forms[i].next = dlsym(RTLD_NEXT, forms[i].symbol);
		while (dlerror())
			;
	}
	self.in_allocator = nested;
	looked_up = true;
}

/*
 * A C program may dlopen() a plug-in in C++, whose library RTLD_NEXT does not see. Then we stand
 * in for that library, and need it only to call the new-handler and to throw.
 */
static void *operator_of_plug_in(const struct form *form, const struct frame *caller)
{
	void *handle = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
	Dl_info file;

	if (!handle && dladdr((void *)caller->ip, &file))
		handle = dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	return handle ? dlsym(handle, form->symbol) : NULL;
}

static void *call_new(const struct form *form, size_t size, size_t second, size_t third,
		      const struct frame *caller)
{
	void *(*next)(size_t size, size_t second, size_t third) = form->next;
	void *block;

	if (next)
		return next(size, second, third);
	block = form->arguments & ALIGNED ? aligned_alloc(second, size ?: 1) : malloc(size ?: 1);
	if (block)
		return block;
	next = operator_of_plug_in(form, caller);
	if (!next && !(form->arguments & NOTHROW))
		abort();
	return next ? next(size, second, third) : NULL;
}

/* One form may call another, as new[] calls new. The outermost writes the note. */
static void *allocate(const struct form *form, size_t size, size_t second, size_t third,
		      const struct frame *caller)
{
	bool nested = self.in_new || self.in_allocator;
	void *block;

	if (unlikely(!looked_up))
		find_operators();
	if (nested)
		return call_new(form, size, second, third, caller);
	self.in_new = true;
	block = call_new(form, size, second, third, caller);
	self.in_new = false;
	note_added(NOTE_MALLOC, block, size, caller);
	return block;
}

static void release(const struct form *form, void *block, size_t second, size_t third)
{
	void (*next)(void *block, size_t second, size_t third);
	const void *outer = self.deleting;

	if (unlikely(!looked_up))
		find_operators();
	if (arena && block && block != outer && !(form->arguments & SIZED && second < min_size))
		journal_write(NOTE_FREE, (uintptr_t)block, 0, 0);
	self.deleting = block;
	next = form->next;
	if (next)
		next(block, second, third);
	else
		free(block);
	self.deleting = outer;
}

#define DEFINE_NEW(symbol, arguments)						\
EXPORT void *symbol(size_t size, size_t second, size_t third)			\
{										\
	return allocate(&forms[FORM##symbol], size, second, third, CALLER);	\
}

#define DEFINE_DELETE(symbol, arguments)					\
EXPORT void symbol(void *block, size_t second, size_t third)			\
{										\
	release(&forms[FORM##symbol], block, second, third);			\
}

NEW_FORMS(DEFINE_NEW)
DELETE_FORMS(DEFINE_DELETE)
