// SPDX-License-Identifier: GPL-2.0
/* One row for each value of the pmu-model property. */
#include "qemu/osdep.h"
#include "products.h"

#define ARCH_PMU	6, PEBS_FORMAT_ARCH, LBR_FORMAT_ARCH, .has_leaf_23 = true

const struct product products[] = {
	/* name, family, model, version, PEBS format, LBR format */
	{ "icl", 6, 0x7e, 5, 4, LBR_FORMAT_LEGACY, .types = { { &sunny_cove } } },
	{ "icx", 6, 0x6a, 5, 4, LBR_FORMAT_LEGACY, .types = { { &sunny_cove } } },
	{ "spr", 6, 0x8f, 5, 4, LBR_FORMAT_ARCH, .types = { { &golden_cove } } },
	{ "gnr", 6, 0xad, 5, 5, LBR_FORMAT_ARCH, .types = { { &redwood_cove } } },
	{ "srf", 6, 0xaf, 5, 5, LBR_FORMAT_ARCH, .has_leaf_23 = true,
	  .types = { { &crestmont, 2 } } },
	{ "cwf", 6, 0xdd, ARCH_PMU, .types = { { &darkmont, 4 } } },
	{ "dmr", 19, 0x01, ARCH_PMU, .has_rdpmc_disable = true, .types = { { &panther_cove } } },
	{ "adl", 6, 0x97, 5, 4, LBR_FORMAT_ARCH,
	  .types = { { &golden_cove, 1 }, { &gracemont, 1 } } },
	{ "adl-n", 6, 0xbe, 5, 4, LBR_FORMAT_ARCH, .types = { { &gracemont, 1 } } },
	{ "mtl", 6, 0xaa, 5, 5, LBR_FORMAT_ARCH, .has_leaf_23 = true,
	  .types = { { &redwood_cove, 2 }, { &crestmont, 2 } } },
	{ "lnl", 6, 0xbd, 6, 6, LBR_FORMAT_ARCH, .has_leaf_23 = true,
	  .types = { { &lion_cove, 3 }, { &skymont, 3 } } },
	{ "arl-h", 6, 0xc5, 6, 6, LBR_FORMAT_ARCH, .has_leaf_23 = true,
	  .types = { { &lion_cove, 3 }, { &skymont, 3 }, { &crestmont, 2 } } },
	{ "ptl", 6, 0xcc, ARCH_PMU, .types = { { &lion_cove, 4 }, { &darkmont, 4 } } },
	{ "nvl", 18, 0x01, ARCH_PMU, .has_rdpmc_disable = true,
	  .types = { { &panther_cove, 5 }, { &arctic_wolf, 5 } } },
	{ "unknown", 19, 0x7f, ARCH_PMU, .types = { { &panther_cove } } },
	{ "unknown-ds", 6, 0xf7, 5, 5, LBR_FORMAT_ARCH, .types = { { &redwood_cove } } },
	{ "nopebs", 6, 0x8f, 5, .types = { { &golden_cove } } },
	{ "none", 6, 0x8f, .types = { { &golden_cove } } },
	{ "amd", 16, 0x02, .amd = true, .types = { { &golden_cove } } },
	{}
};
