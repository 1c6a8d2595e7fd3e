# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Chooses among the packages that apt knows. Debian publishes a kernel's headers days before its
# signed image, and drops old series, so a name in the lists does not prove that a release is whole.

# would_install PACKAGE...: prints NAME=VERSION for all that this system lacks in order to have
# them, from any suite. It fails if one of them, or anything that they depend on, does not exist.
would_install() {
	local plan

	plan=$(apt-get --simulate --solver 3.0 --no-strict-pinning --allow-downgrades \
		--no-install-recommends -o APT::Cmd::Pattern-Only=true install "$@" 2>/dev/null) ||
		return
	sed -n 's/^Inst \([^ ]*\) [^(]*(\([^ ]*\) .*/\1=\2/p' <<<"$plan"
}

# by_preference SERIES [oldest]: reads versions, and prints those of SERIES, the best first.
# If SERIES ends in "+", each later series follows in turn.
by_preference() {
	sort -uV | awk -F . -v series="$1" -v oldest="${2:-}" '
		BEGIN { split(series, wanted, "."); first = 1000 * wanted[1] + wanted[2] }
		{ rank = 1000 * $1 + $2 }
		rank == first || (series ~ /\+$/ && rank > first) { print rank, oldest ? NR : -NR, $0 }' |
		sort -k1,1n -k2,2n | cut -d ' ' -f 3
}

# choose_kernel SERIES FLAVOUR [oldest]: prints the best release that has an image and headers.
choose_kernel() {
	local release

	for release in $(apt-cache pkgnames linux-headers- | sed 's/^linux-headers-//' |
		grep -E "^[0-9.]+(-[0-9]+|\+deb[0-9.+]+)-$2\$" | by_preference "$1" "${3:-}"); do
		would_install linux-{image,headers}-"$release" >/dev/null && echo "$release" && return
	done
	echo "the archive has no release of Linux $1 ($2) with both an image and headers" >&2
	return 1
}

# choose_perf SERIES: prints NAME=VERSION for the best perf, and for the packages that it lacks here.
choose_perf() {
	local version lacking

	for version in $(apt-cache show linux-perf | sed -n 's/^Version: //p' | by_preference "$1"); do
		lacking=$(would_install "linux-perf=$version") || continue
		printf '%s\n' "linux-perf=$version" "$lacking" | grep . | sort -u
		return
	done
	echo "the archive has no perf of Linux $1 whose libraries all exist" >&2
	return 1
}
