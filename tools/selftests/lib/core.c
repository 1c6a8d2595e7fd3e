// SPDX-License-Identifier: GPL-2.0
#include <cpuid.h>
#include <limits.h>

#include "core.h"
#include "selftest.h"
#include "workload.h"

#define LEAF_HYBRID	0x1a
#define CORE_TYPE_ATOM	0x20

static const struct core snc = {
	.name = "Sunny Cove", .vectors = "sunnycove", .server_differs = true,
	.counters = 8, .fixed = 0xf, .loads = 0xff, .stores = 0xf, .all_loads = 0xf,
	.one_latency = true, .plain_stores = true,
	.response = { 0x01b7, 0x01bb }, .response_bits = 0x3fffffbfff, .front_end = 0x01c6,
}, glc = {
	.name = "Golden Cove", .vectors = "goldencove", .server_differs = true,
	.counters = 8, .fixed = 0xf, .loads = 0xfe, .stores = 0x1, .all_loads = 0xf,
	.needs_helper = true,
	.response = { 0x012a, 0x012b }, .response_bits = 0x3fffffffff, .front_end = 0x01c6,
}, rwc = {
	.name = "Redwood Cove", .vectors = "goldencove", .server_differs = true,
	.counters = 8, .fixed = 0xf, .loads = 0xfe, .stores = 0x1, .all_loads = 0xf,
	.response = { 0x012a, 0x012b }, .response_bits = 0x3fffffffff, .front_end = 0x03c6,
}, lnc = {
	.name = "Lion or Cougar Cove", .vectors = "lioncove",
	.counters = 10, .fixed = 0xf, .loads = 0x3fc, .stores = 0x3, .all_loads = 0xf,
	.response = { 0x012a, 0x012b }, .response_bits = 0xfffffffffff, .front_end = 0x03c6,
}, pnc = {
	.name = "Panther or Coyote Cove", .vectors = "panthercove",
	.counters = 8, .fixed = 0xf, .loads = 0xfc, .stores = 0x3, .all_loads = 0xf,
	.response = { 0x012a, 0x022a, 0x042a, 0x082a }, .response_bits = 0x40ffffff0000ffff,
	.front_end = 0x03c6,
}, grt = {
	.name = "Gracemont", .vectors = "gracemont",
	.counters = 6, .fixed = 0x7, .loads = 0x3, .stores = 0x3f, .all_loads = 0x3f,
	.response = { 0x01b7, 0x02b7 }, .response_bits = 0x8003f03fffffffff,
}, cmt = {
	.name = "Crestmont", .vectors = "crestmont",
	.counters = 8, .fixed = 0x7, .loads = 0x3, .stores = 0xff, .all_loads = 0xff,
	.response = { 0x01b7, 0x02b7 }, .response_bits = 0x800ff3ffffffffff,
}, skt = {
	.name = "Skymont", .vectors = "crestmont",
	.counters = 8, .fixed = 0x77, .loads = 0x3, .stores = 0xff, .all_loads = 0xff,
	.response = { 0x01b7, 0x02b7 }, .response_bits = 0x800ff3ffffffffff,
}, dkt = {
	.name = "Darkmont", .vectors = "crestmont",
	.counters = 8, .fixed = 0x77, .loads = 0xff, .stores = 0xff, .all_loads = 0xff,
	.response = { 0x01b7, 0x02b7 }, .response_bits = 0x800ff3ffffffffff,
}, arw = {
	.name = "Arctic Wolf", .vectors = "arcticwolf",
	.counters = 8, .fixed = 0x77, .loads = 0xff, .stores = 0xff, .all_loads = 0xff,
	.response = { 0x01b7, 0x02b7, 0x04b7, 0x08b7 }, .response_bits = 0xc0ffffffffffffff,
};

static const struct product {
	u16 models[6];			/* family, then model, a byte each */
	const struct core *big, *small;
	bool server;
} products[] = {
	{ { 0x067d, 0x067e, 0x068c, 0x068d, 0x06a7 }, &snc, &snc, false },
	{ { 0x066a, 0x066c }, &snc, &snc, true },
	{ { 0x068f, 0x06cf }, &glc, &glc, true },
	{ { 0x0697, 0x069a, 0x06b7, 0x06ba, 0x06bf }, &glc, &grt, false },
	{ { 0x06d7 }, &glc, &glc, false },
	{ { 0x06be }, &grt, &grt, false },
	{ { 0x06ad, 0x06ae }, &rwc, &rwc, true },
	{ { 0x06af, 0x06b6 }, &cmt, &cmt, true },
	{ { 0x06aa, 0x06ac, 0x06b5 }, &rwc, &cmt, false },
	{ { 0x06bd, 0x06c6, 0x06c5 }, &lnc, &skt, false },
	{ { 0x06cc, 0x06d5, 0x06e5 }, &lnc, &dkt, false },
	{ { 0x06dd }, &dkt, &dkt, true },
	{ { 0x1301 }, &pnc, &pnc, true },
	{ { 0x1201, 0x1203 }, &pnc, &arw, false },
};

static const struct product *this_product(void)
{
	u32 eax, ebx, ecx, edx, family, model;

	__cpuid(1, eax, ebx, ecx, edx);
	family = (eax >> 8 & 0xf) + (eax >> 20 & 0xff);
	model = (eax >> 4 & 0xf) | (eax >> 12 & 0xf0);
	for (size_t i = 0; i < ARRAY_SIZE(products); i++)
		for (const u16 *known = products[i].models; *known; known++)
			if (*known == (family << 8 | model))
				return &products[i];
	ktap_skip("the tests do not know family %#x, model %#x", family, model);
}

const struct core *this_core(void)
{
	const struct product *product = this_product();
	u32 eax = 0, ebx, ecx, edx;

	__get_cpuid_count(LEAF_HYBRID, 0, &eax, &ebx, &ecx, &edx);
	if (eax >> 24 != CORE_TYPE_ATOM)
		return product->big;
	/* Arrow Lake H has low-power Crestmont cores, of native model 2, as well. */
	return product->small == &skt && (eax & 0xffffff) == 2 ? &cmt : product->small;
}

const struct vector *read_vectors(void)
{
	struct vector *vectors = map_private(SWEEP_WORDS * sizeof(*vectors)), row;
	const struct core *core = this_core();
	char path[PATH_MAX];
	FILE *file;
	u16 word;

	snprintf(path, sizeof(path), "%s/../vectors/data-source/%s%s.tsv",
		 getenv("SELFTEST_DIRECTORY"), core->vectors,
		 core->server_differs && this_product()->server ? "-server" : "");
	file = fopen(path, "r");
	CHECK(file && !fscanf(file, "%*[^\n]"), "cannot read %s: %m", path);
	while (fscanf(file, "%hx %llx %llx", &word, &row.load, &row.store) == 3)
		vectors[word] = row;
	CHECK(feof(file), "%s is damaged", path);
	fclose(file);
	return vectors;
}

struct ring loads_ring_open(const struct pmu *pmu, const struct perf_event_attr *attr, pid_t pid,
			    int cpu, size_t bytes)
{
	struct perf_event_attr helper = event_attr(pmu, INSTRUCTIONS);
	int leader = -1;

	if (pmu->builtin && this_core()->needs_helper) {
		helper.config = LOADS_HELPER;
		helper.disabled = 0;
		helper.inherit = attr->inherit;
		leader = event_open(&helper, pid, cpu, -1);
	}
	return ring_map(event_open(attr, pid, cpu, leader), attr, bytes);
}
