#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# pebs record and pebs report. The expected figures come from "perf script".
# shellcheck source=tools/selftests/lib/few_symbols.sh
source "${0%/*}/../lib/few_symbols.sh"
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

# json FILTER REPORT-OPTION...
json() {
	pebs report --json "${@:2}" | jq -r "$1"
}

# Reads periods and latencies, and prints the same as the jq filter $figures.
expected_figures() {
	sort -n -k2 | awk '{ value[NR] = $2; sum += $2; events += $1; upto[NR] = events }
		function rank(p, i) { for (i = 1; upto[i] * 100 < events * p; i++); return value[i] }
		END { print NR, sum, rank(50), rank(99), value[NR], events }'
}

figures='"\(.samples) \(.cycles) \(.p50) \(.p99) \(.max) \(.estimated_events)"'

test_false_sharing() {
	local line taken

	steer_model 'latencies that are reported exactly'
	pebs record --all-user -- false_sharing &>said
	check_equal batching "$(pmu_stat batching)" 1
	check_match "$(<said)" 'at (0x[0-9a-f]+) and.*pebs: ([0-9]+) samples taken, 0 lost$'
	line=${BASH_REMATCH[1]} taken=${BASH_REMATCH[2]}

	perf script -F period,event,weight >weights
	check_equal "the samples taken" "$taken" "$(wc -l <weights)"
	pebs report --json --by line >by-line
	check_equal loads "$(jq -r "$figures" by-line)" \
		"$(awk '/loads/ { print $1, $3 }' weights | expected_figures)"
	check_equal "the histogram" "$(jq '[.histogram[].samples] | add' by-line)" \
		"$(grep -c loads weights)"
	check_match "$(jq -r '.groups[0] | .name, (.sources | max_by(.samples).hitm)' by-line)" \
		"^$line \(pid [0-9]+\).true"
	check_equal threads "$(json '[.groups[].name[:4]] | sort | join(" ")' -b thread -n 2)" \
		'rece send'
	check_equal "the top store" "$(json '.groups[0].name' -o store -b function)" \
		'count (false_sharing)'

	check_equal "the verdict" "$(pebs sharing --json | jq -r '.lines[0] | .verdict, .advice')" \
		$'false\nMove packed.sent (false_sharing) and packed.received (false_sharing) to different cache lines.'

	check_match "$(perf mem report --stdio)" 'count .*HitM'
	check_match "$(perf c2c report --stats)" 'Load Local HITM +: +[1-9]'
}

# The name of each sample's source, from the word that the model makes of its address.
panther_cove_names() {
	gawk 'BEGIN {
		split("L0|L1|L1 fill buffer|L2|||L2|L2 HITM|L2|L2|||||uncached", near, "|")
		split("|own agent, shared|own agent, non-shared|other agent, I/O|" \
		      "other agent, shared|other agent, non-shared", caches, "|")
	} {
		word = strtonum("0x" substr($1, length($1) - 3)) / 8
		source = and(word, 15)
		where = and(word, 0x10) ? "remote " : "local "
		if (!and(word, 0x100))
			print near[source] ? near[source] : "unknown"
		else if (source < 2)
			print and(word, 0x10) ? "remote unknown" : "unknown"
		else if (source < 7)
			print where "L3 (" caches[source] ")" (and(word, 0x20) ? " HITM" : "")
		else
			print where (source == 7 ? "MMIO" : "RAM (region " source - 8 ")")
	}'
}

test_every_source_by_name() {
	[[ $(<"$pmu_directory/$pmu/caps/pmu_name") == panthercove ]] || skip 'needs Panther Cove'
	steer_model 'every data source' sweep 1 range_start 0x200000000 range_end 0x300000000
	perf record -q -d -W -e "$pmu/$loads/upp" -c 199 slow_tier index 1
	perf script -F addr >addresses
	panther_cove_names <addresses | sort | uniq -c | sed 's/^ *//' >expected
	check_equal "the number of sources" "$(wc -l <expected)" 46
	json '.sources[] | "\(.samples) \(.name)"' | sort -k2 | diff expected -

	sed 's/^ */0x/; s/...$/000/' addresses | sort | uniq -c | sed 's/^ *//' >expected
	json '.groups[] | "\(.samples) \(.name)"' --by page | cut -d' ' -f1,2 | sort -k2 | diff expected -

	# Latencies here reach 1096, and so past those that are kept exactly.
	read -r _ _ _ p99 _ < <(perf script -F period,weight | expected_figures)
	check_range p99 "$(json .p99)" $((p99 - 2)) "$p99"
	check_match "$(pebs report)" $'  L0\n.* remote RAM \\(region 7\\)\n.*\n +512 - +1023 +[0-9]+ +[0-9.]+%  #{48}\n'
}

# Reads counts and names, and adds them up. A kernel address may have several names.
by_function() {
	awk 'NR == FNR { address[$3] = $1; next }
	     { count[$2 in address ? address[$2] : $2] += $1 }
	     END { for (name in count) print count[name], name }' kallsyms - | sort -k2
}

# same_functions FILE: each sample is in the function that perf finds, in the kernel too.
same_functions() {
	cp /proc/kallsyms .
	perf script -i "$1" -F ip,sym -G | awk '{ print 1, $2 }' | by_function >expected
	check_range "the number of functions" "$(wc -l <expected)" 5
	json '.groups[] | "\(.samples) \(.name)"' -o store -b function "$1" | by_function |
		diff expected -
}

# Whatever else a sample carries, and however perf stores it.
test_every_form_of_recording() {
	local options=(--op store -c 2003 -m 4M) event=$pmu/$stores,period=2003/pp

	[[ -z ${FEW_SYMBOLS:-} ]] || busybox umount /proc/kallsyms
	pebs record "${options[@]}" -z -g --calls --phys-data -I -o packed -- ledger
	same_functions packed
	check_match "$(pebs report -o store -b object -n 99 packed)" '[a-z] \(\[kernel.kallsyms'
	[[ -z ${FEW_SYMBOLS:-} ]] || busybox mount --bind "$FEW_SYMBOLS" /proc/kallsyms

	pebs record "${options[@]}" --all-user --threads -o directory -- ledger
	perf record -q -d -W -e "{$event,$pmu/event=0xc0/}:uS" --call-graph dwarf,64 -m 4M -o - ledger >piped
	for file in directory piped; do
		perf script -i $file -G -F event,addr | awk '/stores/ { print $2 }' |
			sed 's/...$/000/; s/^/0x/' | sort | uniq -c | sed 's/^ *//' >expected
		json '.groups[] | "\(.samples) \(.name)"' -o store -b page $file | cut -d' ' -f1,2 |
			sort -k2 | diff expected -
	done
}

test_losses_are_counted() {
	local before

	before=$(pmu_stat dropped_full)
	steer_model 'a full buffer' full 1
	check_match "$(pebs record --op store -c 1000 -- true 2>&1)" ' 0 samples taken, ([1-9][0-9]*) lost'
	check_equal "the loss" "${BASH_REMATCH[1]}" $(($(pmu_stat dropped_full) - before))
}

test_arguments_and_status_pass_through() {
	local status=0

	# shellcheck disable=SC2016 # they must stay as they are
	pebs record -qo 'my file' --count 10007 sh -c 'printf "<%s>" "$@"; exit 42' sh \
		--calls -o '' '$(id) *' -- >out 2>said || status=$?
	check_equal status "$status" 42
	# shellcheck disable=SC2016
	check_equal arguments "$(<out)" '<--calls><-o><><$(id) *><-->'
	check_match "$(<said)" '^pebs: [1-9][0-9]* samples taken'
	[[ -s 'my file' && ! -e perf.data ]] || fail "the recording is not in 'my file'"
}

test_signals_pass_through() {
	local pid status=0

	mkfifo started
	pebs record -- sh -c 'echo $$ >started; exec sleep 600' 2>said &
	read -r pid <started
	kill -TERM $!
	wait $! || status=$?
	check_equal status "$status" $((128 + 15))
	[[ ! -d /proc/$pid ]] || fail "the command is still running"
	check_match "$(<said)" 'samples taken'
}

test_print() {
	local words

	eval "words=($(pebs record -a --ldlat 77 --print --op load --call-graph fp -- echo "it's" '' --print))"
	check_match "$(printf '<%s>' "${words[@]}")" \
		"^<perf><record><-d><-W><--sample-cpu>(<-e><pebs[a-z_]*/loads,ldlat=77/P>)+<-o><perf.data><-a><--call-graph><fp><--><echo><it's><><--print>\$"
	[[ ! -e perf.data ]] || fail "it recorded"
}

test_an_old_recording_is_not_summed_up() {
	pebs record -- true
	check_fails pebs record --no-such-option -- true
	[[ $output != *'samples taken'* ]] || fail "$output"
}

test_odd_names_stay_text() {
	local name=$'a"\\\e[0m\xff\xc3\xa9'

	cp /bin/true "$name"
	pebs record --op store -c 1009 -- "./$name"
	check_match "$(json '.groups[].name' -o store -b thread)" 'a"\\\?\[0m\?é \(tid'
}

test_another_users_file() {
	pebs record --op store -c 1009 -- true
	chown nobody perf.data
	check_fails pebs report -o store
	check_match "$output" 'belongs to another user; --force'
	check_match "$(pebs report -o store --force)" 'all stores'
}

test_each_core_type() {
	local path name events

	pebs record -a --all-user -- false_sharing
	events=$(perf script -F event | sort -u)
	for path in "$pmu_directory"/pebs*; do
		name=${path##*/}
		check_match "$events" "$name/loads"
		check_match "$events" "$name/stores"
	done
	check_equal "the types of core" "$(json '[.groups[].name] | sort | join(", ")' -b core)" \
		'E-core, P-core, low-power E-core'
	check_equal "the top function" "$(json '.groups[0].name' -b function)" 'count (false_sharing)'
}

ktap_main "$@"
