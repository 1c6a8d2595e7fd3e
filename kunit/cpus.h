/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_KUNIT_CPUS_H
#define PEBS_KUNIT_CPUS_H

#include "pebs/lib/caps.h"
#include "suite.h"

/* The top byte of CPUID leaf 0x1A. The native model is in the low bits. */
#define TYPE_ATOM	0x20000000
#define TYPE_CORE	0x40000000

/* One type of core in one CPU. A hybrid has a core type. */
struct test_cpu {
	u8 family;
	u8 model;
	u32 core_type;
	u8 format;
	u16 general;
	u8 fixed;
};

extern const struct test_cpu icelake_server, sapphirerapids, graniterapids, diamondrapids;
extern const struct test_cpu sierraforest, clearwaterforest;
extern const struct test_cpu alderlake_core, alderlake_atom, meteorlake_core;
extern const struct test_cpu lunarlake_core, lunarlake_atom, pantherlake_core;
extern const struct test_cpu novalake_core, novalake_atom;
extern const struct test_cpu unknown_ds, unknown_architectural;

struct pebs_cpuid cpuid_of(const struct test_cpu *cpu);
struct pebs_caps caps_from(struct kunit *test, const struct pebs_cpuid *cpuid);
struct pebs_caps caps_of(struct kunit *test, const struct test_cpu *cpu);

#endif
