#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the module looks up by name may be missing from a vendor's kernel. It must say which.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

# without TRACEPOINT: loads a copy that asks for a misspelt name, which no kernel has.
without() {
	local misspelt=${1%?}X

	need_lab 'unloads the module'
	[[ ! -d /sys/module/pebs ]] || rmmod pebs
	LC_ALL=C sed "s/\\x00$1\\x00/\\x00$misspelt\\x00/g" "$PEBS_KO" >pebs.ko
	klog_open
	check_fails insmod pebs.ko
	check_match "$(klog_read)" "pebs: this kernel lacks the tracepoint $misspelt"
	[[ ! -e $pmu_directory/pebs ]] || fail "the PMU is registered"
}

test_sched_switch() {
	without sched_switch
}

test_sched_process_exit() {
	without sched_process_exit
}

ktap_main "$@"
