#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# pebs record --heap with the module's own samples, whose times must agree with the log's.
# shellcheck source=tools/selftests/lib/few_symbols.sh
source "${0%/*}/../lib/few_symbols.sh"
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

# check_owners PROGRAM: every sample in read_NAME() lies in a block from make_NAME().
check_owners() {
	pebs record --heap --all-user --op load --ldlat 3 -c 101 -m 8M -- "$1" &>said
	check_equal batching "$(pmu_stat batching)" 1
	check_match "$(<said)" ', 0 lost.*pebs: 4[0-9]{2} allocations logged in 1 process .*, 0 calls lost$'
	mkdir elsewhere
	cp perf.data elsewhere/copy
	pebs report elsewhere/copy --json --by function,object |
		jq -r '.groups[] | select(.keys.function | startswith("read_")) |
		       select(.keys.object | startswith("stack") | not) | "\(.samples) \(.name)"' |
		sort -k2 >rows
	# Each of the two reads 200 blocks of 512 words, and one load in 101 is sampled.
	check_match "$(<rows)" "^(9[5-9].|10[0-7].) read_even \(${1//+/.}\) \| heap from make_even \([^)]*\).\
(9[5-9].|10[0-7].) read_odd \(${1//+/.}\) \| heap from make_odd \([^)]*\)$"
}

test_one_address_has_two_owners_in_c() {
	check_owners reused_block
}

test_one_address_has_two_owners_in_cpp() {
	check_owners reused_block++
}

test_folded_stacks_from_branch_records() {
	pebs record --heap --all-user --op load --ldlat 3 -c 1009 --call-graph lbr -- reused_block
	check_match "$(pebs report --folded --by object)" \
		$'(^|\n)reused_block;([^\n]*;)?main;read_odd;heap from make_odd \\([^)]*\\) [1-9]'
}

test_a_new_recording_has_no_old_log() {
	pebs record --heap --all-user --op load --ldlat 3 -c 1009 -- reused_block
	pebs record --all-user --op load --ldlat 3 -c 1009 -k monotonic -- reused_block
	check_equal "the heap sites" "$(pebs report --json --by object | grep -c 'heap from')" 0
	check_match "$(pebs report perf.data.old --by object)" 'heap from make_odd'
}

test_a_full_disk_ends_the_log_and_not_the_recording() {
	need_lab 'a file system to fill'
	mkdir small
	busybox mount -t tmpfs -o size=17m small small
	trap 'busybox umount small' EXIT
	pebs record --heap --all-user --op store -c 100003 -o small/data -- pebs-heap-cases full_disk &>said
	check_match "$(<said)" ' 0 lost.*, [1-9][0-9]+ calls lost.*ends early: No space left'
	check_match "$(pebs report small/data --op store --by object 2>&1)" 'the heap log lost [0-9]+ calls'
	check_equal "the files" "$(ls small)" data
}

test_a_set_user_id_program_is_refused() {
	install -m 4755 -o 1 /usr/bin/true other
	check_fails pebs record --heap ./other
	check_match "$output" 'other, which is set-user-ID'
}

ktap_main "$@"
