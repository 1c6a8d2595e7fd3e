# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The library of the shell selftests. Each function named test_* is a case. It runs under
# "set -e" in a subshell and an empty directory, and its output is shown only if it fails.

pmu_directory=/sys/bus/event_source/devices
# The PMU of CPU 0, and its events.
for pmu in pebs pebs_core; do
	[[ -z ${SELFTEST_BUILTIN:-} ]] || pmu=${pmu/pebs/cpu}
	[[ ! -e $pmu_directory/$pmu ]] || break
done
# shellcheck disable=SC2034 # for the tests
loads=${SELFTEST_BUILTIN:+mem-}loads stores=${SELFTEST_BUILTIN:+mem-}stores

fail() {
	echo "$*" >&2
	exit 1
}

skip() {
	echo "$*" >"$ktap_scratch/skip"
	exit 0
}

# note TEXT: shown even if the case passes.
note() {
	echo "${KTAP_INDENT:-}# $*" >&"$ktap_output"
}

# need_lab WHY
need_lab() {
	[[ -n ${LAB_CPU:-} ]] || skip "needs the lab: $1"
}

# steer_model WHY [KNOB VALUE]...: skips without the model. The knobs go back to 0 after the case.
steer_model() {
	[[ -n ${LAB_CPU:-} ]] || skip "needs the PMU model: $1"
	shift
	(($#)) || return 0
	modelctl set "$@"
	# shellcheck disable=SC2064 # the names are wanted now
	trap "modelctl set $(printf '%s 0%.0s ' "$@")" EXIT
}

# check_equal WHAT VALUE EXPECTED
check_equal() {
	[[ $2 == "$3" ]] || fail "$1 is '$2', not '$3'"
}

# check_range WHAT VALUE LOW [HIGH]
check_range() {
	[[ $2 =~ ^-?[0-9]+$ ]] || fail "$1 is '$2', not a number"
	(($2 >= $3 && $2 <= ${4:-$2})) || fail "$1 is $2, not in $3..${4:-}"
}

# check_match TEXT REGEX: leaves the groups in BASH_REMATCH.
check_match() {
	[[ $1 =~ $2 ]] || fail "no match for '$2' in:"$'\n'"${1:0:4000}"
}

# check_fails COMMAND...: leaves what it printed in $output.
check_fails() {
	! output=$("$@" 2>&1) || fail "'$*' succeeded: $output"
}

# pmu_stat NAME [PMU]: prints a line of the module's statistics.
pmu_stat() {
	local name value

	while read -r name value; do
		[[ $name != "$1" ]] || { echo "$value" && return; }
	done <"$pmu_directory/${2:-$pmu}/stats"
	fail "no statistic $1"
}

# klog_open starts to read the kernel log from now; klog_read prints the messages since.
klog_open() {
	exec {klog}</dev/kmsg
	klog_read >/dev/null
}

klog_read() {
	{ dd iflag=nonblock bs=8192 <&"$klog" 2>/dev/null || :; } | sed -n 's/^[0-9][^;]*;//p'
}

declare -A ktap_tags

# tag @TAG CASE...: lets a job choose these cases, or leave them out, by that tag.
tag() {
	local name

	for name in "${@:2}"; do
		declare -F "test_$name" >/dev/null || fail "${0##*/}: no case $name to tag $1"
		ktap_tags[$name]+=" $1 "
	done
}

# ktap_matches NAME PATTERN|@TAG
# shellcheck disable=SC2053 # it is a pattern
ktap_matches() {
	[[ $1 == $2 || ${ktap_tags[$1]:-} == *" $2 "* ]]
}

# ktap_chosen NAME [PATTERN...]: a pattern that starts with '-' leaves cases out, and says so.
ktap_chosen() {
	local name=$1 pattern chosen='' any_wanted=''

	for pattern in "${@:2}"; do
		if [[ $pattern != -* ]]; then
			any_wanted=1
			! ktap_matches "$name" "$pattern" || chosen=1
		elif ktap_matches "$name" "${pattern#-}"; then
			echo "${KTAP_INDENT:-}# left out by $pattern: $name"
			return 1
		fi
	done
	[[ -n $chosen || -z $any_wanted ]]
}

# ktap_case NUMBER NAME. Called where its status is tested, it would run without "set -e".
ktap_case() {
	local line result=ok directive=

	: >"$ktap_scratch/skip"
	mkdir "$ktap_scratch/$2"
	(
		set -eEuo pipefail
		shopt -s inherit_errexit
		trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $? from: $BASH_COMMAND" >&2' ERR
		cd "$ktap_scratch/$2"
		"test_$2"
	) >"$ktap_scratch/log" 2>&1
	# shellcheck disable=SC2181 # see above
	if (($?)); then
		result='not ok' ktap_status=1
		while IFS= read -r line || [[ -n $line ]]; do
			note "$line"
		done <"$ktap_scratch/log"
	elif read -r line <"$ktap_scratch/skip"; then
		directive=" # SKIP $line"
	fi
	echo "${KTAP_INDENT:-}$result $1 $2$directive"
}

# ktap_main [PATTERN...]: runs the chosen cases, in the order of their names. Call it last.
ktap_main() {
	local name names=() number=0 pattern

	for pattern in "${@#-}"; do
		[[ $pattern != @* || ${ktap_tags[*]} == *" $pattern "* ]] ||
			fail "${0##*/}: no case matches $pattern"
	done
	for name in $(compgen -A function test_); do
		! ktap_chosen "${name#test_}" "$@" || names+=("${name#test_}")
	done
	((${#names[@]})) || fail "${0##*/}: no case matches $*"
	ktap_scratch=$(mktemp -d) ktap_status=0
	trap 'rm -rf "$ktap_scratch"' EXIT
	exec {ktap_output}>&1
	echo "${KTAP_INDENT:-}KTAP version 1"
	echo "${KTAP_INDENT:-}1..${#names[@]}"
	set +e
	for name in "${names[@]}"; do
		ktap_case $((++number)) "$name"
	done
	return "$ktap_status"
}
