#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a guest of 7.3 with --icount and one CPU: the cost of everything but a sample.
set -euo pipefail

echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
sleep 10
bench-operations 'idle*' | sed 's/^idle/unloaded/; s/    / /'
insmod "$PEBS_KO"
bench-operations 'idle*' '[!it]*' take
