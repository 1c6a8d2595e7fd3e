// SPDX-License-Identifier: GPL-2.0
/* KUnit finds the suites by their section, so the module needs no code. */
#include <linux/module.h>

MODULE_DESCRIPTION("KUnit suites for pebs");
MODULE_LICENSE("GPL");
