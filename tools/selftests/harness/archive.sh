#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The lab's choice of kernels and perf, on made-up package lists. The real apt resolves them, from
# a repository in the case's own directory. Run it with scripts/lab-exec.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"
# shellcheck source=scripts/lab/archive.sh
source "${0%/*}/../../../scripts/lab/archive.sh"

# stanza NAME VERSION [DEPENDS]
stanza() {
	printf '%s\n' "Package: $1" "Version: $2" 'Architecture: amd64' ${3:+"Depends: $3"}
}

# offer NAME VERSION [DEPENDS]: the archive has this package.
offer() {
	printf '%s\nFilename: none.deb\nSize: 1\n\n' "$(stanza "$@")" >>Packages
}

# installed NAME VERSION: the lab's root has it.
installed() {
	printf '%s\nStatus: install ok installed\n\n' "$(stanza "$@")" >>status
}

# offer_kernels RELEASE...: each with its image and its headers.
offer_kernels() {
	local release

	for release; do
		offer "linux-image-$release" 1
		offer "linux-headers-$release" 1
	done
}

# Points apt at this directory alone, and has it read what is on offer.
publish() {
	[[ -d /lab/stamps ]] || skip "needs the apt of the lab's root"
	mkdir -p etc/apt/{apt.conf.d,preferences.d} var/{lib/apt/lists,cache/apt/archives}/partial
	touch Packages status
	echo "deb [trusted=yes] file:$PWD ./" >etc/apt/sources.list
	cat >apt.conf <<-EOF
		Dir "$PWD/";
		Dir::State::status "$PWD/status";
		APT::Sandbox::User "$(id -un)";
	EOF
	export APT_CONFIG=$PWD/apt.conf
	apt-get -qq update
}

# check_choice EXPECTED COMMAND...
check_choice() {
	local choice

	choice=$("${@:2}")
	check_equal "the choice of '${*:2}'" "${choice//$'\n'/ }" "$1"
}

test_headers_without_an_image() {
	offer_kernels 7.3.8+deb13-amd64
	offer linux-headers-7.3.11+deb13-amd64 1
	offer linux-image-7.3.11+deb13-amd64-unsigned 1
	publish
	check_choice 7.3.8+deb13-amd64 choose_kernel 7.3+ amd64
}

test_a_dependency_is_missing() {
	offer_kernels 7.3.8+deb13-amd64
	offer linux-headers-7.3.9+deb13-amd64 1 linux-kbuild-7.3.9+deb13
	offer linux-image-7.3.9+deb13-amd64 1
	offer linux-headers-7.3.11+deb13-amd64 1
	offer linux-image-7.3.11+deb13-amd64 1 linux-modules-7.3.11+deb13-amd64
	publish
	check_choice 7.3.8+deb13-amd64 choose_kernel 7.3+ amd64
}

test_newest_and_oldest_by_number() {
	offer_kernels 7.3.{9,11,8}+deb13-amd64 6.1.0-{10,9,42}-amd64
	publish
	check_choice 7.3.11+deb13-amd64 choose_kernel 7.3 amd64
	check_choice 7.3.8+deb13-amd64 choose_kernel 7.3 amd64 oldest
	check_choice 6.1.0-42-amd64 choose_kernel 6.1 amd64
	check_choice 6.1.0-9-amd64 choose_kernel 6.1 amd64 oldest
}

test_flavours_stay_apart() {
	offer_kernels 6.12.{1+deb13,3+deb13-cloud,2+deb13-rt,0+deb13-rt}-amd64
	publish
	check_choice 6.12.1+deb13-amd64 choose_kernel 6.12 amd64
	check_choice 6.12.1+deb13-amd64 choose_kernel 6.12 amd64 oldest
	check_choice 6.12.2+deb13-rt-amd64 choose_kernel 6.12 rt-amd64
}

test_6_1_is_not_6_12() {
	offer_kernels 6.1.0-42-amd64 6.{10.3,12.5}+deb13-amd64
	offer linux-perf 6.1.150-1
	offer linux-perf 6.12.5-1
	publish
	check_choice 6.1.0-42-amd64 choose_kernel 6.1 amd64
	check_choice 6.12.5+deb13-amd64 choose_kernel 6.12 amd64 oldest
	check_choice linux-perf=6.1.150-1 choose_perf 6.1
}

test_a_later_series_waits_its_turn() {
	offer_kernels 7.{3.8,4.1}+deb13-amd64
	offer linux-perf 7.3.8-1~bpo13+1
	offer linux-perf 7.4.1-1~bpo13+1
	publish
	check_choice 7.3.8+deb13-amd64 choose_kernel 7.3+ amd64
	check_choice linux-perf=7.3.8-1~bpo13+1 choose_perf 7.3+
}

test_the_next_series_stands_in() {
	offer_kernels {6.12.5,7.10.1,7.4.2,7.4.10,8.0.1}+deb13-amd64
	publish
	check_choice 7.4.10+deb13-amd64 choose_kernel 7.3+ amd64
	check_choice 7.10.1+deb13-amd64 choose_kernel 7.5+ amd64
	check_choice 8.0.1+deb13-amd64 choose_kernel 7.11+ amd64
	check_fails choose_kernel 7.3 amd64
}

test_the_perf_of_the_series_is_gone() {
	offer linux-perf 6.12.5-1
	offer linux-perf 7.10.1-1~bpo13+1
	offer linux-perf 7.4.2-1~bpo13+1
	publish
	check_choice linux-perf=7.4.2-1~bpo13+1 choose_perf 7.3+
	check_fails choose_perf 7.3
}

test_perf_brings_the_libraries_that_the_root_lacks() {
	installed libc6 2.41
	offer libc6 2.41
	offer libglib 2.84 libc6
	offer libbabeltrace2 2.1 libglib
	offer linux-perf 7.3.11-1 'libc6, libbabeltrace2'
	publish
	check_choice 'libbabeltrace2=2.1 libglib=2.84 linux-perf=7.3.11-1' choose_perf 7.3+
}

test_perf_needs_a_newer_version_of_a_library() {
	installed libdw1 0.192
	offer libdw1 0.192
	offer libdw1 0.194~bpo13+1
	offer linux-perf 7.3.11-1 'libdw1 (>= 0.193)'
	publish
	check_choice 'libdw1=0.194~bpo13+1 linux-perf=7.3.11-1' choose_perf 7.3+
}

test_perf_that_the_root_has_installed() {
	installed linux-perf 6.12.5-1
	offer linux-perf 6.12.5-1
	offer linux-perf 6.1.150-1
	publish
	check_choice linux-perf=6.12.5-1 choose_perf 6.12
	check_choice linux-perf=6.1.150-1 choose_perf 6.1
}

test_the_library_of_a_perf_is_missing() {
	offer linux-perf 7.3.8-1
	offer linux-perf 7.3.11-1 libbabeltrace2
	publish
	check_choice linux-perf=7.3.8-1 choose_perf 7.3+
}

test_nothing_at_all() {
	offer bash 5.2
	publish
	check_fails choose_kernel 7.3+ amd64
	check_match "$output" 'no release of Linux 7\.3\+ \(amd64\) with both an image and headers$'
	check_fails choose_perf 7.3+
	check_match "$output" 'no perf of Linux 7\.3\+ whose libraries all exist$'
}

ktap_main "$@"
