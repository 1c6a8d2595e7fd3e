// SPDX-License-Identifier: GPL-2.0
/*
 * A PMU's files, as Documentation/sysfs.rst describes them.
 *
 * There is no "cpus" file. perf would take us for a core PMU, and open every
 * plain "cycles" here too. No event has the name of one of the built-in
 * driver's, for the same reason.
 */
#include <linux/device.h>

#include "../host/hold.h"
#include "../state.h"
#include "sysfs.h"

static struct pebs_pmu *pmu_of(struct device *device)
{
	return to_pebs_pmu(dev_get_drvdata(device));
}

static const struct pebs_caps *caps_of(struct device *device)
{
	return &pmu_of(device)->caps;
}

/* A field of config or config1 is shown if the core has its select bits and extra registers. */
struct format {
	struct device_attribute attribute;
	const char *text;
	u64 select_bits;
	u64 extras;
};

static ssize_t format_show(struct device *device, struct device_attribute *attribute, char *page)
{
	const struct format *format = container_of(attribute, struct format, attribute);
	bool two_masks = !strcmp(attribute->attr.name, "umask") &&
			 (caps_of(device)->select_bits & PEBS_SELECT_UMASK2);

	return sysfs_emit(page, "%s%s\n", format->text, two_masks ? ",40-47" : "");
}

#define FORMAT(name, ...) \
	(&((struct format) { __ATTR(name, 0444, format_show, NULL), __VA_ARGS__ }).attribute.attr)

static struct attribute *format_attributes[] = {
	FORMAT(event, "config:0-7"),
	FORMAT(umask, "config:8-15"),
	FORMAT(edge, "config:18"),
	FORMAT(pc, "config:19"),
	FORMAT(inv, "config:23"),
	FORMAT(cmask, "config:24-31"),
	FORMAT(in_tx, "config:32", PEBS_SELECT_IN_TX),
	FORMAT(in_tx_cp, "config:33", PEBS_SELECT_CHECKPOINT),
	FORMAT(eq, "config:36", PEBS_SELECT_EQUAL),
	FORMAT(ldlat, "config1:0-15", 0, BIT(PEBS_LATENCY)),
	FORMAT(frontend, "config1:0-23", 0, BIT(PEBS_FRONTEND)),
	FORMAT(offcore_rsp, "config1:0-63", 0, BIT(PEBS_OFFCORE_0)),
	FORMAT(offmodule_rsp, "config1:0-63", 0, BIT(PEBS_OFFCORE_3)),
	FORMAT(snoop_rsp, "config1:0-63", 0, BIT(PEBS_SNOOP_0)),
	NULL
};

static umode_t format_is_visible(struct kobject *kobject, struct attribute *attribute, int index)
{
	const struct format *format = container_of(attribute, struct format, attribute.attr);
	const struct pebs_caps *caps = caps_of(kobj_to_dev(kobject));

	if ((format->select_bits & ~caps->select_bits) || (format->extras & ~caps->extras))
		return 0;
	return attribute->mode;
}

static const struct attribute_group format_group = {
	.name = "format",
	.attrs = format_attributes,
	.is_visible = format_is_visible,
};

static ssize_t show_code(char *page, u16 code)
{
	return sysfs_emit(page, "event=%#04x,umask=%#x\n", code & 0xff, code >> 8);
}

static ssize_t loads_show(struct device *device, struct device_attribute *attribute, char *page)
{
	return show_code(page, caps_of(device)->core->events->loads);
}
static DEVICE_ATTR_RO(loads);

static ssize_t stores_show(struct device *device, struct device_attribute *attribute, char *page)
{
	return show_code(page, caps_of(device)->core->events->stores);
}
static DEVICE_ATTR_RO(stores);

static struct attribute *event_attributes[] = {
	&dev_attr_loads.attr,
	&dev_attr_stores.attr,
	NULL
};

static umode_t event_is_visible(struct kobject *kobject, struct attribute *attribute, int index)
{
	return caps_of(kobj_to_dev(kobject))->core->source ? attribute->mode : 0;
}

static const struct attribute_group event_group = {
	.name = "events",
	.attrs = event_attributes,
	.is_visible = event_is_visible,
};

static ssize_t pmu_name_show(struct device *device, struct device_attribute *attribute, char *page)
{
	return sysfs_emit(page, "%s\n", caps_of(device)->core->name);
}
static DEVICE_ATTR_RO(pmu_name);

static ssize_t max_precise_show(struct device *device, struct device_attribute *attribute,
				char *page)
{
	return sysfs_emit(page, "%d\n", caps_of(device)->pdist ? 3 : 2);
}
static DEVICE_ATTR_RO(max_precise);

static ssize_t branches_show(struct device *device, struct device_attribute *attribute, char *page)
{
	return sysfs_emit(page, "%u\n", caps_of(device)->lbr.depth);
}
static DEVICE_ATTR_RO(branches);

static ssize_t pebs_format_show(struct device *device, struct device_attribute *attribute,
				char *page)
{
	if (pebs_is_architectural(caps_of(device)))
		return sysfs_emit(page, "architectural\n");
	return sysfs_emit(page, "%u\n", caps_of(device)->format);
}
static DEVICE_ATTR_RO(pebs_format);

static struct attribute *caps_attributes[] = {
	&dev_attr_pmu_name.attr,
	&dev_attr_max_precise.attr,
	&dev_attr_branches.attr,
	&dev_attr_pebs_format.attr,
	NULL
};

static const struct attribute_group caps_group = {
	.name = "caps",
	.attrs = caps_attributes,
};

static const char *const stat_names[PEBS_NR_STATS] = {
	[PEBS_DELIVERED] = "delivered",
	[PEBS_DROPPED_FILTERED] = "dropped_filtered",
	[PEBS_DROPPED_STOPPED] = "dropped_stopped",
	[PEBS_DROPPED_UNOWNED] = "dropped_unowned",
	[PEBS_DROPPED_DAMAGED] = "dropped_damaged",
	[PEBS_RECORDS] = "records",
	[PEBS_DROPPED_FULL] = "dropped_full",
	[PEBS_MISSED_THROTTLED] = "missed_throttled",
	[PEBS_MISSED_LATE] = "missed_late",
	[PEBS_INTERRUPTS] = "interrupts",
	[PEBS_THROTTLES] = "throttles",
	[PEBS_DRAINS] = "drains",
	[PEBS_SEARCHES] = "searches",
	[PEBS_REPAIRS] = "repairs",
};

/* The CPUs are not stopped for this, so the numbers add up only while nothing records. */
static ssize_t stats_show(struct device *device, struct device_attribute *attribute, char *page)
{
	struct pebs_pmu *pmu = pmu_of(device);
	u64 sums[PEBS_NR_STATS] = {}, latest = 0;
	unsigned int number, stat;
	size_t buffer_bytes = 0;
	bool batching = false;
	int length;

	for_each_cpu(number, &pmu->cpus) {
		const struct pebs_cpu *cpu = per_cpu_ptr(pebs_cpus, number);

		for (stat = 0; stat < PEBS_NR_STATS; stat++)
			sums[stat] += READ_ONCE(cpu->stats[stat]);
		buffer_bytes = max(buffer_bytes, READ_ONCE(cpu->hw.buffer.size));
		if (READ_ONCE(cpu->drain.delivered_at) > latest) {
			latest = READ_ONCE(cpu->drain.delivered_at);
			batching = READ_ONCE(cpu->drain.batching);
		}
	}

	length = sysfs_emit(page, "events %d\nheld %d\nbatching %d\nbuffer_bytes %zu\n",
			    atomic_read(&pmu->nr_events), pebs_is_held(), batching,
			    buffer_bytes);
	for (stat = 0; stat < PEBS_NR_STATS; stat++)
		length += sysfs_emit_at(page, length, "%s %llu\n", stat_names[stat], sums[stat]);
	return length;
}
static DEVICE_ATTR_RO(stats);

static ssize_t supported_cpus_show(struct device *device, struct device_attribute *attribute,
				   char *page)
{
	return sysfs_emit(page, "%*pbl\n", cpumask_pr_args(&pmu_of(device)->cpus));
}
static DEVICE_ATTR_RO(supported_cpus);

static ssize_t holder_show(struct device *device, struct device_attribute *attribute, char *page)
{
	return pebs_hold_show_holder(page);
}
static DEVICE_ATTR_ADMIN_RO(holder);

static struct attribute *top_attributes[] = {
	&dev_attr_stats.attr,
	&dev_attr_supported_cpus.attr,
	&dev_attr_holder.attr,
	NULL
};

static const struct attribute_group top_group = {
	.attrs = top_attributes,
};

const struct attribute_group *pebs_attribute_groups[] = {
	&format_group,
	&event_group,
	&caps_group,
	&top_group,
	NULL
};
