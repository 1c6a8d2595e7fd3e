#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a guest with --icount: the cost of a sample under perf record, for the modes that match $1.
# The built-in driver and the floor are measured too where the kernel is 7.3.
# shellcheck disable=SC2317 # each_mode calls the functions
set -euo pipefail
# shellcheck source=tools/bench/modes.sh
source "${0%/*}/modes.sh"

loads=${BENCH_LOADS:-20000000}
status=0

# record PMU KIND OPTION...: sets insns, pmis, accesses and records. The ring holds the whole run,
# which leaves out the copying to the file: that is the same whichever driver made the samples.
record() {
	perf record -q -N -B --no-bpf-event -m 16M -d -e "$(events "$1" "$2")" "${@:3}" -o /tmp/bench.data \
		taskset 1 bench-accesses "$loads" >/tmp/bench.out
	read -r _ insns pmis accesses records </tmp/bench.out
	[[ -z ${BENCH_PROFILE:-} ]] || modelctl profile | awk -v n="$records" \
		'NR <= 45 && n { printf "%10.1f %s\n", $1 / n, $2 }' >&2
}

count_samples() {
	perf report -i /tmp/bench.data --stats | awk '$1 == "SAMPLE" && !n { n = $3 } END { print n }'
}

# Prints instructions, interrupts in 1000 and register accesses, all by the sample.
figures() {
	awk -v n="$records" "BEGIN { printf \" %7.0f %6.1f %5.2f\", ($insns - $idle_insns) / n,
		1000 * $pmis / n, $accesses / n }"
}

ours_alone() {
	record pebs "$@"
	figures
}

compare() {
	local their_cost their_samples our_samples tolerance=2

	record cpu "$@"
	figures
	their_cost=$((100 * (insns - idle_insns) / records)) their_samples=$(count_samples)
	record pebs "$@"
	figures
	awk "BEGIN { printf \" %6.2f\", $their_cost / 100 * $records / ($insns - $idle_insns) }"
	our_samples=$(count_samples)

	loads=100000 record floor "$@"
	printf ' %6d %6d/%d' "$(</sys/module/floor/parameters/instructions)" "$their_samples" "$our_samples"
	[[ " $* " == *" -c "* ]] || tolerance=$((their_samples / 20))
	if ((our_samples > their_samples + tolerance || our_samples < their_samples - tolerance)); then
		echo -n "  the samples differ"
		status=1
	fi
}

# Neither driver may throttle.
echo 1000000 >/proc/sys/kernel/perf_event_max_sample_rate
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
# A stack dump costs more or less by where the stack ends.
echo 0 >/proc/sys/kernel/randomize_va_space
insmod "$PEBS_KO"
[[ $LAB_KERNEL != 7.3 ]] || insmod "$LAB_TOP/build/floor/bench/floor/floor.ko"
# Until the kernel's own start-up work is over.
sleep 10
# The kernel's background work only ever adds.
idle_insns=$(for _ in 1 2 3; do taskset 1 bench-accesses "$loads"; done | cut -d ' ' -f 2 | sort -n |
	sed -n 1p)

if [[ $LAB_KERNEL == 7.3 ]]; then
	each_mode "${1:-*}" compare
else
	each_mode "${1:-*}" ours_alone
fi
exit $status
