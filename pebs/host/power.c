// SPDX-License-Identifier: GPL-2.0
/*
 * Suspend, which loses the registers, and reboot, after which a buffer left
 * armed would overwrite a kernel started by kexec.
 */
#include <linux/reboot.h>

#include "takeover.h"
#include "power.h"

/* These two run on the boot CPU, with interrupts off. The others go through hotplug. */
static int on_suspend(PEBS_SYSCORE_PARAMETERS)
{
	pebs_cpu_detach(NULL);
	return 0;
}

static void on_resume(PEBS_SYSCORE_PARAMETERS)
{
	pebs_cpu_attach(NULL);
}

static struct syscore_ops syscore_ops = {
	.suspend = on_suspend,
	.resume = on_resume,
};

static int on_reboot(struct notifier_block *block, unsigned long action, void *command)
{
	pebs_cpus_shut_down();
	return NOTIFY_DONE;
}

static struct notifier_block reboot_notifier = { .notifier_call = on_reboot };

int __init pebs_power_init(void)
{
	int err = register_reboot_notifier(&reboot_notifier);

	if (!err)
		register_syscore_ops(&syscore_ops);
	return err;
}

void pebs_power_exit(void)
{
	unregister_syscore_ops(&syscore_ops);
	unregister_reboot_notifier(&reboot_notifier);
}
