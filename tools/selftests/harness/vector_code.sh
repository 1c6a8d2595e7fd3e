#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Guests run programs built for x86-64-v3, and the model sees a 32-byte load as one access.
# shellcheck source=tools/selftests/lib/few_symbols.sh
source "${0%/*}/../lib/few_symbols.sh"
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

# 1,536 is 0x600: it has 9 trailing and 53 leading zeros, and its second byte is 6.
# Half precision holds it exactly, and 1,536 * 1,536 + 1,536 is 2,360,832.
test_each_extension_computes() {
	need_lab "the host's CPU may be older"
	check_equal "the output" "$(vector_sum 1536)" \
		'avx2 1536, bmi1 9, bmi2 6, lzcnt 53, movbe 0x6000000000000, f16c 1536, fma 2360832'
}

# At period 1 each load is a sample. The function's only other load is its return, which is last.
test_a_wide_load_counts_once() {
	steer_model "silicon does not sample every load"
	perf record -q -N -B --no-bpf-event -m 16M -d -c 1 -e "$pmu/event=0xd0,umask=0x81/upp" \
		vector_sum 1536
	perf script -F addr,ip,sym | awk '$3 == "sum_vectors" { print $1 }' >all
	check_equal "the number of samples" "$(wc -l <all)" 1537
	head -n 1536 all >addresses
	check_equal "the number of addresses" "$(sort -u addresses | wc -l)" 1536
	check_equal "the span of the addresses" \
		$((0x$(tail -n 1 addresses) - 0x$(head -n 1 addresses))) $((1535 * 32))
}

ktap_main "$@"
