# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The ways of recording that are measured, and their events on either driver.

devices=/sys/bus/event_source/devices

# name | options of perf record -d | loads, loads in user mode only, or both loads and stores
# With a fixed period, a driver's own loads would add to the number of its samples.
modes=(
	"default||loads"
	"-c 1000 -k monotonic|-c 1000 -k CLOCK_MONOTONIC|user"
	"-c 1000|-c 1000|user"
	"--call-graph lbr, user|--call-graph lbr|user"
	"as for perf c2c|-W --sample-cpu|both"
	"--call-graph dwarf|--call-graph dwarf|loads"
	"-g|-g|loads"
	"--phys-data|--phys-data|loads"
	"--phys-data -c 1000|--phys-data -c 1000|user"
)

# each_mode PATTERN FUNCTION: a row for each mode that matches, filled by FUNCTION KIND OPTION...
each_mode() {
	local mode name words kind options

	for mode in "${modes[@]}"; do
		IFS='|' read -r name words kind <<<"$mode"
		read -ra options <<<"$words"
		# shellcheck disable=SC2053 # a pattern
		[[ $name == $1 ]] || continue
		printf '%-23s' "$name"
		"$2" "$kind" "${options[@]}"
		echo
	done
}

# events PMU KIND: the argument of -e. A threshold of 3 lets every load count.
events() {
	local pmu=$1 prefix='' modifiers=P loads

	[[ $2 == user ]] && modifiers=uP
	if [[ $pmu == floor ]]; then
		loads=floor/config=0/
		[[ $2 == both ]] && loads+=,floor/config=1/
		echo "$loads"
		return
	fi
	[[ $pmu == cpu* ]] && prefix=mem-
	loads=$pmu/${prefix}loads,ldlat=3/$modifiers
	[[ -e $devices/$pmu/events/mem-loads-aux ]] && loads="{$pmu/mem-loads-aux/,$loads}"
	[[ $2 == both ]] && loads+=,$pmu/${prefix}stores/P
	echo "$loads"
}
