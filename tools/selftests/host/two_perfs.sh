#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the user of a plain "perf stat" sees beside our recording.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

count_cycles=(perf stat '-x,' -a -o counts -e)
record=(perf record -B -N --no-bpf-event -c 10007 -e "$pmu/event=0xd0,umask=0x81/upp" -o ours.data --)

check_recorded() {
	check_range samples "$(perf script -i ours.data -F ip | wc -l)" 90
}

test_a_later_count_says_not_counted() {
	"${record[@]}" bash -c 'counted_accesses 1000000 1 && "$@"' - "${count_cycles[@]}" cycles true
	check_match "$(<counts)" '<not counted>,,(cpu[a-z_]*/)?cycles'
	check_recorded
}

test_an_older_count_is_scaled() {
	"${count_cycles[@]}" cycles -- "${record[@]}" counted_accesses 1000000 1
	check_match "$(<counts)" $'\n''[0-9]+,,[^,]*cycles[^,]*,[0-9]+,[0-9]{1,2}\.'
	check_recorded
}

test_an_older_pinned_count_refuses_us() {
	klog_open
	"${count_cycles[@]}" cycles:D -- "${record[@]}" true &>output || :
	check_match "$(<output)" 'busy|in use'
	check_match "$(klog_read)" 'refused: perf \(process [0-9]+\) has a pinned hardware event'
	check_match "$(<counts)" ',100\.00'
}

ktap_main "$@"
