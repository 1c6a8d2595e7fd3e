// SPDX-License-Identifier: GPL-2.0
/* Counts the NMIs that no handler claims, as a watchdog's driver would see them. */
#include <linux/module.h>
#include <asm/nmi.h>

static unsigned long unclaimed;
module_param(unclaimed, ulong, 0444);

/* The tests send NMIs to one CPU at a time. */
static int on_unknown(unsigned int type, struct pt_regs *regs)
{
	unclaimed++;
	return NMI_HANDLED;
}

static int __init witness_init(void)
{
	return register_nmi_handler(NMI_UNKNOWN, on_unknown, 0, KBUILD_MODNAME);
}
module_init(witness_init);

static void __exit witness_exit(void)
{
	unregister_nmi_handler(NMI_UNKNOWN, KBUILD_MODNAME);
}
module_exit(witness_exit);

MODULE_DESCRIPTION("Counts unclaimed NMIs for the pebs selftests");
MODULE_LICENSE("GPL");
