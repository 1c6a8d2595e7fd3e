#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A sample takes no lock and allocates nothing, by the model's profile of the kernel.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

# profile PERIOD: of a million loads. perf sleeps meanwhile, as its ring is large.
profile() {
	perf record -q -N -B --no-bpf-event -m 16M -d -W -c "$1" -e "$pmu/$loads/uP" sh -c \
		'modelctl reset; modelctl set profile 1; counted_accesses 1000000 0; modelctl set profile 0'
	modelctl profile
}

# instructions_in REGEX PROFILE
instructions_in() {
	awk -v names="$1" '$2 ~ names { sum += $1 } END { print sum + 0 }' "$2"
}

test_no_lock_and_no_allocation() {
	local samples=100000 suspects='spin_|mutex|_(read|write)_lock_|alloc|free'

	steer_model "it profiles the kernel" sweep 1 range_start 0x40000000 range_end 0x40080000
	profile 10 >many
	profile 2000000 >none
	check_range "the cost of output" "$(instructions_in perf_output_sample many)" "$samples"
	# One call a sample would take several instructions.
	check_range "the extra cost of locks and allocators" \
		$(($(instructions_in "$suspects" many) - $(instructions_in "$suspects" none))) \
		$((-samples)) "$samples"
}

ktap_main "$@"
