#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The workloads build on a machine that cannot build 32-bit programs.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

workloads=$(realpath "${0%/*}/../../workloads")

# build TARGET
build() {
	MAKEFLAGS='' make -s -C "$workloads" bin="$PWD/bin" CC="$PWD/cc-64" CFLAGS= "$@"
}

test_without_32_bit_support() {
	local source

	cat >cc-64 <<-'EOF'
		#!/bin/sh
		case " $* " in *" -m32 "*) echo "no 32-bit headers" >&2 && exit 1 ;; esac
		exec cc "$@"
	EOF
	chmod +x cc-64
	build all
	for source in "$workloads"/*.c; do
		[[ -x bin/$(basename "$source" .c) ]] || fail "$source was not built"
	done
	check_fails build 32-bit
	check_match "$output" 'no 32-bit headers'
}

ktap_main "$@"
