#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# pebs check, in each state that it tells apart. Secure Boot is in packages/install.sh.
# shellcheck source=tools/selftests/lib/few_symbols.sh
source "${0%/*}/../lib/few_symbols.sh"
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

# as_nobody ARGUMENT...: the checkout may lie where other users cannot look.
as_nobody() {
	cp "$(type -P pebs)" .
	chmod a+rx . pebs
	setpriv --reuid=nobody --clear-groups ./pebs "$@"
}

test_ready() {
	check_match "$(pebs check)" "ok +CPU .*ok +module +PMU $pmu .*ok +perf .*This host can record\.\$"
}

test_not_loaded() {
	need_lab 'unloads the module'
	rmmod pebs
	trap 'insmod "$PEBS_KO"' EXIT
	check_fails pebs check
	check_match "$output" 'ok +CPU .*FAIL +module +not loaded.*-> install'
	check_fails pebs record -- touch ran
	check_match "$output" '^FAIL +module +not loaded'
	[[ ! -e ran ]] || fail "it ran the command"
}

test_permission() {
	local parameter=/sys/module/pebs/parameters/allow_unprivileged

	need_lab 'lets every user record'
	check_fails as_nobody check
	check_match "$output" 'FAIL +permission +recording needs CAP_PERFMON'
	rmmod pebs
	insmod "$PEBS_KO" allow_unprivileged=Y
	trap 'rmmod pebs; insmod "$PEBS_KO"' EXIT
	check_equal "the parameter" "$(<$parameter)" Y
	echo 3 >/proc/sys/kernel/perf_event_paranoid
	check_fails as_nobody check
	check_match "$output" 'FAIL +permission +kernel.perf_event_paranoid is 3'
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	check_match "$(as_nobody check)" 'ok +permission'
}

test_a_refused_recording_is_explained() {
	check_fails as_nobody record -o /dev/null -- true
	check_match "$output" 'FAIL +permission +recording needs CAP_PERFMON'
}

test_who_holds_the_pmu() {
	# shellcheck disable=SC2016 # for the inner shell
	pebs record -- sh -c 'echo "perf is $PPID"; pebs check' >said
	check_match "$(<said)" 'perf is ([0-9]+)'
	check_match "$(<said)" "note +PMU +taken by process ${BASH_REMATCH[1]} perf"
	check_match "$(perf stat -e cycles pebs check)" 'note +PMU +process [0-9]+ \(perf\) has perf events'
}

test_no_perf() {
	check_fails env PATH=/nowhere "$(type -P pebs)" check
	check_match "$output" 'FAIL +perf +not found'
}

# $EXPECT says what is wrong with this guest's CPU.
test_unfit_cpu() {
	[[ -n ${EXPECT:-} ]] || skip 'needs a CPU that cannot record'
	check_fails pebs check
	check_match "$output" "FAIL +$EXPECT"
	check_fails pebs record -- true
	check_match "$output" "FAIL +$EXPECT"
}

ktap_main "$@"
