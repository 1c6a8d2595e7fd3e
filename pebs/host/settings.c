// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's settings that we must follow or change. None of their variables
 * is exported, so we go through their files, as an administrator would. Our own
 * mounts make that work from any chroot or namespace. Everything here may sleep,
 * and all but the mounting runs in hold.c's work items, as root.
 */
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/mount.h>

#include "../refuse.h"
#include "settings.h"

#define WATCHDOG	"sys/kernel/nmi_watchdog"
#define MAX_RATE	"sys/kernel/perf_event_max_sample_rate"
#define MAX_PERCENT	"sys/kernel/perf_cpu_time_max_percent"

enum { RDPMC_NEVER, RDPMC_IF_MAPPED, RDPMC_ALWAYS };

#define RETRIES		10
#define RETRY_MS	20

static struct vfsmount *proc, *sysfs;
static bool watchdog_paused;

static struct vfsmount *__init mount(const char *name)
{
	/* Both are built in, so the reference to their module needs no putting. */
	struct file_system_type *type = get_fs_type(name);

	return type ? kern_mount(type) : ERR_PTR(-ENODEV);
}

int __init pebs_settings_init(void)
{
	proc = mount("proc");
	if (IS_ERR(proc))
		return PTR_ERR(proc);
	sysfs = mount("sysfs");
	if (IS_ERR(sysfs))
		kern_unmount(proc);
	return PTR_ERR_OR_ZERO(sysfs);
}

void pebs_settings_exit(void)
{
	kern_unmount(sysfs);
	kern_unmount(proc);
}

/* Logs why a file keeps us from taking the PMU. A security module may guard it. */
static int file_error(const char *path, int err)
{
	if (err == -ENOMEM)
		return err;
	return pebs_refuse(err, "cannot use %s (%d): let kernel threads read and write it", path,
			   err);
}

/* Returns the number in a file, or an error. */
static int read_number(struct vfsmount *root, const char *path)
{
	struct file *file = file_open_root_mnt(root, path, O_RDONLY, 0);
	char text[16] = {};
	loff_t position = 0;
	ssize_t length;
	int number;

	if (IS_ERR(file))
		return PTR_ERR(file);
	length = kernel_read(file, text, sizeof(text) - 1, &position);
	filp_close(file, NULL);
	return length < 0 ? length : kstrtoint(text, 10, &number) ?: number;
}

static int write_digit(struct vfsmount *root, const char *path, int digit)
{
	struct file *file = file_open_root_mnt(root, path, O_WRONLY, 0);
	char text = '0' + digit;
	loff_t position = 0;
	ssize_t length;

	if (IS_ERR(file))
		return PTR_ERR(file);
	length = kernel_write(file, &text, sizeof(text), &position);
	filp_close(file, NULL);
	return min_t(ssize_t, length, 0);
}

/* Nobody is left to report an error to, so a shortage of memory is waited out. */
static void restore_digit(struct vfsmount *root, const char *path, int digit)
{
	unsigned int retries = RETRIES;
	int err;

	while ((err = write_digit(root, path, digit)) && retries--)
		msleep(RETRY_MS);
	if (err)
		pr_warn("cannot set %s back to %d (%d): do so by hand\n", path, digit, err);
}

/* Reads the administrator's limits on sampling. */
int pebs_read_limits(struct pebs_limits *limits)
{
	int rate = read_number(proc, MAX_RATE), percent = read_number(proc, MAX_PERCENT);

	if (rate < 0 || percent < 0)
		return rate < 0 ? file_error(MAX_RATE, rate) :
				  file_error(MAX_PERCENT, percent);
	*limits = pebs_limits_from_sysctls(rate, percent);
	return 0;
}

/* Turns the NMI watchdog off, which frees its pinned events. */
int pebs_pause_watchdog(void)
{
	int on = read_number(proc, WATCHDOG), err;

	if (!on || on == -ENOENT)
		return 0;
	err = on < 0 ? on : write_digit(proc, WATCHDOG, 0);
	if (err)
		return file_error(WATCHDOG, err);
	watchdog_paused = true;
	pr_info("NMI watchdog paused until the last event is closed\n");
	return 0;
}

/* Turns the watchdog on if it was, once the counters have been released. */
void pebs_resume_watchdog(void)
{
	/* One that was turned on meanwhile got no counter, and is dead until it is restarted. */
	if (watchdog_paused || read_number(proc, WATCHDOG) > 0) {
		restore_digit(proc, WATCHDOG, 0);
		restore_digit(proc, WATCHDOG, 1);
	}
	watchdog_paused = false;
}

/*
 * The built-in driver notes each counter that it has used, and zeroes those the
 * next time that a task with leave to use RDPMC runs, ours or not. Giving every
 * task that leave for a moment makes it do so on all CPUs, before we have
 * counted anything. An administrator's ban on RDPMC is never lifted; under it
 * nothing is zeroed.
 */
int pebs_clear_dirty_counters(const struct pmu *driver)
{
	char path[64];
	int setting, err;

	snprintf(path, sizeof(path), "bus/event_source/devices/%s/rdpmc", driver->name);
	setting = read_number(sysfs, path);
	if (setting >= 0 && setting != RDPMC_IF_MAPPED)
		return 0;
	err = setting < 0 ? setting : write_digit(sysfs, path, RDPMC_ALWAYS);
	if (err)
		return file_error(path, err);
	restore_digit(sysfs, path, RDPMC_IF_MAPPED);
	return 0;
}
