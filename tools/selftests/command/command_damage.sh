#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Damaged recordings must give a result or a message, and never upset the sanitizers.
# shellcheck source=tools/selftests/command/offline.sh
source "${0%/*}/offline.sh"
use_sanitizers

rounds=${DAMAGE_ROUNDS:-100}

# damage SEED: overwrites a few bytes of "whole", mostly near its ends, where the header lies.
damage() {
	# shellcheck disable=SC2016 # for Perl
	perl -0777 -pe 'BEGIN { srand shift }
		for my $n (0 .. rand 6) {
			my $at = (rand length, rand 1000, length() - 1 - rand 3000)[rand 3];
			substr($_, $at % length, 1) = chr((0, 255, 1, rand 256)[rand 4]);
		}' "$1" whole >perf.data
}

# survives COMMAND...
survives() {
	local seed status read=0

	for ((seed = 1; seed <= rounds; seed++)); do
		damage "$seed"
		status=0
		timeout 20 "$@" >out 2>errors || status=$?
		((status == 0)) && read=$((read + 1)) && continue
		if ((status != 1)) || ! grep -q '^pebs: ' errors; then
			fail "seed $seed gives status $status: $(<errors)"
		fi
	done
	check_range "the files that were read to the end" "$read" 1 $((rounds - 1))
}

test_a_file() {
	perf record -q -N -d -g -e page-faults:u -e minor-faults:u -c 9 -o whole -- /bin/true
	survives pebs report --event faults --by thread,field,function,core,line --json
}

test_a_pipe_with_threads() {
	make_up whole callee=0x1010 pmu:pebs event:loads event:stores node:0-3 nodes exec:main \
		protection=0 address=0x10000 length=0x9000 map://anon protection=3 address=0x11000 \
		map://anon child=101 child_pid=100 fork tid=101 $from_other_core latency=99 \
		step=900000000 count=6 sample round exit tid=100 child=102 fork child_pid=102 fork \
		event=1 $store sample lost round exit
	survives pebs report --by thread,field,node
	survives pebs calls
	survives pebs sharing
	survives pebs diff --by field whole perf.data
}

ktap_main "$@"
