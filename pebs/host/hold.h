/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HOST_HOLD_H
#define PEBS_HOST_HOLD_H

#include <linux/types.h>

int pebs_hold_init(void);
void pebs_hold_exit(void);
int pebs_hold_get(void);
void pebs_hold_get_again(void);
void pebs_hold_put(void);
void pebs_hold_cpu_online(unsigned int cpu);
bool pebs_is_held(void);
ssize_t pebs_hold_show_holder(char *page);

#endif
