// SPDX-License-Identifier: GPL-2.0
#include "selftest.h"

static const char *const pmu_names[][2] = {
	{ "pebs", "cpu" },
	{ "pebs_core", "cpu_core" },
	{ "pebs_atom", "cpu_atom" },
	{ "pebs_lowpower", "cpu_lowpower" },
};

static struct pmu find_pmu(int cpu, bool builtin)
{
	for (size_t i = 0; i < ARRAY_SIZE(pmu_names); i++) {
		struct pmu pmu = { .name = pmu_names[i][builtin], .builtin = builtin };
		const char *text = try_read_text(PMU_DIRECTORY "%s/type", pmu.name);

		if (!text)
			continue;
		pmu.type = atoi(text);
		text = try_read_text(PMU_DIRECTORY "%s/%s", pmu.name,
				     builtin ? "cpus" : "supported_cpus");
		parse_cpu_list(text ?: read_text("/sys/devices/system/cpu/online"), &pmu.cpus);
		if (CPU_ISSET(cpu, &pmu.cpus))
			return pmu;
	}
	ktap_skip("%s has no PMU for CPU %d", builtin ? "the built-in driver" : "the module", cpu);
}

struct pmu module_pmu(int cpu)
{
	return find_pmu(cpu, false);
}

struct pmu builtin_pmu(int cpu)
{
	return find_pmu(cpu, true);
}

struct pmu tested_pmu(int cpu)
{
	return find_pmu(cpu, getenv("SELFTEST_BUILTIN"));
}

struct pmu pin_to_pmu(void)
{
	pin(test_cpu());
	return tested_pmu(test_cpu());
}

int cpu_of_other_type(const struct pmu *pmu)
{
	for (int cpu = 0; cpu < cpu_count(); cpu++)
		if (!CPU_ISSET(cpu, &pmu->cpus))
			return cpu;
	return -1;
}

u64 pmu_stat(const struct pmu *pmu, const char *name)
{
	char *text = read_text(PMU_DIRECTORY "%s/stats", pmu->name);

	while (text) {
		char *line = strsep(&text, "\n");

		if (!strcmp(strsep(&line, " "), name) && line)
			return strtoull(line, NULL, 10);
	}
	FAIL("%s has no statistic \"%s\"", pmu->name, name);
}
