#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs each perf line of Documentation/sampling.rst, and judges it by what ledger.c is known to do.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

page=$(realpath "${0%/*}/../../../Documentation/sampling.rst")

# Prints each command of the page after the name of its section's case.
examples() {
	awk '/^-+$/ { name = tolower(title); gsub(/[^a-z]+/, "_", name) } { title = $0 }
	     sub(/^   \$ /, "") { print name, $0 }' "$page" | sed "s|pebs/|$pmu/|g"
}

# Leaves the output of the Nth command of the calling case's section in the file N.
run_section() {
	local command number=0

	while read -r command; do
		number=$((number + 1))
		HOME=$PWD bash -c "$* $command" </dev/null >$number 2>errors ||
			fail "'$command' failed: $(<errors)"
	done < <(examples | sed -n "s/^${FUNCNAME[1]#test_} //p")
	check_range "the number of commands" $number 1
}

# share FILE REGEX: the sum of the percentages that start the matching lines.
share() {
	awk -v row="$2" '$0 ~ row { sum += $1 } END { print int(sum) }' "$1"
}

# most_lines FILE REGEX: nine lines in ten match.
most_lines() {
	local lines

	lines=$(wc -l <"$1")
	check_range "the number of lines" "$lines" 50
	(($(grep -cE -- "$2" "$1") >= lines * 9 / 10)) || fail "few lines match '$2': $(head "$1")"
}

check_callers() {
	local report audit

	report=$(share 2 '% total;report;main') audit=$(share 2 '% total;audit;main')
	check_range "the share of total()" $((report + audit)) 30
	check_range "report()'s part of it" $((100 * report / (report + audit))) 68 82
}

test_every_example_has_a_case() {
	local name

	for name in $(examples | cut -d ' ' -f 1); do
		declare -F "test_$name" || fail "no case runs the section $name"
	done
}

test_call_graphs_from_branch_records() {
	run_section
	check_callers
}

test_frame_pointers() {
	run_section
	check_callers
}

test_dwarf() {
	run_section
	check_callers
}

test_branches() {
	run_section
	check_range "the share of total()'s loop" "$(share 2 'total +\\[\\.\\] total')" 85 100
	most_lines 4 'report\+0x[0-9a-f]+/total\+0x0/P/-/-/[0-9]+/CALL'
	most_lines 4 'main\+0x[0-9a-f]+/audit\+0x0/P/-/-/[0-9]+/CALL'
	check_match "$(cat 6)" 'total [^ ]+ \([^)]*cycles:[1-9]'
	check_match "$(cat 6)" 'report [^ ]+ \('
}

# The IP register is the sample's IP, and both sets have the same SP.
test_registers() {
	run_section
	most_lines 2 '^ *([0-9a-f]+) total +ABI:2 .*SP:(0x7[0-9a-f]+) +IP:0x\1 +ABI:2 +SP:\2'
}

# A balance is at offset 8 of 16 bytes, and both its addresses have the same place in the page.
test_pages_latencies_and_cgroups() {
	run_section
	most_lines 2 '^ *[0-9a-f]+(..8) .* [1-9][0-9]* +[0-9]+ +[0-9a-f]+ total +[0-9a-f]+\1 4K 4K'
	check_range "the share of our cgroup" \
		"$(share 4 "% +$(sed -n 's/^0:://p' /proc/self/cgroup) *\$")" 99 100
}

# Its loop has one load and four or five instructions.
test_group_counts() {
	need_lab 'silicon tags only some loads'
	run_section
	grep loads 2 >leader
	grep 0xc0 2 >instructions
	most_lines leader '^ *4001 '
	most_lines instructions '^ *(1[5-9]|20)[0-9]{3} '
}

test_data_types() {
	[[ $(perf annotate -h 2>&1) == *--data-type* ]] || skip 'this perf has no --data-type'
	run_section
	check_match "$(cat 2)" 'struct account'
	check_range "the samples of number" "$(share 2 'number;')" 0 0
	check_range "the samples of balance" "$(share 2 'balance;')" 99
}

# Whether total() heads one of the screens so far. The first may have a single sample.
total_is_on_top() {
	[[ $(grep -A 2 '^-----' 1) =~ %\ +ledger\ +\[\.\]\ total ]]
}

# perf top runs until it reads the key q.
test_live_view() {
	local workload

	timeout 60 ledger 100000000 &
	workload=$!
	export -f total_is_on_top
	run_section '{ until total_is_on_top || ((SECONDS > 50)); do sleep 1; done; echo q; } |'
	kill $workload
	total_is_on_top || fail "total() never came first: $(tail -n 20 1)"
}

# Prints "yes" if a recording with the modifier $1 and the option $2 is batched, or "no".
is_batched() {
	local modifiers=$1 options=(-c 4001) interrupts samples

	case $2 in
	:*) modifiers+=${2#:} ;;
	-F*) read -ra options <<<"$2" ;;
	*) read -ra options <<<"-c 4001 $2" ;;
	esac
	interrupts=$(pmu_stat interrupts) samples=$(pmu_stat delivered)
	perf record -qNB --no-bpf-event --synth=no "${options[@]}" \
		-e "{$pmu/loads,ldlat=3/pp,$pmu/event=0xc4,period=0x7fffffff/}${modifiers:+:$modifiers}" \
		ledger >&2
	interrupts=$(($(pmu_stat interrupts) - interrupts)) samples=$(($(pmu_stat delivered) - samples))
	check_range "the samples with $2" $samples 20
	if ((interrupts <= samples / 4)); then
		echo yes
	elif ((interrupts >= samples * 9 / 10)); then
		echo no
	else
		echo "$interrupts interrupts for $samples samples"
	fi
}

# shellcheck disable=SC2016 # the quotes are reST's
test_batching_is_as_the_table_says() {
	local option user otherwise rows=0

	while IFS='|' read -r option user otherwise; do
		check_equal "batching with :u and $option" "$(is_batched u "$option")" "$user"
		check_equal "batching with $option" "$(is_batched '' "$option")" "$otherwise"
		rows=$((rows + 1))
	done < <(sed -nE 's/^``(.*)`` +(yes|no) +(yes|no)\b.*/\1|\2|\3/p' "$page")
	check_range "the number of rows" $rows 15
}

tag @needs-perf-6.8 data_types
tag @slow batching_is_as_the_table_says
ktap_main "$@"
