// SPDX-License-Identifier: GPL-2.0
/* Since 6.13. */
#include <linux/hrtimer.h>

static_assert(__same_type(hrtimer_setup, hrtimer_setup));
