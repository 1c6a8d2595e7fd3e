// SPDX-License-Identifier: GPL-2.0
/*
 * pebs check: can this host record? It only reads. A trial recording would take
 * the PMU, which pauses the watchdog and other people's events.
 */
#include <cpuid.h>
#include <getopt.h>
#include <glob.h>
#include <linux/capability.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "lib/sysfs.h"
#include "lib/process.h"

#define MIN_PMU_VERSION		5		/* Ice Lake */
#define HYPERVISOR		0x80000000	/* CPUID 1, ECX */
#define PERFMON_LEAF		0x23
#define ARCH_PEBS_SUBLEAVES	0x30		/* CPUID 0x23, EAX */

#define SECURE_BOOT	"/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define ENROL		"sudo mokutil --import /var/lib/dkms/mok.pub, then reboot and confirm"
#define MAX_LISTED	5

static const char usage[] =
	"usage: pebs check\n"
	"Says whether this host can record, and if not, why and what to do.\n"
	"The exit status is 0 if it can record now.\n";

enum verdict { GOOD, NOTE, BAD };

static bool only_obstacles;
static unsigned int nr_obstacles;

/* @remedy may be NULL. */
static __printf(4, 5) void say(enum verdict verdict, const char *topic, const char *remedy,
			       const char *template, ...)
{
	static const char *const marks[] = { [GOOD] = "ok", [NOTE] = "note", [BAD] = "FAIL" };
	FILE *out = only_obstacles ? stderr : stdout;
	va_list arguments;

	nr_obstacles += verdict == BAD;
	if (only_obstacles && verdict != BAD)
		return;
	fprintf(out, "%-5s %-12s ", marks[verdict], topic);
	va_start(arguments, template);
	vfprintf(out, template, arguments);
	va_end(arguments);
	fputc('\n', out);
	if (remedy)
		fprintf(out, "%18s -> %s\n", "", remedy);
}

static bool file_has(const char *path, const char *part)
{
	char *text = read_text(path);
	bool found = text && strstr(text, part);

	free(text);
	return found;
}

/* Returns the number after @label in a file, or 0. */
static long long number_in(const char *path, const char *label, int base)
{
	char *text = read_text(path), *at = text ? strstr(text, label) : NULL;
	long long value = at ? strtoll(at + strlen(label), NULL, base) : 0;

	free(text);
	return value;
}

static char *first_line(char *text)
{
	if (!text)
		return NULL;
	text[strcspn(text, "\n")] = '\0';
	return printable(text);
}

struct cpuid {
	unsigned int eax, ebx, ecx, edx;
};

/* Zeroes, if the CPU lacks the leaf. */
static struct cpuid read_cpuid(unsigned int leaf)
{
	struct cpuid regs = {};

	__get_cpuid_count(leaf, 0, &regs.eax, &regs.ebx, &regs.ecx, &regs.edx);
	return regs;
}

/* Returns what the CPU lacks, or NULL. */
static const char *missing_feature(void)
{
	unsigned int version = read_cpuid(0xa).eax & 0xff;

	if (!version)
		return "performance counters";
	if (version < MIN_PMU_VERSION)
		return "version 5 of the PMU, which came with Ice Lake";
	/* The kernel's flag comes from a register that we cannot read, and means DS PEBS only. */
	if ((read_cpuid(PERFMON_LEAF).eax & ARCH_PEBS_SUBLEAVES) != ARCH_PEBS_SUBLEAVES &&
	    !file_has("/proc/cpuinfo", " pebs "))
		return "PEBS";
	return NULL;
}

static bool check_cpu(void)
{
	struct cpuid id = read_cpuid(1);
	unsigned int family = (id.eax >> 8 & 0xf) + (id.eax >> 20 & 0xff);
	unsigned int model = (id.eax >> 4 & 0xf) | (id.eax >> 12 & 0xf0);
	const char *missing = pmu_names()->count ? NULL : missing_feature();

	if (read_cpuid(0).ebx != signature_INTEL_ebx)
		say(BAD, "CPU", "on AMD, perf mem record uses IBS instead",
		    "not made by Intel, so it has no PEBS");
	else if (missing && id.ecx & HYPERVISOR)
		say(BAD, "CPU", "record on the host, or on a bare-metal instance",
		    "this is a virtual machine, and the hypervisor does not offer %s", missing);
	else if (missing)
		say(BAD, "CPU", "on older CPUs, use perf mem record",
		    "Intel family %u, model 0x%02x lacks %s", family, model, missing);
	else
		say(GOOD, "CPU", NULL, "Intel family %u, model 0x%02x, with PEBS", family, model);
	return !nr_obstacles;
}

static bool secure_boot(void)
{
	FILE *file = fopen(SECURE_BOOT, "re");
	/* Four bytes of attributes come before the value. */
	char variable[5] = {};
	bool on = file && fread(variable, sizeof(variable), 1, file) && variable[4];

	if (file)
		fclose(file);
	return on;
}

/* Returns what makes the kernel refuse unsigned modules, or NULL. */
static const char *signature_rule(void)
{
	const char *lockdown = "/sys/kernel/security/lockdown";

	if (file_has(lockdown, "[integrity]") || file_has(lockdown, "[confidentiality]") ||
	    file_has("/sys/module/module/parameters/sig_enforce", "Y"))
		return secure_boot() ? "Secure Boot" : "this kernel";
	return NULL;
}

/* @signer is NULL if the module is not installed, and empty if it is not signed. */
static void check_signature(const char *signer)
{
	const char *rule = signature_rule();

	if (!rule)
		say(GOOD, "signing", NULL, "neither Secure Boot nor lockdown demands a signature");
	else if (!signer)
		say(NOTE, "signing", "install with DKMS, which signs it; then " ENROL,
		    "%s demands a signed module", rule);
	else if (!*signer)
		say(BAD, "signing", "install with DKMS, which signs it; then " ENROL,
		    "%s demands a signed module, and pebs.ko is not signed", rule);
	else if (geteuid())
		say(NOTE, "signing", "sudo pebs check",
		    "%s demands an enrolled key; only root sees whether \"%s\" is", rule, signer);
	else if (!file_has("/proc/keys", signer))
		say(BAD, "signing", ENROL, "%s demands an enrolled key, and \"%s\" is not",
		    rule, signer);
	else
		say(GOOD, "signing", NULL, "the key \"%s\" is enrolled", signer);
}

static void check_unloaded_module(void)
{
	/* Not by the PATH, which for most users lacks sbin. */
	static const char *const argv[] = { "/sbin/modinfo", "-F", "signer", "pebs", NULL };
	char *signer = first_line(output_of(argv));

	if (signer)
		say(BAD, "module", "sudo modprobe pebs", "installed, but not loaded");
	else
		say(BAD, "module", "install pebs-dkms, or in the source: make && sudo make install",
		    "not loaded, and not installed for this kernel");
	check_signature(signer);
	free(signer);
}

static void check_pmu(const char *pmu)
{
	char *core = pmu_read(pmu, "caps/pmu_name"), *cpus = pmu_read(pmu, "supported_cpus");

	if (pmu_has(pmu, "events/loads"))
		say(GOOD, "module", NULL, "PMU %s (%s) on CPUs %s", pmu, core ?: "?", cpus ?: "?");
	else
		say(BAD, "module", "update the module; until then, only raw events work",
		    "PMU %s does not know this core's memory events", pmu);
	free(core);
	free(cpus);
}

static void check_module(void)
{
	const struct list *pmus = pmu_names();

	if (!pmus->count)
		check_unloaded_module();
	for (size_t i = 0; i < pmus->count; i++)
		check_pmu(pmus->items[i]);
}

static void check_permission(void)
{
	const long long enough = 1LL << CAP_PERFMON | 1LL << CAP_SYS_ADMIN;
	long long paranoid = number_in("/proc/sys/kernel/perf_event_paranoid", "", 10);

	if (number_in("/proc/self/status", "CapEff:", 16) & enough)
		say(GOOD, "permission", NULL, "this process has CAP_PERFMON or CAP_SYS_ADMIN");
	else if (!file_has("/sys/module/pebs/parameters/allow_unprivileged", "Y"))
		say(BAD, "permission", "use sudo, or load the module with allow_unprivileged=Y",
		    "recording needs CAP_PERFMON, which this process lacks");
	else if (paranoid > 2)
		say(BAD, "permission", "use sudo, or: sudo sysctl kernel.perf_event_paranoid=2",
		    "kernel.perf_event_paranoid is %lld, which shuts other users out", paranoid);
	else
		say(GOOD, "permission", NULL, "the module lets every user record");
}

static bool is_perf_event(const char *link)
{
	char target[32] = {};

	return readlink(link, target, sizeof(target) - 1) > 0 &&
	       !strcmp(target, "anon_inode:[perf_event]");
}

static void report_perf_user(int pid)
{
	char *path = format("/proc/%d/comm", pid), *name = first_line(read_text(path));

	say(NOTE, "PMU", "a recording pauses its hardware events; one pinned to a CPU keeps us out",
	    "process %d (%s) has perf events open", pid, name ?: "gone");
	free(name);
	free(path);
}

/* Returns how many it named. The kernel does not say which PMU their events are on. */
static unsigned int list_perf_users(void)
{
	unsigned int listed = 0;
	glob_t links = {};
	int last = 0;

	glob("/proc/[0-9]*/fd/*", 0, NULL, &links);
	for (size_t i = 0; i < links.gl_pathc && listed < MAX_LISTED; i++) {
		int pid = atoi(links.gl_pathv[i] + strlen("/proc/"));

		if (pid == last || !is_perf_event(links.gl_pathv[i]))
			continue;
		report_perf_user(pid);
		last = pid;
		listed++;
	}
	globfree(&links);
	return listed;
}

/* Returns whether a recording through the module is under way. */
static bool report_holder(const char *pmu)
{
	char *stats = pmu_read(pmu, "stats"), *holder = first_line(pmu_read(pmu, "holder"));
	bool held = stats && strstr(stats, "held 1");

	if (held)
		say(NOTE, "PMU", "another recording shares the counters with it", "taken by %s%s",
		    holder ? "process " : "", holder ?: "a process that only root can see");
	free(stats);
	free(holder);
	return held;
}

static void check_sharing(void)
{
	const struct list *pmus = pmu_names();

	for (size_t i = 0; i < pmus->count; i++)
		if (report_holder(pmus->items[i]))
			return;
	if (!list_perf_users())
		say(GOOD, "PMU", NULL, "no process%s has perf events open",
		    geteuid() ? " of yours" : "");
}

static void check_perf(void)
{
	static const char *const argv[] = { "perf", "--version", NULL };
	char *version = first_line(output_of(argv));

	if (version)
		say(GOOD, "perf", NULL, "%s", version);
	else
		say(BAD, "perf", "install it; Debian calls it linux-perf", "not found, or broken");
	free(version);
}

static void check_all(void)
{
	/* No remedy for the rest would help. */
	if (!check_cpu())
		return;
	check_module();
	check_permission();
	check_sharing();
	check_perf();
}

void explain_obstacles(void)
{
	only_obstacles = true;
	check_all();
	if (!nr_obstacles)
		fputs("pebs: if the module refused an event, dmesg says why\n", stderr);
}

int cmd_check(int argc, char **argv)
{
	static const struct option options[] = { { "help", no_argument, NULL, 'h' }, {} };
	int option = getopt_long(argc, argv, "h", options, NULL);

	if (option != -1)
		exit_with_usage(usage, option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
	expect_no_operand(argc, argv);

	check_all();
	puts(nr_obstacles ? "This host cannot record as it is." : "This host can record.");
	return nr_obstacles ? EXIT_FAILURE : EXIT_SUCCESS;
}
