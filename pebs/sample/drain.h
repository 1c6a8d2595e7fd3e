/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_SAMPLE_DRAIN_H
#define PEBS_SAMPLE_DRAIN_H

#include "../state.h"

void pebs_drain(struct pebs_cpu *cpu, struct pt_regs *regs);

#endif
