// SPDX-License-Identifier: GPL-2.0
/* The PMU model's knobs and counts by name, for shell tests in a guest. */
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "../control.h"
#include "profile.h"

static const char *const knobs[MODEL_NR_KNOBS + 1] = {
	[MODEL_QUIET] = "quiet",
	[MODEL_SKID] = "skid",
	[MODEL_LOSE_PMIS] = "lose_pmis",
	[MODEL_HOLD_PMIS] = "hold_pmis",
	[MODEL_DRAIN_PMI] = "drain_pmi",
	[MODEL_DRAIN_NMI] = "drain_nmi",
	[MODEL_FULL] = "full",
	[MODEL_DAMAGE] = "damage",
	[MODEL_FRAGMENT] = "fragment",
	[MODEL_RANGE_START] = "range_start",
	[MODEL_RANGE_END] = "range_end",
	[MODEL_SWEEP] = "sweep",
	[MODEL_TIER_START] = "tier_start",
	[MODEL_TIER_END] = "tier_end",
	[MODEL_TIER_REGION] = "tier_region",
	[MODEL_TIER_REMOTE] = "tier_remote",
	[MODEL_TIER_LATENCY] = "tier_latency",
	[MODEL_MEASURE] = "measure",
	[MODEL_PROFILE] = "profile",
};

static const char *const damages[MODEL_NR_DAMAGES + 1] = {
	[MODEL_DAMAGE_NONE] = "none",
	[MODEL_DAMAGE_NO_COUNTER] = "no_counter",
	[MODEL_DAMAGE_IDLE_COUNTER] = "idle_counter",
	[MODEL_DAMAGE_TWO_COUNTERS] = "two_counters",
	[MODEL_DAMAGE_SIZE_ZERO] = "size_zero",
	[MODEL_DAMAGE_SIZE_PAST_END] = "size_past_end",
	[MODEL_DAMAGE_RANDOM] = "random",
};

static const char *const counts[MODEL_NR_COUNTS + 1] = {
	[MODEL_RECORDS] = "records",
	[MODEL_DROPPED] = "dropped",
	[MODEL_DAMAGED] = "damaged",
	[MODEL_GUEST_RECORDS] = "guest_records",
	[MODEL_PMIS] = "pmis",
	[MODEL_LOST_PMIS] = "lost_pmis",
	[MODEL_NMIS] = "nmis",
	[MODEL_RDMSR] = "rdmsr",
	[MODEL_WRMSR] = "wrmsr",
	[MODEL_RDPMC] = "rdpmc",
	[MODEL_LVTPC_WRITES] = "lvtpc_writes",
	[MODEL_FAULTS] = "faults",
	[MODEL_FLAGS] = "flags",
	[MODEL_ARMED_AT_RESET] = "armed_at_reset",
	[MODEL_KERNEL_INSNS] = "kernel_insns",
	[MODEL_USER_INSNS] = "user_insns",
	[MODEL_KERNEL_REP_ROUNDS] = "kernel_rep_rounds",
	[MODEL_USER_REP_ROUNDS] = "user_rep_rounds",
};

static int lookup(const char *const *names, const char *word)
{
	for (int i = 0; names[i]; i++)
		if (!strcasecmp(names[i], word))
			return i;
	errx(2, "unknown name '%s'; see modelctl --help", word);
}

static __u64 parse_number(const char *word)
{
	__u64 value;
	char *end;

	errno = 0;
	value = strtoull(word, &end, 0);
	if (errno || *end || !isdigit(*word))
		errx(2, "'%s' is not a number", word);
	return value;
}

static __u64 request(enum model_op op, __u32 index, __u64 value)
{
	if (model_request(op, index, &value))
		errx(1, model_present() ? "the model refused" : "this machine is not the model");
	return value;
}

static void print_one_or_all(enum model_op op, const char *const *names, const char *name)
{
	if (name) {
		printf("%llu\n", request(op, lookup(names, name), 0));
		return;
	}
	for (int i = 0; names[i]; i++)
		printf("%s %llu\n", names[i], request(op, i, 0));
}

static void set_knobs(char **words)
{
	for (; *words; words += 2) {
		int knob = lookup(knobs, words[0]);
		__u64 value;

		if (!words[1])
			errx(2, "%s needs a value", words[0]);
		if (knob == MODEL_DAMAGE)
			value = lookup(damages, words[1]);
		else
			value = parse_number(words[1]);
		request(MODEL_OP_SET, knob, value);
	}
}

static void print_names(const char *title, const char *const *names)
{
	printf("%s:", title);
	for (int i = 0; names[i]; i++)
		printf("%s%s", i % 5 ? " " : "\n  ", names[i]);
	putchar('\n');
}

static void print_help(void)
{
	puts("usage: modelctl COMMAND\n"
	     "  set KNOB VALUE...   turn one or more knobs, on all CPUs\n"
	     "  get [KNOB]          print one knob, or all with their names\n"
	     "  count [COUNT]       print one count, or all with their names\n"
	     "  reset               zero the counts and the profile\n"
	     "  checksum            hash the control registers of all CPUs\n"
	     "  armed               print how many CPUs have PEBS armed\n"
	     "  profile             stop profiling; print ring-0 instructions by function\n"
	     "On the calling CPU (choose it with taskset):\n"
	     "  pmi [DELAY]         send a spurious PMI, after DELAY instructions\n"
	     "  nmi [DELAY]         send a foreign NMI\n"
	     "  guest 0|1           leave or enter guest mode\n"
	     "  peek MSR            read a PMU register\n"
	     "  poke MSR VALUE      write one");
	print_names("Knobs", knobs);
	print_names("Values of damage", damages);
	print_names("Counts", counts);
}

static int is(char **argv, const char *command, int least, int most)
{
	int given = 0;

	if (strcasecmp(argv[1], command))
		return 0;
	while (argv[given + 2])
		given++;
	if (given < least || given > most)
		errx(2, "wrong number of arguments for %s; see modelctl --help", command);
	return 1;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "no command; see modelctl --help");
	if (is(argv, "--help", 0, 0))
		print_help();
	else if (is(argv, "set", 2, argc))
		set_knobs(argv + 2);
	else if (is(argv, "get", 0, 1))
		print_one_or_all(MODEL_OP_GET, knobs, argv[2]);
	else if (is(argv, "count", 0, 1))
		print_one_or_all(MODEL_OP_COUNT, counts, argv[2]);
	else if (is(argv, "reset", 0, 0))
		request(MODEL_OP_RESET, 0, 0);
	else if (is(argv, "checksum", 0, 0))
		printf("%016llx\n", request(MODEL_OP_CHECKSUM, 0, 0));
	else if (is(argv, "armed", 0, 0))
		printf("%llu\n", request(MODEL_OP_ARMED, 0, 0));
	else if (is(argv, "profile", 0, 0))
		print_profile();
	else if (is(argv, "pmi", 0, 1))
		request(MODEL_OP_PMI, 0, argv[2] ? parse_number(argv[2]) : 0);
	else if (is(argv, "nmi", 0, 1))
		request(MODEL_OP_NMI, 0, argv[2] ? parse_number(argv[2]) : 0);
	else if (is(argv, "guest", 1, 1))
		request(MODEL_OP_GUEST_MODE, 0, parse_number(argv[2]));
	else if (is(argv, "peek", 1, 1))
		printf("0x%llx\n", request(MODEL_OP_PEEK, parse_number(argv[2]), 0));
	else if (is(argv, "poke", 2, 2))
		request(MODEL_OP_POKE, parse_number(argv[2]), parse_number(argv[3]));
	else
		errx(2, "no command '%s'; see modelctl --help", argv[1]);
	return 0;
}
