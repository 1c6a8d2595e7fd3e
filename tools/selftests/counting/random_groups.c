// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded random groups, opened member by member on the module and on Linux 7.3's driver. The
 * module must take every event that the driver takes, and run it. Where it takes more, the
 * reason must be one of those in Documentation/testing.rst, and exactly as often as is pinned
 * below. The lab fails a run in which the model saw an event on a wrong counter or a wrong value
 * in a register.
 */
#include "lib/core.h"
#include "lib/selftest.h"

#define GROUPS		2000
#define MAX_MEMBERS	16
#define CODE_SLOTS	0x0400

/* From the corners of every core's constraints. Most mean nothing on any one core. */
static const u16 tricky_events[] = {
	0x00c0, 0x01c0, 0x003c, 0x013c, 0x0100, 0x0200, 0x0300, 0x0400, 0x0500, 0x0600, 0x0700,
	0x0073, 0x019c, 0x02c2, 0x00c4, 0x00c5, 0x412e, 0x8203, 0x01cd, 0x02cd, 0x05d0, 0x06d0,
	0x11d0, 0x81d0, 0x82d0, 0x87d0, 0x01d1, 0x21d3, 0x22d3, 0x04d4, 0x01ce, 0x01a3, 0x04a3,
	0x08a3, 0x0ca3, 0x14a3, 0x04a4, 0x08a4, 0x10a4, 0x01b1, 0x01b2, 0x0148, 0x0175, 0x0275,
	0x0176, 0x0847, 0x0446, 0x0120, 0x0479, 0x01df, 0x012a, 0x012b, 0x022a, 0x014f, 0x08d6,
	0x01b7, 0x02b7, 0x04b7, 0x08b7, 0x01bb, 0x01c6, 0x02c6, 0x03c6, 0x40ad, 0x04c2, 0x0127,
	0x0227,
};

enum difference {
	NO_SUCH_COUNTER, UNCHECKED, HELPER, SLOTS, DISTRIBUTION, RESPONSE, NR_DIFFERENCES
};

static const char *const reasons[NR_DIFFERENCES] = {
	[NO_SUCH_COUNTER] = "only Linux takes: event code 0 that no fixed counter serves",
	[UNCHECKED] = "only Linux takes: :ppp on Gracemont, which it does not check",
	[HELPER] = "only the module takes: loads without the helper event",
	[SLOTS] = "only the module takes: slots with config1",
	[DISTRIBUTION] = "only the module takes: :ppp on more counters",
	[RESPONSE] = "only the module takes: response events that it moves",
};

/*
 * How often only the module takes an event, with the default seed against Linux 7.3. These are
 * recorded, not derived: they show when an excuse begins to cover more than it did.
 */
static const struct pinned {
	const char *core;
	u64 helper, slots, distribution, response;
} pinned[] = {
	{ "Sunny Cove", 0, 95, 2, 7 },
	{ "Golden Cove", 96, 88, 13, 6 },
	{ "Redwood Cove", 0, 88, 13, 6 },
	{ "Lion or Cougar Cove", 0, 0, 231, 6 },
	{ "Panther or Coyote Cove", 0, 88, 180, 0 },
	{ "Gracemont", 0, 0, 9, 7 },
	{ "Crestmont", 0, 0, 14, 11 },
	{ "Skymont", 0, 0, 14, 11 },
	{ "Darkmont", 0, 0, 14, 11 },
	{ "Arctic Wolf", 0, 0, 222, 123 },
};

struct group {
	int size;
	struct perf_event_attr attrs[MAX_MEMBERS];
	int ours[MAX_MEMBERS], theirs[MAX_MEMBERS];
};

static struct pmu module, builtin;
static const struct core *core;
static u64 seed, differences[NR_DIFFERENCES], accepted, refused;

static u64 draw(u64 bound)
{
	return random_next(&seed) % bound;
}

static u64 draw_config(void)
{
	switch (draw(8)) {
	case 0:
		return (1 + draw(0xfe)) | BIT_ULL(8 + draw(8));
	case 1:
		return core->response[draw(core->response[2] ? 4 : 2)];
	case 2:
		return event_attr(&builtin, draw(2) ? "loads" : "stores").config;
	default:
		return tricky_events[draw(ARRAY_SIZE(tricky_events))];
	}
}

/* Few values, so that events often agree and often clash. */
static u64 draw_extra_register(void)
{
	static const u64 values[] = { 8, 8, 9, 4, 5, 0x10001 };

	return draw(16) ? values[draw(ARRAY_SIZE(values))] : BIT_ULL(2 + draw(62));
}

static struct perf_event_attr draw_event(void)
{
	static const u64 periods[] = { 100, 128, 1000003, 1000003, BIT_ULL(32) };
	struct perf_event_attr attr = event_attr(&builtin, INSTRUCTIONS);

	attr.config = draw_config();
	attr.config1 = draw_extra_register();
	/* Invert, edge and counter mask keep an event off the fixed counters. */
	if (!draw(16))
		attr.config |= draw(2) << 18 | draw(2) << 23 | (1 + draw(3)) << 24;
	if (draw(2))
		return attr;
	attr.precise_ip = draw(4);
	attr.sample_period = periods[draw(ARRAY_SIZE(periods))];
	attr.sample_type = PERF_SAMPLE_IP;
	if (draw(2))
		attr.sample_type |= PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT;
	return attr;
}

static __noreturn void fail_group(const struct group *group, int count, const char *why)
{
	for (const struct perf_event_attr *attr = group->attrs; count--; attr++)
		ktap_note("config %#llx config1 %#llx precise %d period %llu sample_type %#llx",
			  attr->config, attr->config1, attr->precise_ip, attr->sample_period,
			  attr->sample_type);
	FAIL("%s", why);
}

static int try_open(const struct pmu *pmu, struct perf_event_attr attr, int leader)
{
	attr.type = pmu->type;
	attr.disabled = leader < 0;
	return event_try_open(&attr, 0, -1, leader, 0);
}

static void check_runs(const struct group *group, int count)
{
	struct event_count times;

	event_enable(group->ours[0]);
	work_spin(100);
	event_disable(group->ours[0]);
	times = event_read(group->ours[count - 1]);
	if (!times.running || event_read(group->ours[0]).running < times.running)
		fail_group(group, count, "the module took this group but did not run it");
}

static bool is_response(u16 code)
{
	for (const u16 *response = core->response; *response; response++)
		if ((code & 0xff) == (*response & 0xff))
			return true;
	return false;
}

static bool has_top_precision(const struct group *group)
{
	for (int i = 0; i <= group->size; i++)
		if (group->attrs[i].precise_ip == 3)
			return true;
	return false;
}

static enum difference explain_refusal(const struct group *group)
{
	const struct perf_event_attr *last = &group->attrs[group->size];
	u64 counter = (last->config >> 8) - 1;

	if (!(last->config & 0xff) && (counter >= 32 || !(core->fixed >> counter & 1)))
		return NO_SUCH_COUNTER;
	if (has_top_precision(group) && !strcmp(core->name, "Gracemont"))
		return UNCHECKED;
	fail_group(group, group->size + 1, "only the built-in driver takes the last event");
}

static enum difference explain_acceptance(const struct group *group, int error)
{
	const struct perf_event_attr *last = &group->attrs[group->size];

	if (error == -ENODATA && core->needs_helper)
		return HELPER;
	if (last->config == CODE_SLOTS && last->config1)
		return SLOTS;
	if (has_top_precision(group))
		return DISTRIBUTION;
	for (int i = 0; i <= group->size; i++)
		if (is_response(group->attrs[i].config))
			return RESPONSE;
	fail_group(group, group->size + 1, "only the module takes the last event");
}

/* Keeps the event only if both take it, so that the two groups stay the same. */
static void offer(struct group *group)
{
	int i = group->size, ours, theirs;

	group->attrs[i] = draw_event();
	ours = try_open(&module, group->attrs[i], i ? group->ours[0] : -1);
	theirs = try_open(&builtin, group->attrs[i], i ? group->theirs[0] : -1);
	group->ours[i] = ours;
	group->theirs[i] = theirs;
	if (ours >= 0 && theirs >= 0) {
		group->size++;
		accepted++;
	} else if (theirs >= 0) {
		differences[explain_refusal(group)]++;
		close(theirs);
	} else if (ours >= 0) {
		differences[explain_acceptance(group, theirs)]++;
		check_runs(group, i + 1);
		close(ours);
	} else {
		refused++;
	}
}

static void try_group(void)
{
	struct group group = {};

	for (int offers = 2 + draw(draw(4) ? 6 : MAX_MEMBERS - 2); offers--;)
		offer(&group);
	if (group.size)
		check_runs(&group, group.size);
	while (group.size--) {
		close(group.ours[group.size]);
		close(group.theirs[group.size]);
	}
}

static void check_pinned_counts(void)
{
	const struct pinned *row = pinned;

	while (strcmp(row->core, core->name))
		CHECK(++row < pinned + ARRAY_SIZE(pinned), "%s has no pinned counts", core->name);
	CHECK_EQ(differences[HELPER], row->helper);
	/* On Alder and Nova Lake, the two drivers agree on these events. */
	if (differences[SLOTS] || cpu_of_other_type(&module) < 0)
		CHECK_EQ(differences[SLOTS], row->slots);
	CHECK_EQ(differences[DISTRIBUTION], row->distribution);
	CHECK_EQ(differences[RESPONSE], row->response);
}

static void module_takes_all_that_linux_takes(void)
{
	struct perf_event_attr keeper;

	need_model("silicon gives no sign of an event on the wrong counter");
	if (!kernel_at_least(7, 3))
		ktap_skip("needs the driver of Linux 7.3");
	pin(test_cpu());
	module = module_pmu(test_cpu());
	builtin = builtin_pmu(test_cpu());
	core = this_core();
	seed = setting("SELFTEST_SEED", 1);
	/* Saves taking the PMU for each group. */
	keeper = event_attr(&module, INSTRUCTIONS);
	event_open(&keeper, 0, -1, -1);

	for (int i = 0; i < GROUPS; i++)
		try_group();
	ktap_note("%s: both take %llu events and refuse %llu", core->name, accepted, refused);
	for (int i = 0; i < NR_DIFFERENCES; i++)
		ktap_note("%llu %s", differences[i], reasons[i]);
	CHECK_GE(accepted, GROUPS);
	CHECK_GE(refused, GROUPS / 4);
	if (setting("SELFTEST_SEED", 1) == 1 && !kernel_at_least(7, 4))
		check_pinned_counts();
	else
		ktap_note("those counts are pinned only for seed 1 and Linux 7.3");
}

static const struct ktap_case cases[] = {
	KTAP_CASE(module_takes_all_that_linux_takes, "@needs-7.3"),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
