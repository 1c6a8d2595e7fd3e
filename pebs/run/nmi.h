/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_RUN_NMI_H
#define PEBS_RUN_NMI_H

#include "../state.h"

int pebs_nmi_init(void);
void pebs_nmi_exit(void);

/* The registers are about to be given back, and an interrupt of ours may still be on its way. */
static inline void pebs_nmi_expect_late(struct pebs_cpu *cpu)
{
	cpu->nmi.late_pmi = true;
}

#endif
