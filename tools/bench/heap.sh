#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What "pebs record --heap" adds to a malloc() and a free(). Runs on any x86-64 host, without perf.
set -euo pipefail

top=$(realpath "${0%/*}/../..")
PATH=$top/build/bin:$PATH
runs=15
make -s -C "$top/tools/pebs"
make -s -C "$top/tools/pebs/tests" ../../../build/bin/bench-heap-probe
make -s -C "$top/tools/bench" ../../build/bin/bench-allocations
log=$(mktemp)
trap 'rm -f "$log" "$log".*' EXIT

# logged FLOOR COMMAND...
logged() {
	: >"$log"
	bench-heap-probe run "$log" "$@" 2>"$log.said"
	grep -q ', 0 calls lost' "$log.said"
}

# row DEPTH LIVE: the three take turns, and each shows its best run.
row() {
	local i

	for ((i = 0; i < runs; i++)); do
		echo "$(bench-allocations "$@") $(logged 1024 bench-allocations "$@")" \
			"$(logged 0 bench-allocations "$@") $(stat -c %s "$log")"
	done | awk -v depth="$1" -v live="$2" '
		NF != 4 { exit 1 }
		{ for (i = 1; i <= NF; i++) if (NR == 1 || $i < best[i]) best[i] = $i }
		END {
			printf "%6d %8d %8.0f %+8.0f %+12.0f %8.1f\n", depth, live, best[1],
				best[3] - best[1], best[2] - best[1], best[4] / 3e6
		}'
}

echo "Nanoseconds, and bytes of the log, for each malloc() and free():"
echo " Depth     Live    Plain   --heap  Below floor    Bytes"
row 2 100
row 20 100
row 20 100000
