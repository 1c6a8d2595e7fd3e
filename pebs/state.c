// SPDX-License-Identifier: GPL-2.0
/* Every layer above reaches a CPU's state through this variable. */
#include "state.h"

struct pebs_cpu __percpu *pebs_cpus __read_mostly;
