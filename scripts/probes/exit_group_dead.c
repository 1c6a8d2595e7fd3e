// SPDX-License-Identifier: GPL-2.0
/* Since 6.16: the sched_process_exit tracepoint has a second argument. */
#include <trace/events/sched.h>

static_assert(__same_type(trace_sched_process_exit, void (struct task_struct *, bool)));
