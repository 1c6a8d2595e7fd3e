/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_NAMES_HEAP_H
#define PEBS_NAMES_HEAP_H

#include "input/heap_log.h"
#include "names/object.h"

/* The block that held the sample's address at its time, if the recording has a heap log. */
bool heap_block_of(struct names *names, const struct sample *sample, struct heap_block *block);
/* Blocks whose sites get the same name are one object. */
struct object *heap_object_of(struct names *names, const struct heap_block *block);

#endif
