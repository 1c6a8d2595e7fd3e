#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "--call-graph dwarf" through perf's own unwinder, on a program without frame pointers.
# $PERF chooses the program that unwinds.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

# Innermost first, as in the head of tiny_calls.c.
paths='^ ((((peek )?step )?walk )|(((poke )?blend |peek )?mix ))?main '

# record SKID...: a run for each skid, with about 100 samples of each event.
# shellcheck disable=SC2016 # for the inner shell
record() {
	perf record -qNBd --no-bpf-event -m 16M --call-graph dwarf,512 \
		-e "$pmu/event=0xd0,umask=0x81,period=4001/upp" \
		-e "$pmu/event=0xd0,umask=0x82,period=4003/upp" \
		-e "$pmu/event=0xc0,period=16001/upp" \
		sh -c 'for skid; do [ "$skid" = 0 ] || modelctl set skid "$skid"; tiny_calls 17000; done' \
		sh "$@"
}

script() {
	"${PERF:-perf}" script --comms tiny_calls "$@" 2>/dev/null
}

# Prints the run, the IP's symbol, the data address and then the chain of each sample in main().
list_samples() {
	script -GF tid,addr,ip,sym | awk '$1 != tid { tid = $1; run++ } { print run, $NF, $2 }' >exact
	script --no-inline --max-stack 5 -F tid,ip,sym |
		awk '/^\t/ { chain = chain " " $2; next } NF { if (n++) print chain " "; chain = "" }
		     END { print chain " " }' >chains
	check_equal "the number of chains" "$(wc -l <chains)" "$(wc -l <exact)"
	paste -d : exact chains | grep -E '^[0-9]+ (peek|step|walk|poke|blend|mix|main) '
}

# unwind PERCENT SKID...: at each skid, that share of the chains are true paths up to main().
unwind() {
	local skid run=0 samples good source figures='' worst=100

	[[ ${*:2} == 0 ]] || steer_model 'it delays the interrupts' skid 0
	record "${@:2}"
	list_samples >samples
	for skid in "${@:2}"; do
		run=$((run + 1))
		samples=$(grep -c "^$run " samples)
		good=$(grep "^$run " samples | cut -d : -f 2 | grep -cE "$paths" || :)
		check_range "the samples at skid $skid" "$samples" 150
		figures+=" $skid: $good/$samples"
		worst=$((100 * good / samples < worst ? 100 * good / samples : worst))
	done
	note "true chains by skid:$figures"
	check_range "the worst percentage" $worst "$1"

	source=$(nm "$(command -v tiny_calls)" | sed -n 's/^0*\(.*\) B source$/\1/p')
	check_equal "the readers of source" \
		"$(awk -F '[ :]' -v source="$source" '$3 == source { print $2 }' samples | sort -u)" peek
}

test_no_skid() {
	unwind 99 0
}

test_short_skid() {
	unwind 99 3 20
}

# Linux 6.1 must unwind the record's frames, which later calls overwrite. The manual has its figure.
test_long_skid() {
	if [[ $(uname -r) == 6.1.* ]]; then
		unwind 40 30 60 1000
	else
		unwind 99 30 60 1000
	fi
}

ktap_main "$@"
