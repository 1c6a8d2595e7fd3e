#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The benchmarks still run and fill their tables. Their figures are not judged here.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

bench=$(realpath "${0%/*}/../../bench")

test_slowdown_as_on_a_real_host() {
	need_lab 'make bench does this at full length'
	BENCH_LOADS=100000 BENCH_RUNS=1 "$bench/host.sh" '*c2c' >table
	check_equal "the rows with both drivers' figures" \
		"$(grep -cE ' -?[0-9]+\.[0-9]+% +-?[0-9]+\.[0-9]+%$' table)" 1
}

test_operations() {
	steer_model 'it counts instructions'
	check_match "$(bench-operations 'read(), precise*')" \
		'^read\(\), precise event( +[0-9]+){3} +[0-9]\.[0-9]{2}$'
}

ktap_main "$@"
