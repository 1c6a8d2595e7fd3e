/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_CODE_H
#define PEBS_CODE_H

#include "names/names.h"

#define UNKNOWN_NAME	"[unknown]"

/* A place in the source. Its strings are interned. */
struct frame {
	const char *function;
	const char *file;		/* with its directory */
	int line;
	int function_line;		/* where the function is declared */
	const struct frame *caller;	/* where it was inlined, or NULL */
};

struct source_line {
	const char *file;
	int line;
};

/* An instruction. Its strings are interned. */
struct code {
	struct binary *binary;	/* NULL if nothing was mapped there */
	u64 offset;
	/* The key ends here. */
	const char *symbol;	/* such as "main", or NULL */
	const char *function;	/* such as "main (ls)" or "[unknown] (ls)" */
	bool is_entry;		/* the first of its function */

	u64 address;
	bool sought_line;
	struct source_line line;
	bool sought_frames;
	const struct frame *frames;
	const struct frame *source;
};

/* These never return NULL. To name a call, give them its return address less one. */
struct code *code_in_file(struct names *names, struct file *file, u64 offset);
struct code *code_in_process(struct names *names, struct process *process, u64 address);
struct code *code_of_sample(struct names *names, const struct sample *sample);

/* The innermost frame, or NULL without debug information. */
const struct frame *code_frames(struct code *code);
/* The innermost frame that is not in a header of the system, if there is one. */
const struct frame *code_source(struct code *code);
/* The file and line of that frame, or a NULL file. It is much quicker to find. */
struct source_line code_line(struct code *code);

bool is_system_header(const char *file);

/* "main.c:12". The caller frees these. */
char *frame_name(const struct frame *frame);
/* "main+2 (main.c)", which holds when lines are added above the function. */
char *frame_portable_name(const struct frame *frame);

#endif
