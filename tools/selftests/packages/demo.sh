#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# scripts/demo, with its own program and with the user's.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

top=$(realpath "${0%/*}/../../..")

test_false_sharing() {
	"$top/scripts/demo" | tee said
	check_match "$(<said)" 'memory events not supported.*samples taken.*HITM.*count \(false_sharing\)'
	check_match "$(grep '^<script id="data"' report.html | cut -c-2000)" '"name":"packed \(false_sharing\)'
	grep -q '"verdict":"false"' report.html || fail "the page has no verdict"
	check_match "$(<said)" 'Load Local HITM +: +[1-9]'
	check_match "$("$top/scripts/lab-exec" "$top/build/bin/pebs" report --by thread)" receiver
}

test_a_program_of_the_user() {
	mkdir 'my programs'
	cp "$top/build/bin/slow_tier" 'my programs/mine'
	echo 4 >size
	# shellcheck disable=SC2016 # for the guest's shell
	CMD='"my programs"/mine index $(cat size)' "$top/scripts/demo" | tee said
	check_match "$(<said)" 'look-ups.*look_up \(mine\)'
	[[ -s perf.data ]] || fail "it left no perf.data"
}

# harness/vector_code.sh derives these values.
test_a_program_for_a_current_cpu() {
	CMD="$top/build/bin/vector_sum 1536" "$top/scripts/demo" | tee said
	check_match "$(<said)" 'avx2 1536, bmi1 9, bmi2 6, lzcnt 53, .* fma 2360832.*samples taken.*all loads'
}

tag @slow a_program_of_the_user a_program_for_a_current_cpu
ktap_main "$@"
