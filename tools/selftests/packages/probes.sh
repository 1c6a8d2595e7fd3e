#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A broken compile probe looks like an absent feature. So among the lab's builds of the module,
# each probe must have come out both ways.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

top=$(realpath "${0%/*}/../../..")
kernels=(6.1-old 6.1 6.12-old 6.12 7.3)

test_each_probe_is_true_and_false() {
	local probe name kernel having

	for probe in "$top"/scripts/probes/*.c; do
		name=$(basename "$probe" .c) having=()
		for kernel in "${kernels[@]}"; do
			[[ $(<"$top/build/$kernel/probes/probes.h") != *"HAVE_${name^^} "* ]] ||
				having+=("$kernel")
		done
		note "$name: ${having[*]}"
		if [[ $name == baseline ]]; then
			check_equal "kernels with $name" "${having[*]}" "${kernels[*]}"
		else
			check_range "kernels with $name" ${#having[@]} 1 $((${#kernels[@]} - 1))
		fi
	done
}

ktap_main "$@"
