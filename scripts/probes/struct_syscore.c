// SPDX-License-Identifier: GPL-2.0
/* Since 6.19, and backported: system core callbacks take an argument. */
#include <linux/build_bug.h>
#include <linux/syscore_ops.h>

static_assert(offsetof(struct syscore, ops));
