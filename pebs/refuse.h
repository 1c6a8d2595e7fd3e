/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_REFUSE_H
#define PEBS_REFUSE_H

#include <linux/compiler.h>

__printf(2, 3) int pebs_refuse(int error, const char *format, ...);

#endif
