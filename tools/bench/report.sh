#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Times "pebs report" against "perf mem report" on a million samples, with the perf of each
# series, and compares its memory on one million and on ten. A guest makes the recordings, which
# are kept in build/bench-report; they are read on the host.
set -euo pipefail
# shellcheck source=scripts/lab/common.sh
source "$(dirname "$0")/../../scripts/lab/common.sh"

data=$top/build/bench-report
PATH=$top/build/bin:$PATH

# record MILLIONS. The oldest perf records, since it cannot read the files of the others.
# shellcheck disable=SC2016 # for the guest's shell
record() {
	[[ -e $data/$1.data ]] || scripts/lab-run -k 6.1 -t 3600 -o "$data" bash -c '
		insmod "$PEBS_KO"
		echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
		pebs record --op load --all-user -c 2 -m 32M -N --max-size $(($1 * 62))M -o /out/new \
			-- sh -c "while slow_tier index 32 >/dev/null; do :; done"
		mv /out/new "/out/$1.data"' record "$1"
}

# milliseconds COMMAND...: the processor time of the best of three runs, children included.
milliseconds() {
	local TIMEFORMAT='%3U %3S'

	for _ in 1 2 3; do
		{ time "$@" &>/dev/null; } 2>&1
	done | awk '{ print int(1000 * ($1 + $2)) }' | sort -n | head -n 1
}

# peak_kib COMMAND...: the most anonymous memory seen in it, and in its child. perf also maps the
# recording, but those pages are the page cache's.
peak_kib() {
	local child=

	"$@" &>/dev/null &
	while [[ -e /proc/$! ]]; do
		child=${child:-$(pgrep -P $! || :)}
		cat /proc/{$!,"${child:-0}"}/status 2>/dev/null || :
		sleep 0.02
	done | awk '$1 == "Name:" { name = $2 } $1 == "RssAnon:" && $2 > peak[name] { peak[name] = $2 }
		    END { print peak["pebs"], peak["perf"] }'
}

samples() {
	pebs report -i "$1" --json 2>/dev/null | jq .samples
}

measure() {
	local series key peer ours file

	echo "Processor time in ms, on $(samples 1.data) samples"
	printf '%-6s %-24s %8s %16s %6s\n' perf command ours 'perf mem report' ratio
	for series in 6.1 6.12 7.3; do
		PATH=/lab/kernels/$series/bin:$PATH
		peer=$(milliseconds perf mem report --stdio -i 1.data)
		for key in '' function; do
			ours=$(milliseconds pebs report -i 1.data ${key:+--by "$key"})
			printf '%-6s %-24s %8d %16d %5dx\n' $series "report${key:+ --by $key}" \
				"$ours" "$peer" $((peer / ours))
		done
	done

	printf '\nPeak anonymous memory in KiB, of report --by function\n%10s %8s %8s\n' samples pebs perf
	for file in 1.data 10.data; do
		read -r ours peer < <(peak_kib pebs report -i $file --by function)
		printf '%10d %8d %8d\n' "$(samples $file)" "$ours" "$peer"
	done
}

if [[ ${1:-} == --inside ]]; then
	cd "$data"
	measure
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
