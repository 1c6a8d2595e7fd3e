#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# pebs diff, on made-up recordings. command_names.sh has it compare two builds.
# shellcheck source=tools/selftests/command/offline.sh
source "${0%/*}/offline.sh"
use_sanitizers

# lasting FILE SECONDS WORD...
lasting() {
	make_up "$1" event:loads exec:program "${@:3}" time=$(($2 + 1))000000000 exit
}

# The fix removes the quicker loads, so the mean rises from 257 to 300 cycles.
test_a_fix_that_raises_the_mean() {
	lasting before 2 period=100 $from_ram latency=300 count=7800 sample \
		$from_other_core latency=105 count=2200 sample
	lasting after 2 period=50 $from_ram latency=300 count=15600 sample
	check_json '.events_per_second, .cycles | .before * 1, .after * 1, .noise' \
		'500000; 390000; false; 257100000; 234000000; false' pebs diff before after
	check_json '.rows[] | .name, .events.change * 1, .events.noise' \
		'local L3 HITM; -1; false; local RAM; 0; true' pebs diff before after
	check_match "$(pebs diff before after)" \
		$'390k +390k +\\+0.0%~ .* local RAM\n +500k +390k +-22.0% +129M +117M +-9.0% +all loads\n'
}

test_rates_or_totals() {
	lasting before 1 $from_ram latency=100 cpu=0 count=1000 sample cpu=1 count=4000 sample
	lasting after 4 $from_ram latency=100 cpu=0 count=4000 sample cpu=1 count=4000 sample
	check_json '.rows[] | .name, .cycles_per_second.noise, .cycles.noise' \
		'CPU 1; false; true; CPU 0; true; false' pebs diff --by cpu before after
	check_match "$(pebs diff --by cpu --total --top 1 before after)" \
		$'Loads in total.*1.00k +4.00k \\+300.0% .*CPU 0\n +\\(1 more'
}

# Three standard errors of the difference between 100 and 146 samples are 47.05 samples.
test_the_margin() {
	lasting before 1 $from_ram period=1000 count=100 sample
	lasting after 1 $from_ram period=1000 count=146 sample
	check_json '.events | (.margin | round), .noise' '47053; true' pebs diff before after
	lasting after 1 $from_ram period=1000 count=148 sample
	check_json '.events.noise, .cycles' 'false; null' pebs diff before after
}

# Two samplings of the same 400 rows, each of which draws its 40,000 samples at random.
test_chance_is_seldom_taken_for_a_change() {
	local seed

	for seed in 1 2; do
		lasting "$seed" 1 $from_ram period=1000 "$(awk -v seed=$seed 'BEGIN {
			srand(seed)
			for (i = 0; i < 40000; i++)
				printf "cpu=%d latency=%d sample\n", 400 * rand(), 30 + 900 * rand() ^ 4
		}')"
	done
	pebs diff --json --by cpu 1 2 >out
	check_equal rows "$(jq '.rows | length' out)" 400
	check_range "the rows called changed" "$(jq '[.rows[] | select(.cycles.noise | not)] | length' out)" 0 4
}

test_ids_and_addresses_do_not_matter() {
	local run='length=0x10000 exec:server map:/data latency=99 stride=0x1000 count=2 sample'

	lasting before 1 $from_ram pid=10 tid=10 address=0x10000 "$run"
	lasting after 1 $from_ram pid=20 tid=20 address=0x70000 "$run" sample
	check_json '.rows[] | "\(.keys.page) \(.samples.before) \(.samples.after)"' \
		'/data+0x2000 0 1; /data+0x3000 0 1; /data+0x0 1 1; /data+0x1000 1 1' \
		pebs diff before after --by thread,page
}

test_different_thresholds_are_pointed_out() {
	lasting before 1 $from_ram sample
	make_up after threshold=3 event:quick-loads $from_ram sample
	check_match "$(pebs diff before after 2>&1)" \
		'only after has quick-loads, so the two count different things.*Loads in total'
	check_json '.notes | length' 0 pebs diff before before
}

ktap_main "$@"
