// SPDX-License-Identifier: GPL-2.0
/* What sysfs says about PMUs. */
#include <stdlib.h>

#include "lib/sysfs.h"

char *pmu_read(const char *pmu, const char *file)
{
	char *path = format("/sys/bus/event_source/devices/%s/%s", pmu, file);
	char *text = read_text(path);

	free(path);
	return text;
}

bool pmu_has(const char *pmu, const char *file)
{
	char *text = pmu_read(pmu, file);
	bool found = text;

	free(text);
	return found;
}

const struct list *pmu_names(void)
{
	static const char *const names[] = { "pebs", "pebs_core", "pebs_atom", "pebs_lowpower" };
	static struct list present;

	present.count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (pmu_has(names[i], "type"))
			list_add(&present, names[i]);
	return &present;
}
