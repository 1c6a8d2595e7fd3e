#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On a machine with the module loaded: how much recording slows a workload down, in the modes
# that match $1.
set -euo pipefail
# shellcheck source=tools/bench/modes.sh
source "${0%/*}/modes.sh"

loads=${BENCH_LOADS:-1000000000}
runs=${BENCH_RUNS:-5}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

ours=pebs theirs=cpu
[[ ! -e $devices/pebs_core ]] || ours=pebs_core
[[ ! -e $devices/cpu_core ]] || theirs=cpu_core
cpu=$(grep -o '^[0-9]*' "$devices/$ours/supported_cpus")

# median [PREFIX...]: of the workload's nanoseconds, when run behind PREFIX.
median() {
	local run

	for ((run = 0; run < runs; run++)); do
		"$@" taskset -c "$cpu" bench-accesses "$loads" || return
	done | sort -n | awk -v middle=$(((runs + 1) / 2)) 'NR == middle { print $1 }'
}

# slowdown PMU KIND OPTION...
slowdown() {
	local ns

	ns=$(median perf record -q -N -B -d -e "$(events "$1" "$2")" "${@:3}" -o "$work/perf.data")
	awk "BEGIN { printf \" %9.2f%%\", 100 * ($ns / $alone - 1) }"
}

compare() {
	if [[ -e $devices/$theirs/events/mem-loads ]]; then
		slowdown "$theirs" "$@"
	else
		printf ' %10s' none
	fi
	slowdown "$ours" "$@"
}

echo "$(<"$devices/$ours/caps/pmu_name"), Linux $(uname -r): slow-down, the median of $runs runs"
alone=$(median)
printf '%-23s %10s %10s\n' "perf record -d" built-in pebs
each_mode "${1:-*}" compare
