/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HOST_TAKEOVER_H
#define PEBS_HOST_TAKEOVER_H

#include "../state.h"

int pebs_cpus_alloc(void);
void pebs_cpus_free(void);
int pebs_cpu_take(unsigned int number);
void pebs_cpu_give_back(unsigned int number);
void pebs_cpu_arm(void *unused);
void pebs_cpu_disarm(void *unused);
void pebs_cpus_shut_down(void);

#endif
