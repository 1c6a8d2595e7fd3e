/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decoding of the PEBS data-source word into perf's union perf_mem_data_src.
 *
 * Results equal those of Linux 7.3 bit for bit, oddities included, so that a
 * recording means the same whichever driver made it. Everything here is pure,
 * safe in NMI context, and also builds in user space.
 */
#ifndef OMR_OMR_H
#define OMR_OMR_H

#include <linux/types.h>

#ifdef __KERNEL__
#include <linux/stddef.h>
#include <uapi/linux/perf_event.h>
#else
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
#endif

/* Values of perf's ABI that older headers lack. The core passes them on unread. */
#ifndef PERF_MEM_LVLNUM_L2_MHB
#define PERF_MEM_LVLNUM_L2_MHB		0x05
#define PERF_MEM_LVLNUM_MSC		0x06
#endif
#ifndef PERF_MEM_LVLNUM_L0
#define PERF_MEM_LVLNUM_L0		0x07
#endif
#ifndef PERF_MEM_REGION_SHIFT
#define PERF_MEM_REGION_L_SHARE		0x02
#define PERF_MEM_REGION_L_NON_SHARE	0x03
#define PERF_MEM_REGION_O_IO		0x04
#define PERF_MEM_REGION_O_SHARE		0x05
#define PERF_MEM_REGION_O_NON_SHARE	0x06
#define PERF_MEM_REGION_MMIO		0x07
#define PERF_MEM_REGION_MEM0		0x08
#define PERF_MEM_REGION_MEM1		0x09
#define PERF_MEM_REGION_MEM2		0x0a
#define PERF_MEM_REGION_MEM3		0x0b
#define PERF_MEM_REGION_MEM4		0x0c
#define PERF_MEM_REGION_MEM5		0x0d
#define PERF_MEM_REGION_MEM6		0x0e
#define PERF_MEM_REGION_MEM7		0x0f
#define PERF_MEM_REGION_SHIFT		46
#endif

/**
 * enum omr_access - what kind of event wrote a record
 * @OMR_NONE: one that has no data source
 * @OMR_LOAD_LATENCY: mem-loads
 * @OMR_STORE_LATENCY: mem-stores
 * @OMR_LOAD: another precise load event; the word says nothing
 * @OMR_STORE: another precise store event; the word says whether it hit L1
 */
enum omr_access {
	OMR_NONE,
	OMR_LOAD_LATENCY,
	OMR_STORE_LATENCY,
	OMR_LOAD,
	OMR_STORE,
};

/**
 * struct omr_layout - where the fields of a data-source word lie
 * @source: the bits that index &omr_core.sources; 0 if the core has no such event
 * @l2_miss: if this bit is set, the low byte is an OMR byte instead
 * @stlb_miss: the access missed the second-level TLB
 * @locked: the access was locked
 * @data_block: an earlier store's data could not be forwarded
 * @address_block: an earlier store's address might conflict
 *
 * Each member is a mask, and 0 where the word lacks the field.
 */
struct omr_layout {
	u16 source;
	u16 l2_miss;
	u16 stlb_miss;
	u16 locked;
	u16 data_block;
	u16 address_block;
};

/**
 * struct omr_core - how one kind of core encodes data sources
 * @name: as "pebs decode --core" takes it
 * @sources: level and snoop result by source code; 0 for a reserved code
 * @nr_sources: the length of @sources; higher codes are reserved
 * @load: the word of mem-loads
 * @store: the word of mem-stores
 */
struct omr_core {
	const char *name;
	const u64 *sources;
	unsigned int nr_sources;
	struct omr_layout load;
	struct omr_layout store;
};

extern const struct omr_core omr_sunnycove, omr_sunnycove_server;
extern const struct omr_core omr_goldencove, omr_goldencove_server;
extern const struct omr_core omr_gracemont, omr_crestmont;
extern const struct omr_core omr_lioncove;
extern const struct omr_core omr_panthercove, omr_arcticwolf;

/* All of the above, then NULL. */
extern const struct omr_core *const omr_cores[];

/**
 * parse_omr_data_source() - decode an off-module response (OMR) byte
 * @byte: bits 7:0 of the data-source word of an access that missed L2
 *
 * Return: level, region and snoop result as for a load, without the TLB, lock
 * and block fields.
 */
u64 parse_omr_data_source(u8 byte);

/**
 * omr_decode() - decode the data-source word of a PEBS record
 * @core: the core that wrote it; only the two latency events need one
 * @access: the kind of event
 * @word: the record's data-source field
 *
 * Return: the value for PERF_SAMPLE_DATA_SRC.
 */
u64 omr_decode(const struct omr_core *core, enum omr_access access, u64 word);

#endif /* OMR_OMR_H */
