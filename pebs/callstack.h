/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_CALLSTACK_H
#define PEBS_CALLSTACK_H

#include "state.h"

int pebs_callstack_alloc(void);
void pebs_callstack_free(void);
void pebs_callstack_save(const struct pebs_cpu *cpu, struct task_struct *task);
void pebs_callstack_restore(const struct pebs_cpu *cpu, struct task_struct *task);

#endif
