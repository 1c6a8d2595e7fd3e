#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs the "console" examples of the manual, and holds their output to what the pages show and say.
# shellcheck source=tools/selftests/lib/few_symbols.sh
source "${0%/*}/../lib/few_symbols.sh"
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

manual=$(realpath "${0%/*}/../../../Documentation")

# Leaves the words of each line. Figures differ from run to run, and small rows may not occur.
words() {
	awk '$2 !~ /%$/ || $1 >= least' least="$1" | sed -E '
		/^ *[0-9]+ - +[0-9]+ /d; /^\[ perf record/d; /^\.\.\.$/d
		s/region ([0-9])/region_\1/; s/0x([0-9a-f]{2,4}|0000[0-9a-f]{12})\b/code_\1/g
		s/[-+]?\b[0-9][0-9.]*([kMGT]\b|%~?)//g
		s/\b(0x)?[0-9][0-9a-f.]*%?\b%?//g; s/[ \t]+/ /g; s/^ //; s/ $//; /^$/d' | sort -u
}

# run_page NAME: leaves the output of its Nth command in the file N.
run_page() {
	local command number=0

	awk '/^[^ ]/ { inside = $0 == ".. code-block:: console"; next }
	     inside && sub(/^   \$ /, "") { print >"commands"; printf "" >("shown" ++n); next }
	     inside && n { print substr($0, 4) >("shown" n) }' "$manual/$1.rst"
	while IFS= read -r command; do
		number=$((number + 1))
		bash -c "$command" </dev/null &>$number || fail "'$command' failed: $(<$number)"
		comm -23 <(words 2000 <shown$number) <(words 0 <$number) >missing
		[[ ! -s missing ]] || fail "'$command' did not print: $(<missing)"$'\n'"$(<$number)"
	done <commands
}

# column FILE ROW-REGEX NUMBER: the whole part of a figure in a report, summed over the rows.
column() {
	awk -v row="$2" -v n="$3" '$0 ~ row { sum += $n } END { print int(sum) }' "$1"
}

test_command() {
	steer_model 'the page shows its output'
	run_page command
}

test_events() {
	need_lab 'it needs a PMU that is not hybrid'
	run_page events
	check_match "$(<./2)" 'Samples: .*pebs/loads'
	check_match "$(<./3)" 'Load Local HITM +: +[1-9]'
	check_match "$(<./4)" '[1-9][0-9]{3} +pebs/event=0xc0/u'
}

test_sysfs() {
	need_lab 'it needs a PMU that is not hybrid'
	run_page sysfs
	check_match "$(<./1)" 'events/loads:event=0xcd,umask=0x1'
}

test_omr() {
	run_page omr
}

test_tutorial_false_sharing() {
	steer_model 'the page shows its output'
	run_page tutorial-false-sharing
	check_range "the share of HITM" "$(column 2 HITM 2)" 80 100
	check_range "the cycles of the two members" \
		"$(column 3 'packed.sent .*sender|packed.received .*receiver' 3)" 80 100
	check_match "$(cat 1)" 'at (0x[0-9a-f]+) and'
	check_match "$(cat 4)" "False sharing by . threads in the line at ${BASH_REMATCH[1]} "
	check_match "$(<false-sharing.html)" 'packed \(false_sharing\)'
	check_match "$(cat 7)" '-(9[0-9]|100)\.[0-9]% +local L3[^%]*HITM'
}

# The guest's speed varies, so the fix is judged by the cycles of a load, and not of a second.
test_tutorial_slow_tier() {
	steer_model 'a slow tier' tier_end 0
	run_page tutorial-slow-tier
	check_range "the share of region 3" "$(column 3 'region 3' 2)" 50 100
	check_range "its mean" "$(column 3 'region 3' 4)" $((2 * $(column 3 'region 0' 4)))
	check_range "the cycles of the index" "$(column 4 'make_index.*look_up' 3)" 80 100
	check_range "those of the hottest page" "$(column 5 0x20 3)" 4 20
	check_match "$(<slow-tier.html)" make_index
	check_range "the index's cycles for a load after the fix, in percent" \
		"$(pebs diff --json --by object before.data after.data 2>/dev/null |
		   jq '.rows[] | select(.name | contains("make_index")) |
		       100 * (1 + .cycles.change) / (1 + .events.change) | round')" 1 60
	check_match "$(cat 9)" '^0\.(0|1[0-4])'
}

ktap_main "$@"
