// SPDX-License-Identifier: GPL-2.0
/*
 * The CPUs that we know. Pure data.
 *
 * Counter limits follow Linux 7.3 where it differs from Intel's event lists,
 * because its choices have run on silicon.
 */
#include <linux/kernel.h>

#include "cpu_table.h"

#define ALL	PEBS_GENERAL_COUNTERS

/* A constraint compares either the event number alone, or the whole code. */
#define NUMBER	0x00ff
#define CODE	0xffff

#define OFFCORE_MSR	0x1a6
#define OMR_MSR		0x3e0

static const struct pebs_constraint no_constraints[] = { {} };

static const struct pebs_constraint sunnycove_constraints[] = {
	{ NUMBER, 0x03, 0x0a, 0xf },
	{ NUMBER, 0x1f, 0x28, 0xf },
	{ NUMBER, 0x32, 0x32, 0xf },
	{ NUMBER, 0x48, 0x56, 0xf },
	{ NUMBER, 0x60, 0x8b, 0xf },
	{ CODE, 0x04a3, 0x04a3, ALL },
	{ CODE, 0x10a3, 0x10a3, ALL },
	{ CODE, 0x14a3, 0x14a3, ALL },
	{ NUMBER, 0xa3, 0xa3, 0xf },
	{ NUMBER, 0xa8, 0xb0, 0xf },
	{ NUMBER, 0xb7, 0xbd, 0xf },
	{ NUMBER, 0xd0, 0xe6, 0xf },
	{ NUMBER, 0xef, 0xf4, 0xf },
	{}
};

static const struct pebs_constraint goldencove_constraints[] = {
	{ NUMBER, 0x2e, 0x2e, ALL },
	{ NUMBER, 0x3c, 0x3c, ALL },
	{ NUMBER, 0x01, 0x8f, 0xf },
	{ CODE, 0x01a3, 0x01a3, 0xf },
	{ CODE, 0x02a3, 0x02a3, 0xf },
	{ CODE, 0x05a3, 0x05a3, 0xf },
	{ CODE, 0x06a3, 0x06a3, 0xf },
	{ CODE, 0x08a3, 0x08a3, 0xf },
	{ CODE, 0x0ca3, 0x0ca3, 0xf },
	{ CODE, 0x04a4, 0x04a4, 0x1 },
	{ CODE, 0x08a4, 0x08a4, 0x1 },
	{ CODE, 0x01cd, 0x01cd, 0xfe },
	{ CODE, 0x02cd, 0x02cd, 0x1 },
	{ NUMBER, 0xce, 0xce, 0x1 },
	{ NUMBER, 0xd0, 0xdf, 0xf },
	{}
};

static const struct pebs_constraint lioncove_constraints[] = {
	{ NUMBER, 0x20, 0x20, 0xf },
	{ CODE, 0x0148, 0x0148, 0x4 },
	{ CODE, 0x0175, 0x0175, 0x4 },
	{ CODE, 0x08a3, 0x08a3, 0x4 },
	{ CODE, 0x0ca3, 0x0ca3, 0x4 },
	{ CODE, 0x04a4, 0x04a4, 0x1 },
	{ CODE, 0x08a4, 0x08a4, 0x1 },
	{ CODE, 0x10a4, 0x10a4, 0x8 },
	{ CODE, 0x01b1, 0x01b1, 0x8 },
	{ CODE, 0x01cd, 0x01cd, 0x3fc },
	{ CODE, 0x02cd, 0x02cd, 0x3 },
	{ CODE, 0x87d0, 0x87d0, ALL },
	{ NUMBER, 0xd0, 0xdf, 0xf },
	{}
};

static const struct pebs_constraint panthercove_constraints[] = {
	{ NUMBER, 0x20, 0x20, 0xf },
	{ CODE, 0x0446, 0x0446, 0xf },
	{ CODE, 0x0846, 0x0846, 0xf },
	{ CODE, 0x0847, 0x0847, 0xf },
	{ CODE, 0x0148, 0x0148, 0xf },
	{ CODE, 0x0275, 0x0275, 0xf },
	{ CODE, 0x0176, 0x0176, 0xf },
	{ NUMBER, 0x79, 0x79, 0xf },
	{ CODE, 0x04a4, 0x04a4, 0x1 },
	{ CODE, 0x08a4, 0x08a4, 0x1 },
	{ CODE, 0x01b1, 0x01b1, 0x8 },
	{ CODE, 0x01b2, 0x01b2, 0xf },
	{ CODE, 0x02b2, 0x02b2, 0xf },
	{ CODE, 0x01cd, 0x01cd, 0xfc },
	{ CODE, 0x02cd, 0x02cd, 0x3 },
	{ NUMBER, 0xce, 0xce, 0x1 },
	{ NUMBER, 0xd0, 0xd1, 0xf },
	{ NUMBER, 0xd4, 0xd4, 0xf },
	{ NUMBER, 0xd6, 0xd6, 0xf },
	{ NUMBER, 0xdf, 0xdf, 0xf },
	{}
};

static const struct pebs_constraint arcticwolf_constraints[] = {
	{ CODE, 0x0175, 0x0175, 0x1 },
	{ CODE, 0x0275, 0x0275, 0x2 },
	{ CODE, 0x21d3, 0x21d3, 0x1 },
	{ CODE, 0x22d3, 0x22d3, 0x1 },
	{}
};

/* Retired loads and stores, which have an address but no latency. */
#define RETIRED_ACCESS_CONSTRAINTS				\
	{ CODE, 0x11d0, 0x11d0, 0xf, OMR_LOAD },	\
	{ CODE, 0x21d0, 0x21d0, 0xf, OMR_LOAD },	\
	{ CODE, 0x41d0, 0x41d0, 0xf, OMR_LOAD },	\
	{ CODE, 0x81d0, 0x81d0, 0xf, OMR_LOAD },	\
	{ CODE, 0x12d0, 0x12d0, 0xf, OMR_STORE },	\
	{ CODE, 0x42d0, 0x42d0, 0xf, OMR_STORE },	\
	{ CODE, 0x82d0, 0x82d0, 0xf, OMR_STORE },	\
	{ NUMBER, 0xd1, 0xd4, 0xf, OMR_LOAD }

static const struct pebs_constraint sunnycove_precise_constraints[] = {
	{ CODE, 0x01cd, 0x01cd, ALL, OMR_LOAD_LATENCY },
	RETIRED_ACCESS_CONSTRAINTS,
	{}
};

static const struct pebs_constraint goldencove_precise_constraints[] = {
	{ NUMBER, 0xc0, 0xc0, 0xfe },
	{ CODE, 0x01cd, 0x01cd, 0xfe, OMR_LOAD_LATENCY },
	{ CODE, 0x02cd, 0x02cd, 0x1, OMR_STORE_LATENCY },
	RETIRED_ACCESS_CONSTRAINTS,
	{}
};

static const struct pebs_constraint lioncove_precise_constraints[] = {
	{ CODE, 0x012a, 0x012b, 0x1 },
	{ CODE, 0x01cd, 0x01cd, 0x3fc, OMR_LOAD_LATENCY },
	{ CODE, 0x02cd, 0x02cd, 0x3, OMR_STORE_LATENCY },
	{}
};

static const struct pebs_constraint panthercove_precise_constraints[] = {
	{ CODE, 0x01cd, 0x01cd, 0xfc, OMR_LOAD_LATENCY },
	{ CODE, 0x02cd, 0x02cd, 0x3, OMR_STORE_LATENCY },
	{}
};

static const struct pebs_constraint gracemont_precise_constraints[] = {
	{ CODE, 0x05d0, 0x05d0, 0x3, OMR_LOAD_LATENCY },
	{ CODE, 0x06d0, 0x06d0, ALL, OMR_STORE_LATENCY },
	{}
};

static const struct pebs_constraint darkmont_precise_constraints[] = {
	{ CODE, 0x05d0, 0x05d0, ALL, OMR_LOAD_LATENCY },
	{ CODE, 0x06d0, 0x06d0, ALL, OMR_STORE_LATENCY },
	{}
};

static const struct pebs_fixed_event architectural_fixed[] = {
	{ PEBS_CODE_INSTRUCTIONS, 0 }, { 0x003c, 1 }, {}
};

static const struct pebs_fixed_event sunnycove_fixed[] = {
	{ PEBS_CODE_INSTRUCTIONS, 0 }, { 0x01c0, 0 }, { 0x003c, 1 }, {}
};

/* Counters 4 to 6 are used only where CPUID lists them. */
static const struct pebs_fixed_event later_fixed[] = {
	{ PEBS_CODE_INSTRUCTIONS, 0 }, { 0x003c, 1 }, { 0x013c, 2 },
	{ 0x0073, 4 }, { 0x019c, 5 }, { 0x02c2, 6 }, {}
};

#define LATENCY_BITS		0xffff
#define PANTHERCOVE_OMR_BITS	0x40ffffff0000ffff
#define ARCTICWOLF_OMR_BITS	0xc0ffffffffffffff

static const struct pebs_extra_event no_extras[] = { {} };

static const struct pebs_extra_event sunnycove_extras[] = {
	{ 0x01b7, PEBS_OFFCORE_0, 0x3fffffbfff },
	{ 0x01bb, PEBS_OFFCORE_1, 0x3fffffbfff },
	{ 0x01cd, PEBS_LATENCY, LATENCY_BITS },
	{ 0x01c6, PEBS_FRONTEND, 0x7fff17 },
	{}
};

static const struct pebs_extra_event goldencove_extras[] = {
	{ 0x012a, PEBS_OFFCORE_0, 0x3fffffffff },
	{ 0x012b, PEBS_OFFCORE_1, 0x3fffffffff },
	{ 0x01cd, PEBS_LATENCY, LATENCY_BITS },
	{ 0x01c6, PEBS_FRONTEND, 0x7fff1f },
	{ 0x40ad, PEBS_FRONTEND, 0x7 },
	{ 0x04c2, PEBS_FRONTEND, 0x8 },
	{}
};

#define REDWOODCOVE_EXTRAS(bits_40ad)			\
	{ 0x01cd, PEBS_LATENCY, LATENCY_BITS },		\
	{ 0x02c6, PEBS_FRONTEND, 0x9 },			\
	{ 0x03c6, PEBS_FRONTEND, 0x7fff1f },		\
	{ 0x40ad, PEBS_FRONTEND, bits_40ad },		\
	{ 0x04c2, PEBS_FRONTEND, 0x8 }

static const struct pebs_extra_event redwoodcove_extras[] = {
	{ 0x012a, PEBS_OFFCORE_0, 0x3fffffffff },
	{ 0x012b, PEBS_OFFCORE_1, 0x3fffffffff },
	REDWOODCOVE_EXTRAS(0x7),
	{}
};

static const struct pebs_extra_event lioncove_extras[] = {
	{ 0x012a, PEBS_OFFCORE_0, 0xfffffffffff },
	{ 0x012b, PEBS_OFFCORE_1, 0xfffffffffff },
	REDWOODCOVE_EXTRAS(0xf),
	{}
};

static const struct pebs_extra_event panthercove_extras[] = {
	{ 0x012a, PEBS_OFFCORE_0, PANTHERCOVE_OMR_BITS },
	{ 0x022a, PEBS_OFFCORE_1, PANTHERCOVE_OMR_BITS },
	{ 0x042a, PEBS_OFFCORE_2, PANTHERCOVE_OMR_BITS },
	{ 0x082a, PEBS_OFFCORE_3, PANTHERCOVE_OMR_BITS },
	{ 0x014f, PEBS_OFFCORE_0, PANTHERCOVE_OMR_BITS },
	{ 0x024f, PEBS_OFFCORE_1, PANTHERCOVE_OMR_BITS },
	{ 0x044f, PEBS_OFFCORE_2, PANTHERCOVE_OMR_BITS },
	{ 0x084f, PEBS_OFFCORE_3, PANTHERCOVE_OMR_BITS },
	{ 0x01d6, PEBS_OFFCORE_0, PANTHERCOVE_OMR_BITS },
	{ 0x02d6, PEBS_OFFCORE_1, PANTHERCOVE_OMR_BITS },
	{ 0x04d6, PEBS_OFFCORE_2, PANTHERCOVE_OMR_BITS },
	{ 0x08d6, PEBS_OFFCORE_3, PANTHERCOVE_OMR_BITS },
	REDWOODCOVE_EXTRAS(0xf),
	{}
};

static const struct pebs_extra_event gracemont_extras[] = {
	{ 0x01b7, PEBS_OFFCORE_0, 0x8003f03fffffffff },
	{ 0x02b7, PEBS_OFFCORE_1, 0x0003f03fffffffff },
	{ 0x05d0, PEBS_LATENCY, LATENCY_BITS },
	{}
};

static const struct pebs_extra_event crestmont_extras[] = {
	{ 0x01b7, PEBS_OFFCORE_0, 0x800ff3ffffffffff },
	{ 0x02b7, PEBS_OFFCORE_1, 0x000ff3ffffffffff },
	{ 0x05d0, PEBS_LATENCY, LATENCY_BITS },
	{ 0x0127, PEBS_SNOOP_0, U64_MAX },
	{ 0x0227, PEBS_SNOOP_1, U64_MAX },
	{}
};

static const struct pebs_extra_event arcticwolf_extras[] = {
	{ 0x01b7, PEBS_OFFCORE_0, ARCTICWOLF_OMR_BITS },
	{ 0x02b7, PEBS_OFFCORE_1, ARCTICWOLF_OMR_BITS },
	{ 0x04b7, PEBS_OFFCORE_2, ARCTICWOLF_OMR_BITS },
	{ 0x08b7, PEBS_OFFCORE_3, ARCTICWOLF_OMR_BITS },
	{ 0x05d0, PEBS_LATENCY, LATENCY_BITS },
	{ 0x0127, PEBS_SNOOP_0, U64_MAX },
	{ 0x0227, PEBS_SNOOP_1, U64_MAX },
	{}
};

/*
 * loads, stores, constraints, precise constraints, fixed events,
 * precise distribution and its period, off-core registers
 */
static const struct pebs_events unknown_events = {
	0, 0, no_constraints, no_constraints, architectural_fixed,
	0, 128, 0, 0
};

static const struct pebs_events sunnycove_events = {
	0x01cd, 0x82d0, sunnycove_constraints, sunnycove_precise_constraints, sunnycove_fixed,
	ALL | PEBS_FIXED_COUNTERS, 1, OFFCORE_MSR, 2
};

static const struct pebs_events goldencove_events = {
	0x01cd, 0x02cd, goldencove_constraints, goldencove_precise_constraints, later_fixed,
	0x1 | PEBS_FIXED(0), 128, OFFCORE_MSR, 2
};

static const struct pebs_events lioncove_events = {
	0x01cd, 0x02cd, lioncove_constraints, lioncove_precise_constraints, later_fixed,
	0x3 | PEBS_FIXED(0), 128, OFFCORE_MSR, 2
};

static const struct pebs_events panthercove_events = {
	0x01cd, 0x02cd, panthercove_constraints, panthercove_precise_constraints, later_fixed,
	0x3 | PEBS_FIXED(0), 128, OMR_MSR, 4
};

static const struct pebs_events gracemont_events = {
	0x05d0, 0x06d0, no_constraints, gracemont_precise_constraints, later_fixed,
	0x1 | PEBS_FIXED(0), 128, OFFCORE_MSR, 2
};

static const struct pebs_events crestmont_events = {
	0x05d0, 0x06d0, no_constraints, gracemont_precise_constraints, later_fixed,
	0x3 | PEBS_FIXED(0), 128, OFFCORE_MSR, 2
};

static const struct pebs_events darkmont_events = {
	0x05d0, 0x06d0, no_constraints, darkmont_precise_constraints, later_fixed,
	0x3 | PEBS_FIXED(0), 128, OFFCORE_MSR, 2
};

static const struct pebs_events arcticwolf_events = {
	0x05d0, 0x06d0, arcticwolf_constraints, darkmont_precise_constraints, later_fixed,
	0x3 | PEBS_FIXED(0), 128, OMR_MSR, 4
};

const struct pebs_core pebs_unknown_core = {
	"unknown", &unknown_events, no_extras, NULL, 0
};

static const struct pebs_core sunnycove = {
	"sunnycove", &sunnycove_events, sunnycove_extras, &omr_sunnycove,
	PEBS_CORE_ONE_LATENCY | PEBS_CORE_LEGACY_LBR
};

static const struct pebs_core sunnycove_server = {
	"sunnycove-server", &sunnycove_events, sunnycove_extras, &omr_sunnycove_server,
	PEBS_CORE_ONE_LATENCY | PEBS_CORE_LEGACY_LBR
};

static const struct pebs_core goldencove = {
	"goldencove", &goldencove_events, goldencove_extras, &omr_goldencove,
	PEBS_CORE_MEM_LOADS_AUX | PEBS_CORE_HIDDEN_COUNTERS
};

static const struct pebs_core goldencove_server = {
	"goldencove-server", &goldencove_events, goldencove_extras, &omr_goldencove_server,
	PEBS_CORE_MEM_LOADS_AUX
};

static const struct pebs_core redwoodcove = {
	"redwoodcove", &goldencove_events, redwoodcove_extras, &omr_goldencove,
	PEBS_CORE_FIXED_UNTIMED
};

static const struct pebs_core redwoodcove_server = {
	"redwoodcove-server", &goldencove_events, redwoodcove_extras, &omr_goldencove_server, 0
};

static const struct pebs_core lioncove = {
	"lioncove", &lioncove_events, lioncove_extras, &omr_lioncove, PEBS_CORE_FIXED_UNTIMED
};

static const struct pebs_core cougarcove = {
	"cougarcove", &lioncove_events, lioncove_extras, &omr_lioncove, PEBS_CORE_FIXED_UNTIMED
};

static const struct pebs_core panthercove = {
	"panthercove", &panthercove_events, panthercove_extras, &omr_panthercove, 0
};

static const struct pebs_core coyotecove = {
	"coyotecove", &panthercove_events, panthercove_extras, &omr_panthercove,
	PEBS_CORE_FIXED_UNTIMED
};

static const struct pebs_core gracemont = {
	"gracemont", &gracemont_events, gracemont_extras, &omr_gracemont, PEBS_CORE_ATOM
};

static const struct pebs_core crestmont = {
	"crestmont", &crestmont_events, crestmont_extras, &omr_crestmont, PEBS_CORE_ATOM
};

static const struct pebs_core skymont = {
	"skymont", &crestmont_events, crestmont_extras, &omr_crestmont, PEBS_CORE_ATOM
};

static const struct pebs_core darkmont = {
	"darkmont", &darkmont_events, crestmont_extras, &omr_crestmont, PEBS_CORE_ATOM
};

static const struct pebs_core arcticwolf = {
	"arcticwolf", &arcticwolf_events, arcticwolf_extras, &omr_arcticwolf,
	PEBS_CORE_ATOM | PEBS_CORE_OFFCORE_BY_COUNTER
};

/* The only core; or NULL, then a hybrid's big, small and low-power cores. */
static const struct pebs_model models[] = {
	{ 6, 0x7d, { &sunnycove } },				/* Ice Lake */
	{ 6, 0x7e, { &sunnycove } },
	{ 6, 0x8c, { &sunnycove } },				/* Tiger Lake */
	{ 6, 0x8d, { &sunnycove } },
	{ 6, 0xa7, { &sunnycove } },				/* Rocket Lake */
	{ 6, 0x6a, { &sunnycove_server } },			/* Ice Lake Xeon */
	{ 6, 0x6c, { &sunnycove_server } },
	{ 6, 0x8f, { &goldencove_server } },			/* Sapphire Rapids */
	{ 6, 0xcf, { &goldencove_server } },			/* Emerald Rapids */
	{ 6, 0xad, { &redwoodcove_server } },			/* Granite Rapids */
	{ 6, 0xae, { &redwoodcove_server } },
	{ 19, 0x01, { &panthercove } },				/* Diamond Rapids */
	{ 6, 0xaf, { &crestmont } },				/* Sierra Forest */
	{ 6, 0xb6, { &crestmont } },				/* Grand Ridge */
	{ 6, 0xdd, { &darkmont } },				/* Clearwater Forest */
	{ 6, 0x97, { NULL, &goldencove, &gracemont } },		/* Alder Lake */
	{ 6, 0x9a, { NULL, &goldencove, &gracemont } },
	{ 6, 0xbe, { &gracemont } },				/* Alder Lake-N */
	{ 6, 0xb7, { NULL, &goldencove, &gracemont } },		/* Raptor Lake */
	{ 6, 0xba, { NULL, &goldencove, &gracemont } },
	{ 6, 0xbf, { NULL, &goldencove, &gracemont } },
	{ 6, 0xd7, { &goldencove } },				/* Bartlett Lake */
	{ 6, 0xaa, { NULL, &redwoodcove, &crestmont } },	/* Meteor Lake */
	{ 6, 0xac, { NULL, &redwoodcove, &crestmont } },
	{ 6, 0xb5, { NULL, &redwoodcove, &crestmont } },	/* Arrow Lake-U */
	{ 6, 0xbd, { NULL, &lioncove, &skymont } },		/* Lunar Lake */
	{ 6, 0xc6, { NULL, &lioncove, &skymont } },		/* Arrow Lake */
	{ 6, 0xc5, { NULL, &lioncove, &skymont, &crestmont } },	/* Arrow Lake-H */
	{ 6, 0xcc, { NULL, &cougarcove, &darkmont } },		/* Panther Lake */
	{ 6, 0xe5, { NULL, &cougarcove, &darkmont } },
	{ 6, 0xd5, { NULL, &cougarcove, &darkmont } },		/* Wildcat Lake */
	{ 18, 0x01, { NULL, &coyotecove, &arcticwolf } },	/* Nova Lake */
	{ 18, 0x03, { NULL, &coyotecove, &arcticwolf } },
};

/**
 * pebs_find_model() - look a CPU up
 * @family: its family
 * @model: its model
 *
 * Return: its row, or NULL.
 */
const struct pebs_model *pebs_find_model(unsigned int family, unsigned int model)
{
	const struct pebs_model *row;

	for (row = models; row < models + ARRAY_SIZE(models); row++) {
		if (row->family == family && row->model == model)
			return row;
	}
	return NULL;
}
