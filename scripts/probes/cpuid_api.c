// SPDX-License-Identifier: GPL-2.0
/* Since 6.15: the CPUID helpers have a header of their own. */
#include <asm/cpuid/api.h>
