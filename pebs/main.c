// SPDX-License-Identifier: GPL-2.0
/*
 * Precise memory sampling on Intel CPUs, as a PMU of its own.
 *
 * There is no device table: the counters are shared with the built-in driver,
 * so the module is loaded only on request.
 */
#include <linux/module.h>

#include "host/hold.h"
#include "host/power.h"
#include "host/takeover.h"
#include "hw/probe.h"
#include "perf/register.h"
#include "run/nmi.h"

static int __init pebs_init(void)
{
	int err = pebs_pmus_check() ?: pebs_cpus_alloc();

	if (err)
		return err;
	pebs_tsc_init();
	err = pebs_nmi_init();
	if (err)
		goto free_cpus;
	err = pebs_power_init();
	if (err)
		goto exit_nmi;
	err = pebs_hold_init();
	if (err)
		goto exit_power;
	err = pebs_pmus_register();
	if (!err)
		return 0;

	pebs_hold_exit();
exit_power:
	pebs_power_exit();
exit_nmi:
	pebs_nmi_exit();
free_cpus:
	pebs_cpus_free();
	return err;
}
module_init(pebs_init);

/* Each event holds a reference, so none is open, and none can be opened any more. */
static void __exit pebs_exit(void)
{
	pebs_hold_exit();
	pebs_pmus_unregister();
	pebs_power_exit();
	pebs_nmi_exit();
	pebs_cpus_free();
}
module_exit(pebs_exit);

MODULE_DESCRIPTION("Precise memory sampling (PEBS) for Intel CPUs since Ice Lake");
MODULE_AUTHOR("The pebs authors");
MODULE_LICENSE("GPL");
MODULE_VERSION(PEBS_VERSION);
