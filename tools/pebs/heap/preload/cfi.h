/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HEAP_CFI_H
#define PEBS_HEAP_CFI_H

#include <stdbool.h>
#include <stdint.h>

/*
 * How to get from a frame to its caller's. The caller's stack pointer, which DWARF calls the
 * canonical frame address (CFA), is this frame's rsp or rbp plus an offset. The return address
 * lies just below it.
 */
struct frame_rule {
	uint64_t cfa_offset;	/* 0 if there is no caller, or no rule of this simple form */
	uint64_t bp_offset;	/* how far below the CFA rbp was saved, or 0 if it is unchanged */
	bool from_bp;
};

/* @header is a file's .eh_frame_hdr, and @ip an address inside an instruction. */
struct frame_rule cfi_rule(const uint8_t *header, uintptr_t ip);

#endif
