/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_STUBS_H
#define PEBS_STUBS_H

#include <gelf.h>

#include "names/symbols.h"

/* Adds a symbol such as "puts@plt" for each stub of the procedure linkage table. */
void add_stubs(struct symbols *functions, Elf *elf);

#endif
