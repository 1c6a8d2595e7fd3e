#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The packages and "make install", from building to removal. Compiling in a guest takes minutes,
# so the host installs into a throw-away layer over the lab's root, and guests then boot from it.
# Each case goes on from where the one before left that root.
# shellcheck source=scripts/lab/common.sh
source "${0%/*}/../../../scripts/lab/common.sh"
# shellcheck source=tools/selftests/lib/selftest.sh
source "$top/tools/selftests/lib/selftest.sh"

if [[ ! -v work ]]; then
	work=$(mktemp -d /tmp/pebs-install.XXXXXX)
	trap 'rmdir "$work"' EXIT
	work=$work "${as_root[@]}" unshare --mount "$0" "$@"
	exit
fi

version=$(<"$top/VERSION")
first=$(<"$root/lab/kernels/6.12/release") second=$(<"$root/lab/kernels/6.1/release")
second_headers=$(readlink "$root/lib/modules/$second/build")
lab_root=$root

# From here on, the lab's scripts use the layer.
mount -t tmpfs layer "$work" || exit
mkdir -p "$work"/{upper,scratch,pebs-lab/root}
mount -t overlay -o "userxattr,lowerdir=$root,upperdir=$work/upper,workdir=$work/scratch" layer \
	"$work/pebs-lab/root" || exit
export XDG_CACHE_HOME=$work MAKEFLAGS=
# shellcheck source=scripts/lab/common.sh
source "$top/scripts/lab/common.sh"

# Nothing in there can load a module into the host's kernel.
in_root() {
	"${sandbox[@]}" --cap-add ALL --cap-drop CAP_SYS_MODULE --chdir "$PWD" "$@"
}

# in_guest CASE LAB-RUN-OPTION...: runs a case of guest.sh.
in_guest() {
	cp "$top/tools/selftests"/{lib/selftest.sh,packages/guest.sh} "$root/root/"
	"$top/scripts/lab-run" -n 1 "${@:2}" /root/guest.sh "$1"
}

# make_boot_disk KERNEL
make_boot_disk() {
	mkdir -p disk/EFI/{BOOT,debian}
	cp "$root/usr/lib/shim/shimx64.efi.signed" disk/EFI/BOOT/BOOTX64.EFI
	cp "$root/usr/lib/grub/x86_64-efi-signed/grubx64.efi.signed" disk/EFI/BOOT/grubx64.efi
	in_root cp "/lab/kernels/$1/vmlinuz" disk/
	printf '%s\n' 'linux /vmlinuz console=ttyS0 panic=-1 tsc=reliable no_timer_check' boot \
		>disk/EFI/debian/grub.cfg
	in_root mformat -C -T 65536 -i disk.img ::
	in_root mcopy -s -i disk.img disk/* ::
}

# with_secure_boot CASE KERNEL [VIRT-FW-VARS-OPTION...]: OVMF, which trusts only Microsoft's
# keys, refuses the kernel that QEMU offers. It starts Debian's signed shim, GRUB and kernel
# from the disk instead. The initramfs still comes from QEMU.
with_secure_boot() {
	local flash=if=pflash,format=raw,file firmware=/usr/share/OVMF

	make_boot_disk "$2"
	in_root virt-fw-vars -i $firmware/OVMF_VARS_4M.ms.fd -o variables "${@:3}"
	in_guest "$1" -k "$2" -q -machine -q smm=on \
		-q -global -q driver=cfi.pflash01,property=secure,value=on \
		-q -fw_cfg -q name=opt/org.tianocore/EnableLegacyLoader,string=no \
		-q -drive -q $flash=$firmware/OVMF_CODE_4M.ms.fd,readonly=on \
		-q -drive -q "$flash=$PWD/variables" -q -drive -q "if=virtio,format=raw,file=$PWD/disk.img"
}

with_key_enrolled() {
	with_secure_boot key_enrolled "$1" \
		--add-mok 605dab50-e046-4300-abb6-3dd810dd8b23 /var/lib/dkms/mok.pub
}

# Puts a tripwire in place of insmod and modprobe while COMMAND runs.
without_loading() {
	ln -sf /root/tripwire "$root/usr/sbin/insmod"
	ln -sf /root/tripwire "$root/usr/sbin/modprobe"
	# shellcheck disable=SC2016 # for the script
	printf '#!/bin/sh\necho "$0 $*" >>/root/tripped\n' >"$root/root/tripwire"
	chmod +x "$root/root/tripwire"
	in_root "$@"
	cp -P --remove-destination "$lab_root"/usr/sbin/{insmod,modprobe} "$root/usr/sbin/"
	[[ ! -e $root/root/tripped ]] || fail "it ran $(<"$root/root/tripped")"
}

check_nothing_is_left() {
	check_equal "what is left" \
		"$(cd "$work/upper" && find etc usr var/lib/dkms -name '*pebs*' ! -type c 2>/dev/null)" ''
	check_fails in_root modinfo -k "$first" pebs
}

test_1_versions_agree() {
	check_match "$(<"$top/dkms.conf")" "PACKAGE_VERSION=\"$version\""
	check_match "$(<"$top/debian/changelog")" "^pebs \\($version\\)"
	check_match "$(<"$top/pebs.spec")" "Version: +$version"$'\n'
}

test_2_the_rpm_spec_builds() {
	git -C "$top" archive --prefix="pebs-$version/" -o "$PWD/pebs-$version.tar.gz" HEAD
	in_root rpmbuild --nodeps --define "_topdir $PWD/rpm" -tb "pebs-$version.tar.gz"
	check_match "$(in_root rpm -qlp rpm/RPMS/noarch/pebs-dkms-*.rpm)" \
		"/usr/src/pebs-$version/Kbuild.*/dkms.conf.*/omr/omr.c.*/scripts/probes/"
	check_match "$(in_root rpm -qlp rpm/RPMS/x86_64/pebs-tools-"$version"*.rpm)" \
		'/usr/bin/pebs.*/libpebs-heap.so.*/pebs.1'
}

test_3_the_debs_are_clean() {
	in_root "$top/scripts/build-deb" "$work/debs"
	in_root lintian --allow-root --fail-on error,warning "$work"/debs/*.deb
}

test_4_installing_builds_and_does_not_load() {
	find "$root"/usr/lib/modules -maxdepth 2 -name build ! -path "*/$first/*" -delete
	without_loading dpkg -i "$work"/debs/*.deb
	check_equal "dkms status" "$(in_root dkms status)" "pebs/$version, $first, x86_64: installed"
	check_equal "the module's aliases" "$(in_root modinfo -k "$first" -F alias pebs)" ''
	check_equal "files in /etc" "$(grep -rlw pebs "$work/upper/etc" || :)" ''
}

test_5_secure_boot_without_the_key() {
	with_secure_boot key_not_enrolled 6.12
}

test_6_secure_boot_with_the_key() {
	with_key_enrolled 6.12
}

test_7_a_second_kernel() {
	ln -s "$second_headers" "$root/lib/modules/$second/build"
	without_loading /etc/kernel/header_postinst.d/dkms "$second"
	with_key_enrolled 6.1
}

test_8_removal() {
	in_root dpkg --purge pebs-dkms pebs-tools
	check_nothing_is_left
}

test_9_from_a_clone() {
	local make=(make -C pebs -j"$(nproc)" KDIR="/lib/modules/$first/build")

	git clone -q "file://$top" pebs
	in_root "${make[@]}"
	without_loading "${make[@]}" install install-tools
	in_guest installed -k 6.12
	in_root "${make[@]}" uninstall uninstall-tools
	check_nothing_is_left
}

ktap_main "$@"
