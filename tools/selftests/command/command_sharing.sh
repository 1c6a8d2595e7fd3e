#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# pebs sharing, on made-up recordings of threads whose ways with a cache line are known.
# shellcheck source=tools/selftests/command/offline.sh
source "${0%/*}/offline.sh"
use_sanitizers

# reads TID OFFSET [SAMPLES], writes TID OFFSET [SAMPLES]: in the line at 0x1040.
reads() {
	echo "tid=$1 address=$((0x1040 + $2)) count=${3:-100} event=0 $from_other_core sample"
}

writes() {
	echo "tid=$1 address=$((0x1040 + $2)) count=${3:-100} event=1 $store sample"
}

counts() {
	reads "$@"
	writes "$@"
}

recording() {
	make_up perf.data event:loads event:stores address=0x1000 length=0x1000 map:/data \
		period=10 latency=200 step=1 "$@"
}

# verdict_is VERDICT ADVICE-REGEX WORD...
verdict_is() {
	recording "${@:3}"
	check_json '.lines[].verdict' "$1" pebs sharing
	check_match "$(pebs sharing)" "$2"
}

test_each_thread_has_its_own_counter() {
	verdict_is false 'False sharing by 2 threads.*Move /data\+0x40 and /data\+0x48 to different' \
		"$(counts 1 0)" "$(counts 2 8 50)" event=0 $from_ram address=0x5000 count=50 sample
	check_json '.lines[0] | .name, .hitm_samples, .cycles_lost, .cycles_share * 1' \
		'0x1040 (pid 100); 150; 300000; 0.75' pebs sharing
	check_json '.lines[0].data[] | .offset, .field, (.users[] | .tid, .reads, .writes)' \
		'0; /data+0x40; 1; 1000; 1000; 8; /data+0x48; 2; 500; 500' pebs sharing
}

test_a_constant_beside_a_counter() {
	verdict_is false 'Move /data\+0x50 and /data\+0x78' "$(writes 1 56)" "$(reads 2 16)"
}

# The main thread sets both counters, and each thread looks once at the other's.
test_stray_accesses_do_not_turn_the_verdict() {
	verdict_is false Move "$(writes 100 0 1)" "$(writes 100 8 1)" "$(counts 1 0)" \
		"$(counts 2 8)" "$(reads 1 8 1)" "$(reads 2 0 1)"
}

test_one_counter_for_all() {
	verdict_is true 'True sharing.*Padding will not help /data\+0x48' "$(counts 1 8)" "$(counts 2 8)"
}

test_a_writer_and_a_reader() {
	verdict_is true Padding "$(writes 1 8)" "$(reads 2 8)"
}

# Two offsets are written, but both by everyone, even if a thread has too few samples to show it.
test_a_lock_and_what_it_guards() {
	local words='' tid

	verdict_is true Padding "$(counts 1 0)" "$(writes 1 8)" "$(counts 2 0)" "$(writes 2 8)"
	for tid in {1..30}; do
		words+=" $(reads "$tid" 0 1) $(writes "$tid" $((tid % 2 * 8)) 1)"
	done
	verdict_is true 'by 30 threads' "$words"
}

test_an_atomic_update_is_a_write() {
	verdict_is false Move $locked_from_other_core count=9 address=0x1040 tid=1 sample \
		address=0x1044 tid=2 sample
}

test_a_shared_counter_beside_a_private_one() {
	verdict_is both 'Move /data\+0x40 and /data\+0x60.*Padding will not help /data\+0x40' \
		"$(counts 1 0)" "$(counts 2 0)" "$(writes 3 32)"
}

test_no_verdict_without_evidence() {
	verdict_is unknown 'No other thread was seen to write' "$(reads 1 0)" "$(reads 2 8)"
	verdict_is unknown 'Too few writes' "$(reads 1 0)" "$(writes 2 8 2)"
	verdict_is '' 'No two threads.*Not listed.*1 lines' "$(counts 1 0 2)" "$(counts 2 8 2)"
	verdict_is '' 'No two threads' "$(counts 1 0)" "$(counts 1 8)"
}

test_processes_share_only_shared_memory() {
	local second='pid=200 tid=200 address=0x9000 length=0x1000'

	verdict_is '' 'No two threads' "$(counts 100 0)" pid=200 "$(counts 200 8)"
	verdict_is false 'line at 0x3040 in /pool' shared=1 inode=7 offset=0x3000 map:/pool \
		"$(counts 100 0)" "$second" map:/pool "$(counts 200 $((0x8008)))"
	verdict_is '' 'No two threads' shared=1 inode=7 map:/pool \
		"$(counts 100 0)" "$second" inode=8 map:/pool "$(counts 200 $((0x8008)))"
}

# The stores come first, between those to more lines than are remembered.
test_a_busy_line_outlasts_the_quiet_ones() {
	local words='' i

	for i in {1..20}; do
		words+=" $(writes 1 0 1) address=$((i << 24)) stride=64 count=4000 sample stride=0"
	done
	verdict_is false Move "$words" "$(reads 2 8)"
	check_json '.lines[0].writes' 200 pebs sharing
}

test_the_costliest_line_comes_first() {
	recording "$(counts 1 0)" "$(counts 2 8)" latency=900 "$(counts 1 64 30)" "$(counts 2 64 30)"
	check_json '.lines[] | .name, .verdict' '0x1080 (pid 100); true; 0x1040 (pid 100); false' \
		pebs sharing
	check_match "$(pebs sharing --top 1)" '\(1 more; see --top\)$'
}

ktap_main "$@"
