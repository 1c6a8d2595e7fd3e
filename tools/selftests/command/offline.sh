# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the tests of the command that need no PMU. $PERF_DIRECTORY chooses the perf.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

top=$(realpath "${0%/*}/../../..")
PATH=$top/build/bin:${PERF_DIRECTORY:+$PERF_DIRECTORY:}$PATH

# The command frees little before it exits.
use_sanitizers() {
	PATH=$top/build/sanitized/bin:$PATH
	export ASAN_OPTIONS=detect_leaks=0:exitcode=99 UBSAN_OPTIONS=exitcode=99
}

# capped KIB COMMAND...: the sanitizers need far more address space than that.
capped() {
	(ulimit -v "$1" && PATH=$top/build/bin:$PATH "${@:2}")
}

# refused STATUS REGEX COMMAND...: it names the cause, and prints nothing else.
refused() {
	local status=0

	"${@:3}" >out 2>errors || status=$?
	check_equal "the status of ${*:3}" "$status" "$1"
	check_match "$(<errors)" "$2"
	check_equal "the output of ${*:3}" "$(<out)" ''
}

# make_up FILE WORD...: see tools/pebs/tests/make_recording.c.
make_up() {
	pebs-make-recording <<<"${*:2}" >"$1"
}

# Values of data_src, from <linux/perf_event.h>.
# shellcheck disable=SC2034 # for the tests
declare -r from_l3=source=0x842 from_ram=source=0x1042 from_other_core=source=0x800842 \
	locked_from_other_core=source=0x2800842 from_nowhere=source=0x22 \
	store=source=0x144 store_to_l2=source=0x444

# check_json FILTER EXPECTED COMMAND...: the lines that jq prints are joined by "; ".
check_json() {
	check_equal "$1 of ${*:3}" \
		"$("${@:3}" --json | jq -r "[$1 | tostring] | join(\"; \")")" "$2"
}
