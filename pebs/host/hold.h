/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HOST_HOLD_H
#define PEBS_HOST_HOLD_H

#include <linux/types.h>

int pebs_owner_init(void);
void pebs_owner_exit(void);
int pebs_owner_get(void);
void pebs_owner_get_again(void);
void pebs_owner_put(void);
void pebs_owner_cpu_online(unsigned int cpu);
bool pebs_owner_holds(void);
ssize_t pebs_owner_show_holder(char *page);

#endif
