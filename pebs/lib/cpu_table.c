// SPDX-License-Identifier: GPL-2.0
/*
 * The designs of core that we know, and the CPUs that have them. Pure data.
 *
 * Documentation/cpus.rst lists all that must change for a new CPU.
 */
#include <linux/kernel.h>

#include "event_table.h"

const struct pebs_core pebs_unknown_core = {
	.name = "unknown",
	.events = &pebs_unknown_events,
	.extras = pebs_no_extras,
};

static const struct pebs_core sunnycove = {
	.name = "sunnycove",
	.events = &pebs_sunnycove_events,
	.extras = pebs_sunnycove_extras,
	.source = &omr_sunnycove,
	.flags = PEBS_CORE_ONE_LATENCY | PEBS_CORE_LEGACY_LBR,
};

static const struct pebs_core sunnycove_server = {
	.name = "sunnycove-server",
	.events = &pebs_sunnycove_events,
	.extras = pebs_sunnycove_extras,
	.source = &omr_sunnycove_server,
	.flags = PEBS_CORE_ONE_LATENCY | PEBS_CORE_LEGACY_LBR,
};

static const struct pebs_core goldencove = {
	.name = "goldencove",
	.events = &pebs_goldencove_events,
	.extras = pebs_goldencove_extras,
	.source = &omr_goldencove,
	.flags = PEBS_CORE_MEM_LOADS_AUX | PEBS_CORE_HIDDEN_COUNTERS,
};

static const struct pebs_core goldencove_server = {
	.name = "goldencove-server",
	.events = &pebs_goldencove_events,
	.extras = pebs_goldencove_extras,
	.source = &omr_goldencove_server,
	.flags = PEBS_CORE_MEM_LOADS_AUX,
};

static const struct pebs_core redwoodcove = {
	.name = "redwoodcove",
	.events = &pebs_goldencove_events,
	.extras = pebs_redwoodcove_extras,
	.source = &omr_goldencove,
	.flags = PEBS_CORE_FIXED_UNTIMED,
};

static const struct pebs_core redwoodcove_server = {
	.name = "redwoodcove-server",
	.events = &pebs_goldencove_events,
	.extras = pebs_redwoodcove_extras,
	.source = &omr_goldencove_server,
};

static const struct pebs_core lioncove = {
	.name = "lioncove",
	.events = &pebs_lioncove_events,
	.extras = pebs_lioncove_extras,
	.source = &omr_lioncove,
	.flags = PEBS_CORE_FIXED_UNTIMED,
};

static const struct pebs_core cougarcove = {
	.name = "cougarcove",
	.events = &pebs_lioncove_events,
	.extras = pebs_lioncove_extras,
	.source = &omr_lioncove,
	.flags = PEBS_CORE_FIXED_UNTIMED,
};

static const struct pebs_core panthercove = {
	.name = "panthercove",
	.events = &pebs_panthercove_events,
	.extras = pebs_panthercove_extras,
	.source = &omr_panthercove,
};

static const struct pebs_core coyotecove = {
	.name = "coyotecove",
	.events = &pebs_panthercove_events,
	.extras = pebs_panthercove_extras,
	.source = &omr_panthercove,
	.flags = PEBS_CORE_FIXED_UNTIMED,
};

static const struct pebs_core gracemont = {
	.name = "gracemont",
	.events = &pebs_gracemont_events,
	.extras = pebs_gracemont_extras,
	.source = &omr_gracemont,
	.flags = PEBS_CORE_ATOM,
};

static const struct pebs_core crestmont = {
	.name = "crestmont",
	.events = &pebs_crestmont_events,
	.extras = pebs_crestmont_extras,
	.source = &omr_crestmont,
	.flags = PEBS_CORE_ATOM,
};

static const struct pebs_core skymont = {
	.name = "skymont",
	.events = &pebs_crestmont_events,
	.extras = pebs_crestmont_extras,
	.source = &omr_crestmont,
	.flags = PEBS_CORE_ATOM,
};

static const struct pebs_core darkmont = {
	.name = "darkmont",
	.events = &pebs_darkmont_events,
	.extras = pebs_crestmont_extras,
	.source = &omr_crestmont,
	.flags = PEBS_CORE_ATOM,
};

static const struct pebs_core arcticwolf = {
	.name = "arcticwolf",
	.events = &pebs_arcticwolf_events,
	.extras = pebs_arcticwolf_extras,
	.source = &omr_arcticwolf,
	.flags = PEBS_CORE_ATOM | PEBS_CORE_OFFCORE_BY_COUNTER,
};

#define ONLY(core)		.cores = { [PEBS_ROLE_ONLY] = &(core) }
#define HYBRID(big, small)	.cores = { [PEBS_ROLE_CORE] = &(big), [PEBS_ROLE_ATOM] = &(small) }

static const struct pebs_model models[] = {
	/* Ice Lake */
	{ .family = 6, .model = 0x7d, ONLY(sunnycove) },
	{ .family = 6, .model = 0x7e, ONLY(sunnycove) },
	/* Tiger Lake */
	{ .family = 6, .model = 0x8c, ONLY(sunnycove) },
	{ .family = 6, .model = 0x8d, ONLY(sunnycove) },
	/* Rocket Lake */
	{ .family = 6, .model = 0xa7, ONLY(sunnycove) },
	/* Ice Lake Xeon */
	{ .family = 6, .model = 0x6a, ONLY(sunnycove_server) },
	{ .family = 6, .model = 0x6c, ONLY(sunnycove_server) },
	/* Sapphire Rapids */
	{ .family = 6, .model = 0x8f, ONLY(goldencove_server) },
	/* Emerald Rapids */
	{ .family = 6, .model = 0xcf, ONLY(goldencove_server) },
	/* Granite Rapids */
	{ .family = 6, .model = 0xad, ONLY(redwoodcove_server) },
	{ .family = 6, .model = 0xae, ONLY(redwoodcove_server) },
	/* Diamond Rapids */
	{ .family = 19, .model = 0x01, ONLY(panthercove) },
	/* Sierra Forest */
	{ .family = 6, .model = 0xaf, ONLY(crestmont) },
	/* Grand Ridge */
	{ .family = 6, .model = 0xb6, ONLY(crestmont) },
	/* Clearwater Forest */
	{ .family = 6, .model = 0xdd, ONLY(darkmont) },
	/* Alder Lake */
	{ .family = 6, .model = 0x97, HYBRID(goldencove, gracemont) },
	{ .family = 6, .model = 0x9a, HYBRID(goldencove, gracemont) },
	/* Alder Lake-N */
	{ .family = 6, .model = 0xbe, ONLY(gracemont) },
	/* Raptor Lake */
	{ .family = 6, .model = 0xb7, HYBRID(goldencove, gracemont) },
	{ .family = 6, .model = 0xba, HYBRID(goldencove, gracemont) },
	{ .family = 6, .model = 0xbf, HYBRID(goldencove, gracemont) },
	/* Bartlett Lake */
	{ .family = 6, .model = 0xd7, ONLY(goldencove) },
	/* Meteor Lake */
	{ .family = 6, .model = 0xaa, HYBRID(redwoodcove, crestmont) },
	{ .family = 6, .model = 0xac, HYBRID(redwoodcove, crestmont) },
	/* Arrow Lake-U */
	{ .family = 6, .model = 0xb5, HYBRID(redwoodcove, crestmont) },
	/* Lunar Lake */
	{ .family = 6, .model = 0xbd, HYBRID(lioncove, skymont) },
	/* Arrow Lake */
	{ .family = 6, .model = 0xc6, HYBRID(lioncove, skymont) },
	/* Arrow Lake-H */
	{ .family = 6, .model = 0xc5, .cores = {
		[PEBS_ROLE_CORE] = &lioncove,
		[PEBS_ROLE_ATOM] = &skymont,
		[PEBS_ROLE_LOWPOWER] = &crestmont,
	} },
	/* Panther Lake */
	{ .family = 6, .model = 0xcc, HYBRID(cougarcove, darkmont) },
	{ .family = 6, .model = 0xe5, HYBRID(cougarcove, darkmont) },
	/* Wildcat Lake */
	{ .family = 6, .model = 0xd5, HYBRID(cougarcove, darkmont) },
	/* Nova Lake */
	{ .family = 18, .model = 0x01, HYBRID(coyotecove, arcticwolf) },
	{ .family = 18, .model = 0x03, HYBRID(coyotecove, arcticwolf) },
};

/* Returns NULL for a CPU that has no row. */
const struct pebs_model *pebs_find_model(unsigned int family, unsigned int model)
{
	const struct pebs_model *row;

	for (row = models; row < models + ARRAY_SIZE(models); row++) {
		if (row->family == family && row->model == model)
			return row;
	}
	return NULL;
}
