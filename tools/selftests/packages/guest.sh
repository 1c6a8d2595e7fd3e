#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What install.sh runs in its guests, where only the installed files are to be had.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/selftest.sh"

busybox umount -l "$LAB_TOP" || exit
PATH=/usr/local/bin:${PATH#*:}

test_installed() {
	check_fails pebs check
	check_match "$output" 'installed, but not loaded.*modprobe pebs'
	modprobe pebs
	pebs check
	pebs record -- sha256sum /usr/bin/bash
	check_match "$(pebs report)" 'local RAM \(region 0\)'
	modprobe -r pebs
	[[ ! -e /sys/module/pebs ]] || fail "the module is still loaded"
}

expect_secure_boot() {
	modprobe efivarfs
	busybox mount -t efivarfs efivarfs /sys/firmware/efi/efivars
	busybox mount -t securityfs securityfs /sys/kernel/security
	check_match "$(dmesg)" 'Secure boot enabled'
	check_match "$(</sys/kernel/security/lockdown)" '\[integrity\]'
}

test_key_not_enrolled() {
	expect_secure_boot
	check_fails modprobe pebs
	check_match "$output" 'Key was rejected'
	check_fails pebs check
	check_match "$output" 'FAIL +signing +Secure Boot demands an enrolled key.*mokutil --import'
}

test_key_enrolled() {
	expect_secure_boot
	check_fails pebs check
	check_match "$output" 'ok +signing +the key "DKMS module signing key" is enrolled'
	test_installed
}

ktap_main "$@"
