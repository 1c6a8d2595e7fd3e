/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_LIB_CPU_TABLE_H
#define PEBS_LIB_CPU_TABLE_H

#include <linux/bits.h>
#include <linux/types.h>

#include "../../omr/omr.h"
#include "assign.h"

/* An event's code is written 0xUUEE: unit mask, then event number. */
#define PEBS_CODE_INSTRUCTIONS	0x00c0
#define PEBS_CODE_MEM_LOADS_AUX	0x8203

/**
 * struct pebs_constraint - the general counters that some events are limited to
 * @mask: the bits of a code that are compared; 0 ends a table
 * @first: the lowest code that matches
 * @last: the highest
 * @counters: the counters allowed
 * @access: in a table of precise events, how their records are decoded
 */
struct pebs_constraint {
	u16 mask;
	u16 first;
	u16 last;
	u16 counters;
	enum omr_access access;
};

/**
 * struct pebs_fixed_event - a general event that a fixed counter counts too
 * @code: the event; 0 ends a table
 * @number: the fixed counter
 */
struct pebs_fixed_event {
	u16 code;
	u8 number;
};

/**
 * struct pebs_extra_event - an event that takes its config1 from an extra register
 * @code: the event; 0 ends a table
 * @extra: the register. Rows for off-core registers stand together, in the
 *	order of the registers, and name one event.
 * @valid: the bits that may be set; any other makes the write fault
 */
struct pebs_extra_event {
	u16 code;
	enum pebs_extra extra;
	u64 valid;
};

/**
 * struct pebs_events - what CPUID cannot say about a family of cores' events
 * @loads: the code of mem-loads, or 0
 * @stores: the code of mem-stores
 * @constraints: counter limits; the first match counts
 * @precise_constraints: take precedence for precise events without modifiers
 * @fixed: events of the fixed counters
 * @pdist: counters with precise distribution, where CPUID does not list them
 * @pdist_period: the shortest period for precise distribution
 * @offcore_msr: the first off-core register
 * @nr_offcore: how many there are
 */
struct pebs_events {
	u16 loads;
	u16 stores;
	const struct pebs_constraint *constraints;
	const struct pebs_constraint *precise_constraints;
	const struct pebs_fixed_event *fixed;
	u64 pdist;
	u32 pdist_period;
	u32 offcore_msr;
	u8 nr_offcore;
};

/* This is a small core, where general counters distribute instructions precisely too. */
#define PEBS_CORE_ATOM			BIT(0)
/* The latency word is one load latency, not an instruction and a cache latency. */
#define PEBS_CORE_ONE_LATENCY		BIT(1)
/* The data source of mem-loads is valid only while PEBS_CODE_MEM_LOADS_AUX counts. */
#define PEBS_CORE_MEM_LOADS_AUX		BIT(2)
/* Fixed counter 0 records no retire latency. */
#define PEBS_CORE_FIXED_UNTIMED		BIT(3)
/* Off-core register n serves general counter n alone. */
#define PEBS_CORE_OFFCORE_BY_COUNTER	BIT(4)
/* On a hybrid, leaf 0xA leaves out two general counters and a fixed one. */
#define PEBS_CORE_HIDDEN_COUNTERS	BIT(5)
/* Branch records are the model-specific kind, 32 deep. */
#define PEBS_CORE_LEGACY_LBR		BIT(6)

/**
 * struct pebs_core - a core design
 * @name: shown in caps/pmu_name
 * @events: its events
 * @extras: those of them that have an extra register
 * @source: its data-source encoding, or NULL
 * @flags: PEBS_CORE_*
 */
struct pebs_core {
	const char *name;
	const struct pebs_events *events;
	const struct pebs_extra_event *extras;
	const struct omr_core *source;
	unsigned int flags;
};

/* A core's place in its package gives its PMU a name. */
enum pebs_role {
	PEBS_ROLE_ONLY,
	PEBS_ROLE_CORE,
	PEBS_ROLE_ATOM,
	PEBS_ROLE_LOWPOWER,
	PEBS_NR_ROLES
};

/**
 * struct pebs_model - a CPU model
 * @family: as in /proc/cpuinfo
 * @model: likewise
 * @cores: by &enum pebs_role
 */
struct pebs_model {
	u8 family;
	u8 model;
	const struct pebs_core *cores[PEBS_NR_ROLES];
};

/* Stands in for a core that has no row: it adds nothing to CPUID. */
extern const struct pebs_core pebs_unknown_core;

const struct pebs_model *pebs_find_model(unsigned int family, unsigned int model);

#endif
