#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Times "pebs report" against "perf report" with the same keys on a million samples, with the perf
# of each series, and compares its memory on one million and on ten. A guest makes the recordings,
# which are kept in build/bench-report; they are read on the host.
set -euo pipefail
# shellcheck source=scripts/lab/common.sh
source "$(dirname "$0")/../../scripts/lab/common.sh"

data=$top/build/bench-report
PATH=$top/build/bin:$PATH

# Our keys, and perf's for the same.
comparisons=(
	'-		--mem-mode --sort mem'
	'function	--sort dso,symbol'
	'source		--sort srcline'
	'thread		--sort pid'
	'cpu		--sort cpu'
	'object		--mem-mode --sort symbol_daddr'
	'mapping	--mem-mode --sort dso_daddr'
	'line		--mem-mode --sort dcacheline'
	'object,function --mem-mode --sort symbol_daddr,symbol'
)
limit=5	# seconds of processor time, for each process

# record MILLIONS. The oldest perf records, since it cannot read the files of the others. It keeps
# copies of the programs in its home directory.
# shellcheck disable=SC2016 # for the guest's shell
record() {
	[[ -e $data/$1.data ]] || scripts/lab-run -k 6.1 -t 3600 -o "$data" bash -c '
		insmod "$PEBS_KO"
		echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
		python="d = {str(i): [i] for i in range(30000)}; print(sum(d[k][0] for k in sorted(d)))"
		HOME=/out pebs record --op load --ldlat 3 --all-user -c 11 -m 32M -o /out/new \
			--max-size $(($1 * 62))M -- bash -c "
				while python3 -S -c \"$python\"; do :; done &
				while slow_tier index 32 && false_sharing; do :; done" >/dev/null
		mv /out/new "/out/$1.data"' record "$1"
}

# milliseconds COMMAND...: the processor time of the best of three runs, children included. One
# run must do if it takes a second. Prints nothing if the command fails or takes too long.
milliseconds() {
	local TIMEFORMAT='%3U %3S' best='' times time

	for _ in 1 2 3; do
		times=$({ time prlimit --cpu=$limit --core=0 timeout $((12 * limit)) "$@" &>/dev/null; } 2>&1) ||
			return 0
		time=$(awk '{ print int(1000 * ($1 + $2)) }' <<<"$times")
		best=$((time < ${best:-time + 1} ? time : best))
		((best < 1000)) || break
	done
	echo "$best"
}

# peak_kib COMMAND...
peak_kib() {
	busybox time -f %M -o peak "$@" &>/dev/null
	cat peak
}

samples() {
	pebs report "$1" --json 2>/dev/null | jq .samples
}

measure_time() {
	local comparison keys options series ours peer by

	echo "Processor time in ms, on $(samples 1.data) samples; - is a failure or a time-out"
	printf '%-16s %6s' --by pebs
	printf ' %9s  ratio' 'perf 6.1' 'perf 6.12' 'perf 7.3'
	for comparison in "${comparisons[@]}"; do
		read -r keys options <<<"$comparison"
		by=${keys#-}
		ours=$(milliseconds pebs report 1.data ${by:+--by "$by"})
		printf '\n%-16s %6d' "$keys" "$ours"
		for series in 6.1 6.12 7.3; do
			# shellcheck disable=SC2086 # they are several words
			peer=$(milliseconds "/lab/kernels/$series/bin/perf" report -i 1.data --stdio \
				--percent-limit 1 $options)
			awk -v peer="$peer" -v ours="$ours" \
				'BEGIN { printf " %9s %6s", peer ? peer : "-", peer ? sprintf("%.1f", peer / ours) : "-" }'
		done
	done
	echo
}

measure_memory() {
	local command

	printf '\nPeak resident memory in KiB\n%-32s %10d %10d\n' samples \
		"$(samples 1.data)" "$(samples 10.data)"
	for command in report 'report --by function' 'report --by object,function' sharing; do
		# shellcheck disable=SC2086 # it is several words
		printf '%-32s %10d %10d\n' "$command" "$(peak_kib pebs $command 1.data)" \
			"$(peak_kib pebs $command 10.data)"
	done
}

if [[ ${1:-} == --inside ]]; then
	cd "$data"
	export HOME=$data DEBUGINFOD_URLS=
	measure_time
	measure_memory
	exit
fi
(($# == 0)) || die "usage: report.sh"
cd "$top"
scripts/lab-build qemu tools kernel-{6.1,6.12,7.3}
scripts/lab-make 6.1
scripts/lab-exec make -s -C tools/pebs
scripts/lab-exec make -s -C tools/workloads
mkdir -p "$data"
record 1
record 10
scripts/lab-exec tools/bench/report.sh --inside
