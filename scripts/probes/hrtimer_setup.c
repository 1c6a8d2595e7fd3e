// SPDX-License-Identifier: GPL-2.0
/* Since 6.13. */
#include <linux/hrtimer.h>

static_assert(sizeof(&hrtimer_setup));
