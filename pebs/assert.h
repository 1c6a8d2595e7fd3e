/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_ASSERT_H
#define PEBS_ASSERT_H

#include <linux/bug.h>
#include <linux/irqflags.h>

/* Kernels that prove their locking also check our rules. Other kernels pay nothing for them. */
#define pebs_assert(condition) \
	((void)(IS_ENABLED(CONFIG_PROVE_LOCKING) && WARN_ON_ONCE(!(condition))))

#endif
