/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HOST_TAKEOVER_H
#define PEBS_HOST_TAKEOVER_H

#include "../state.h"

int pebs_cpus_alloc(void);
void pebs_cpus_free(void);
int pebs_cpu_acquire(unsigned int number);
void pebs_cpu_release(unsigned int number);
void pebs_cpu_attach(void *unused);
void pebs_cpu_detach(void *unused);
void pebs_cpus_shut_down(void);

#endif
