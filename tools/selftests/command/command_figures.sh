#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# pebs report and pebs calls on made-up recordings, whose figures can be worked out by hand.
# shellcheck source=tools/selftests/command/offline.sh
source "${0%/*}/offline.sh"
use_sanitizers

rows='.groups[] | "\(.samples) \(.name)"'

# In two seconds, 100 samples stand for 98,000 slow loads, and 100 for 2,000 quick ones.
two_phases() {
	make_up perf.data event:loads exec:program count=100 step=10000000 \
		$from_ram period=980 latency=600 sample $from_l3 period=20 latency=100 sample "$@"
}

test_samples_are_weighted_by_their_periods() {
	two_phases
	check_json '.sources[] | .name, .samples, .share * 1, .estimated_events, .events_per_second * 1' \
		'local L3; 100; 0.02; 2000; 1000; local RAM; 100; 0.98; 98000; 49000' pebs report
	check_json '.mean * 1, .p50, .cycles, .estimated_cycles, .tagged_only' \
		'590; 600; 70000; 59000000; true' pebs report
	check_json '.histogram[] | "\(.from) \(.samples) \(.share * 1)"' \
		'64 100 0.02; 128 0 0; 256 0 0; 512 100 0.98' pebs report
	check_match "$(pebs report)" \
		$'\n +100 +98.0% +99.7% +600.0 +600 +600 +600 +98.0k +49.0k  local RAM\n'
}

test_groups_are_ranked_by_weight() {
	make_up perf.data event:loads $from_ram latency=100 \
		cpu=1 count=10 period=1 sample cpu=2 count=1 period=11 sample
	check_json "$rows" '1 CPU 2; 10 CPU 1' pebs report --by cpu
	check_match "$(pebs report --by cpu --top 1)" $'CPU 2\n.*\\(1 more; see --top\\)'
}

test_an_impossible_period_does_not_swamp_the_rest() {
	two_phases count=1 period=-4 sample
	check_json '.estimated_events, .recording.notes[]' \
		'100001; 1 samples in perf.data have negative periods, taken as 1' pebs report
}

test_the_head() {
	two_phases count=50 lost event:idle
	check_json '.recording | .seconds * 1, .lost, (.events[] | .name, .samples, .counted)' \
		'2; 50; loads; 200; true; idle; 0; false' pebs report
	check_match "$(pebs report)" \
		'loads: 200 samples.*idle: 0 samples.*2.000 s.*50 samples \(20.0%\), so the estimates are low.*tagged'
}

# A load of the second event may have an unknown source too, and still counts.
test_events_without_sources_stay_out() {
	make_up perf.data event:every-load event:timed period=1000 count=7 $from_nowhere sample \
		event=1 period=10 latency=50 count=1 sample count=3 $from_ram latency=250 sample
	check_json '.samples, .mean * 1, (.sources[] | .name, .share * 1)' \
		'4; 200; local RAM; 0.75; unknown; 0.25' pebs report
	check_match "$(pebs report)" 'every-load: 7 samples, left out since they have no sources'
	check_json '.estimated_events, .has_latencies, .tagged_only' '7000; false; false' \
		pebs report --event EVERY
	refused 1 "no loads of an event whose name contains 'other'" pebs report -e other
}

# An event without sources may still fill in the field for the latency.
test_a_latency_is_no_source() {
	make_up perf.data event:every-load event:timed latency=9 $from_nowhere sample \
		event=1 $from_ram latency=250 sample
	check_json '.samples, .mean * 1' '1; 250' pebs report
	check_json '.mean * 1, .tagged_only' '9; false' pebs report --event every
}

# Only one type of core times its stores.
test_core_types_and_nodes() {
	make_up perf.data pmu=8 pmu:pebs_core event:big pmu=9 pmu:pebs_atom event:small \
		node:0-1,4 node:2-3 nodes $store count=3 cpu=4 sample \
		event=1 $store_to_l2 latency=40 count=2 cpu=3 sample count=1 cpu=7 sample
	check_json "$rows" '3 E-core; 3 P-core' pebs report -o store --by core
	check_json '.mean * 1, .p50' '40; 40' pebs report -o store
	check_json "$rows" '2 node 1; 1 [unknown]; 3 node 0' pebs report -o store --by node
	check_json '.by, (.groups[0] | .name, .keys.cpu)' 'event,cpu,core; small | CPU 3 | E-core; CPU 3' \
		pebs report -o store --by Event,cpu --by core,event
}

test_page_sizes() {
	make_up perf.data event:loads $from_ram address=0x3fe000 stride=0x1000 count=3 sample
	check_json "$rows" '1 0x3fe000 (pid 100); 1 0x3ff000 (pid 100); 1 0x400000 (pid 100)' \
		pebs report --by page
	check_json "$rows" '2 0x200000 (pid 100); 1 0x400000 (pid 100)' \
		pebs report --by page --page-size 2MiB
	check_json "$rows" '3 0x0 (pid 100)' pebs report --by page --page-size 1g
}

# One CPU's ring has the new mapping. The other's has a batch from before it, two rounds late.
test_late_samples_see_the_mappings_of_their_time() {
	make_up perf.data event:loads $from_ram address=0x1000 length=0x1000 map:/old \
		time=2000000000 map:/new count=2 sample round time=2004000000 sample round \
		time=2008000000 sample round time=1999000000 count=1 sample round
	check_json "$rows" '6 /new; 1 /old' pebs report --by mapping
}

test_fork_exec_and_a_reused_pid() {
	make_up perf.data event:loads $from_ram step=1 address=0x1000 length=0x1000 exec:parent \
		map:/first child=200 child_pid=200 fork map:/second count=5 sample \
		pid=200 tid=200 count=4 sample exec:child count=3 sample exit count=2 sample \
		pid=100 tid=100 fork pid=200 tid=200 count=1 sample
	check_json "$rows" "$(printf %s '5 child (tid 200) | unknown memory (pid 200); ' \
		'5 parent (tid 100) | /second; 4 parent (tid 200) | /first; 1 parent (tid 200) | /second')" \
		pebs report --by thread,object
}

# The kernel merges the stack with the memory above it, and so tells of both at once.
test_a_stack_is_not_its_neighbour() {
	make_up perf.data event:loads $from_ram exec:main address=0x20000 length=0x10000 map://anon \
		protection=0 address=0x10000 map://anon protection=3 address=0x11000 length=0x1f000 \
		map://anon child=101 child_pid=100 fork tid=101 comm:worker length=0x2f000 map://anon \
		tid=100 address=0x1fff8 count=2 sample address=0x20000 count=1 sample
	check_json "$rows" '2 stack of worker-0x8 (tid 101); 1 anonymous memory at 0x20000+0x0 (pid 100)' \
		pebs report --by field
}

test_code_of_a_jit_compiler() {
	mkdir tmp
	printf '1000 20 Interpreter::run all\r\n\n1020 10 stub\n' >tmp/perf-100.map
	make_up perf.data event:loads $from_ram protection=7 address=0x1000 length=0x1000 map://anon \
		ip=0x101f count=3 sample ip=0x1020 count=2 sample ip=0x1030 count=1 sample
	check_json "$rows" \
		'3 Interpreter::run all (perf-100.map); 2 stub (perf-100.map); 1 [unknown] (perf-100.map)' \
		pebs report --by function --symfs .
}

test_a_pipe_that_stops_between_records() {
	two_phases round count=1 sample
	check_match "$(pebs report 2>&1)" 'perf.data stops abruptly'
	two_phases round
	check_json '.recording.notes | length' 0 pebs report
}

# many_samples STRIDE: two million of them, which take 160 MB.
many_samples() {
	{
		echo event:loads $from_ram latency=300 step=10000 count=1000 stride="$1"
		printf 'sample round %.0s' {1..2000}
	} | pebs-make-recording 2>/dev/null || :
}

test_memory_follows_rows_and_a_cap_is_named() {
	many_samples 0 | check_json .samples 2000000 capped 20000 pebs report - --by line
	many_samples 64 | check_json '.lines | length' 0 capped 40000 pebs sharing -
	many_samples 64 | refused 1 'out of memory: ulimit -v allows only 20000 KiB' \
		capped 20000 pebs report - --by line
}

# Each of 20,000 threads calls a function of its own. To keep them all would take 150 MB.
test_calls_forgets_threads_that_have_exited() {
	mkdir tmp
	awk 'BEGIN { for (i = 0; i <= 20000; i++) printf "%x 10 f%d\n", 4096 + 16 * i, i }' >tmp/perf-100.map
	awk 'BEGIN {
		print "callee=1 event:e protection=7 address=4096 length=0x100000 map://anon ip=4096"
		print "child_pid=100 step=1000000"
		for (i = 1; i <= 20000; i++)
			printf "tid=100 child=%d fork tid=%d callee=%d latency=%d sample exit round\n",
			       100 + i, 100 + i, 4096 + 16 * i, i
	}' | pebs-make-recording >perf.data
	check_json '.roots[] | .function, (.children | length, (first, last | .function, .cycles))' \
		'f0 (perf-100.map); 20000; f20000 (perf-100.map); 20000; f1 (perf-100.map); 1' \
		capped 50000 pebs calls --symfs .
}

test_progress_shows_only_on_a_terminal() {
	two_phases round
	cat >slowly <<-'EOF'
		{ cat perf.data; sleep 1.2; tail -c 8 perf.data; } | pebs report - >/dev/null
	EOF
	# The first round of a pipe starts the clock.
	bash slowly 2>piped &
	check_match "$(script -qec 'bash slowly' /dev/null </dev/null)" \
		$'^(\r\e\\[Kpebs: reading standard input: 0 MiB)+\r\e\\[K$'
	wait $!
	check_equal "what a file gets" "$(<piped)" ''
}

ktap_main "$@"
