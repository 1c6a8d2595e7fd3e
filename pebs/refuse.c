// SPDX-License-Identifier: GPL-2.0
/* perf shows its user only an errno, so the cause of each refusal goes to the kernel's log. */
#include <linux/printk.h>
#include <linux/ratelimit.h>

#include "refuse.h"

/* perf tries many events that it expects to fail, and they must not hide the one that matters. */
#define BURST	50

/* Logs the cause and the remedy as one line, and returns @error. */
int pebs_refuse(int error, const char *format, ...)
{
	static DEFINE_RATELIMIT_STATE(ratelimit, DEFAULT_RATELIMIT_INTERVAL, BURST);
	va_list arguments;
	struct va_format reason = { .fmt = format, .va = &arguments };

	va_start(arguments, format);
	if (__ratelimit(&ratelimit))
		pr_info("refused: %pV\n", &reason);
	va_end(arguments);
	return error;
}
