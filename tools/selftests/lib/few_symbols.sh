# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Listing the kernel's symbols takes a guest most of a second, and perf does it up to three times
# a run. A test that needs none of their names sources this first, and then sees only the bounds.

if [[ -v LAB_CPU && ! -v FEW_SYMBOLS ]]; then
	export FEW_SYMBOLS=/run/few-symbols
	[[ -e $FEW_SYMBOLS ]] || grep -E ' _(s|e)?(text|data)$' /proc/kallsyms >$FEW_SYMBOLS
	exec unshare --mount "$0" "$@"
fi
[[ ! -v LAB_CPU ]] || busybox mount --bind "$FEW_SYMBOLS" /proc/kallsyms
