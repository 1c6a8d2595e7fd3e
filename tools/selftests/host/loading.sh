#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What loading the module says and leaves behind, on CPUs that it can and cannot serve.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

unload() {
	need_lab "it unloads the module"
	[[ ! -d /sys/module/pebs ]] || rmmod pebs
	klog_open
}

# The kernel adds lines of its own about the taint.
module_messages() {
	klog_read | grep '^pebs: ' | grep -v 'taint' || :
}

# $SELFTEST_MISSING is a regular expression for what the message must name.
test_refusal_names_what_is_missing() {
	local messages

	[[ -n ${SELFTEST_MISSING:-} ]] || skip "needs a CPU that cannot do PEBS"
	unload
	check_fails insmod "$PEBS_KO"
	check_match "$output" 'No such device'
	messages=$(module_messages)
	note "$messages"
	check_equal "the number of messages" "$(wc -l <<<"$messages")" 1
	check_match "$messages" "$SELFTEST_MISSING"
	check_equal "what is left" "$(compgen -G "$pmu_directory/pebs*")" ""
}

test_unknown_cpu_is_logged() {
	[[ -n ${SELFTEST_UNKNOWN:-} ]] || skip "needs a CPU that the module does not know"
	unload
	insmod "$PEBS_KO"
	check_match "$(module_messages)" 'data source'
}

# The reason that the module exists, so the README's claim is checked.
test_stock_perf_mem_fails() {
	[[ ${LAB_CPU:-} == dmr && $LAB_KERNEL != 7.3 ]] || skip "needs a CPU newer than the kernel"
	unload
	check_fails perf mem record true
	check_match "$output" 'memory events not supported'
}

ktap_main "$@"
