#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Stock perf records, counts and reports through the module. $PERF chooses the program.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

perf() {
	command "${PERF:-perf}" "$@"
}

# Build ids, and records of other programs, take long in a guest and matter to no case.
record() {
	perf record -q -N -B --no-bpf-event "$@"
}

# Every access of counted_accesses is a slow one, and no other access is seen.
watch_workload() {
	steer_model "it makes every load a slow one" sweep 1 range_start 0x40000000 range_end 0x40080000
}

# tally FIELDS: how many samples have each value of the fields, as "COUNT VALUE..." lines.
tally() {
	perf script -F "$1" | awk '{ $1 = $1; seen[$0]++ } END { for (s in seen) print seen[s], s }' | sort -k2
}

test_stat_counts_exactly() {
	watch_workload
	perf stat -x' ' -o counts -e "$pmu/$loads,name=slow/u,$pmu/event=0xd0,umask=0x82,name=all/u" \
		taskset -c 0 counted_accesses 123457 76543
	check_match "$(<counts)" $'\n123457 +slow '
	check_match "$(<counts)" $'\n76543 +all '
}

test_script_shows_each_access() {
	local line word=999

	watch_workload
	record -d -W -c 1000 -e "$pmu/$loads/uP" taskset -c 0 counted_accesses 50000 0
	perf script -F comm,period,addr,data_src,weight,ip,sym >samples
	while read -r line; do
		printf -v address %x $((0x40000000 + 8 * word))
		check_match "$line" "^counted_accesse +1000 +$address .*OP LOAD.* $((100 + word % 997)) +[0-9a-f]+ load_words\$"
		word=$((word + 1000))
	done <samples
	check_equal "the next word" "$word" 50999
}

test_mem_report_splits_loads_and_stores() {
	watch_workload
	record -d -W --sample-cpu -c 101 -e "$pmu/$loads,ldlat=30/uP" -e "$pmu/$stores/uP" \
		taskset -c 0 counted_accesses 101000 50500
	perf mem report --stdio -s sym >report.txt
	check_match "$(<report.txt)" '100\.00% +1000 +\[\.\] load_words'
	check_match "$(<report.txt)" '100\.00% +500 +\[\.\] store_words'
}

# The batch is delivered after the exec, but belongs before it.
test_samples_keep_the_name_from_before_an_exec() {
	watch_workload
	record -a -d -c 101 -e "$pmu/$loads/uP" taskset -c 0 counted_accesses 10100 0 true
	check_equal "the samples" "$(tally comm)" "100 counted_accesse"
}

test_precise_group_reads_behind_the_helper() {
	watch_workload
	record -d -c 1000 -e "{$pmu/$loads,name=loads/uP,$pmu/event=0xd0,umask=0x81,name=all/u}:S" \
		taskset -c 0 counted_accesses 20000 0
	check_equal "the samples" "$(tally event,period)" $'20 1000 all:\n20 1000 loads:'
	record -d -c 1000 -e "{$pmu/event=3,umask=0x82/u,$pmu/$loads,name=loads/uP}" \
		taskset -c 0 counted_accesses 20000 0
	check_equal "the samples behind the helper" "$(tally event,period)" "20 1000 loads:"
}

# The events of the README, at perf's default frequency.
test_c2c_finds_false_sharing() {
	local interrupts line

	[[ $pmu != *_core ]] || skip "the two threads would need a PMU each"
	interrupts=$(pmu_stat interrupts)
	record -d -W --sample-cpu -e "$pmu/$loads,ldlat=30/P" -e "$pmu/$stores/P" false_sharing >out
	interrupts=$(($(pmu_stat interrupts) - interrupts))
	check_match "$(<out)" ' at (0x[0-9a-f]+) and'
	line=${BASH_REMATCH[1]}

	# perf 6.1 dies looking for source lines in /proc/kcore.
	perf c2c report --stdio --no-source >c2c.txt
	check_match "$(<c2c.txt)" $'\n +0 +'"$line "
	check_match "$(<c2c.txt)" 'Total records +: +([0-9]+)'
	note "$interrupts interrupts for ${BASH_REMATCH[1]} samples"
	check_range "the number of interrupts" "$interrupts" 0 $((BASH_REMATCH[1] * 20 / 1000))

	perf mem report --stdio -s symbol_daddr,snoop >mem.txt
	check_match "$(<mem.txt)" 'packed\+0x0 +HitM'
	check_match "$(<mem.txt)" 'packed\+0x8 +HitM'
}

# The line of the manual, and a list of CPUs that names one type only.
test_hybrid_records_on_each_type() {
	local events=(-d -c 101 -e "pebs_core/loads,name=core/uP" -e "pebs_atom/loads,name=atom/uP") cpus

	[[ $pmu == pebs_core ]] || skip "needs a hybrid CPU"
	watch_workload
	for cpus in "" -a "-C 1"; do
		# shellcheck disable=SC2086 # none, one or two words
		record $cpus "${events[@]}" taskset -c 0 counted_accesses 10100 0 \
			taskset -c 1 counted_accesses 20200 0
		tally event >"samples$cpus"
	done
	check_equal "the samples" "$(<samples)" $'200 atom:\n100 core:'
	check_equal "the samples of -a" "$(<samples-a)" $'200 atom:\n100 core:'
	check_equal "the samples of -C 1" "$(<"samples-C 1")" "200 atom:"
}

tag @needs-hybrid hybrid_records_on_each_type
ktap_main "$@"
