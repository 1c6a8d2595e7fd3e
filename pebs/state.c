// SPDX-License-Identifier: GPL-2.0
#include "state.h"

struct pebs_cpu __percpu *pebs_cpus __read_mostly;
