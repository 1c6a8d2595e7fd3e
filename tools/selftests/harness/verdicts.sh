#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# scripts/check must not take a job that went wrong for one that passed.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

judge=$(realpath "${0%/*}/../../../scripts/ktap.awk")

# check_verdict "PASSED FAILED" STATUS LINE...
check_verdict() {
	check_equal "the verdict" \
		"$(printf '%s\n' "${@:3}" | awk -v status="$2" -f "$judge" | sed -n 1p)" "$1"
}

test_only_innermost_results_count() {
	check_verdict "3 0" 0 1..2 '  1..2' '  ok 1 a' '  ok 2 b' 'ok 1 first' 'ok 2 second'
	check_verdict "1 1" 1 1..1 '  1..2' '  ok 1 a' '  not ok 2 b' 'not ok 1 first'
}

test_parent_that_fails_by_itself() {
	check_verdict "1 1" 1 1..1 '  1..1' '  ok 1 a' 'not ok 1 first'
}

test_skip_is_a_failure() {
	check_verdict "0 1" 0 1..1 'ok 1 a # SKIP no PMU'
	check_verdict "0 1" 0 '1..0 # SKIP no PMU'
}

test_broken_plan() {
	check_verdict "1 1" 0 1..2 'ok 1 a'
	check_verdict "1 1" 0 1..1 '  1..2' '  ok 1 a' 'ok 1 first'
}

test_warning_or_time_out_after_good_results() {
	check_verdict "1 1" 124 1..1 'ok 1 a'
	check_verdict "1 1" 125 1..1 'ok 1 a'
}

test_output_without_results_is_one_case() {
	check_verdict "1 0" 0 'all is well'
	check_verdict "0 1" 2 'all is well'
}

ktap_main "$@"
