#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Asks kmemleak about all that ran before in this boot. Run it last.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

test_kmemleak_finds_nothing() {
	local kmemleak=/sys/kernel/debug/kmemleak

	need_lab "it unloads the module"
	[[ -e $kmemleak ]] || skip "needs CONFIG_DEBUG_KMEMLEAK"
	# What the module's own variables point to counts as in use.
	[[ ! -d /sys/module/pebs ]] || rmmod pebs
	# An object is reported once it is 5 s old, and two scans have found it unchanged.
	echo scan >"$kmemleak"
	sleep 5
	echo scan >"$kmemleak"
	check_equal "kmemleak's report" "$(head -n 100 "$kmemleak")" ""
}

ktap_main "$@"
