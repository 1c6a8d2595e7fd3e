#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In the lab's root: builds Debian's QEMU with the PMU model, into /lab/qemu.
set -euo pipefail

model=$PWD/tools/model
source=/lab/src/qemu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ ! -d $source.orig ]]; then
	mkdir -p /lab/src /lab/qemu/{bin,firmware}
	cd "$work"
	apt-get update
	apt-get source qemu/trixie
	apt-get download qemu-system-data/trixie seabios/trixie
	for package in ./*.deb; do
		dpkg-deb -x "$package" firmware
	done
	cp firmware/usr/share/{seabios/bios-256k,qemu/{linuxboot_dma,kvmvapic}}.bin /lab/qemu/firmware/
	mv qemu-*/ "$source.orig"
fi

# Only files whose content changed get a new time, so that a rebuild is short.
cp -a "$source.orig" "$work/patched"
patch -d "$work/patched" -p1 <"$model/hooks.patch"
inside=$work/patched/target/i386/pmu-model
rsync --include='*.[ch]' --exclude='*' -d "$model/" "$inside/"
(cd "$inside" && printf "i386_system_ss.add(files('%s'))\n" *.c >meson.build)
printf 'CONFIG_%s=y\n' Q35 VIRTIO_PCI VIRTIO_9P VIRTIO_BLK HPET PCIE_PORT \
	>"$work/patched/configs/devices/x86_64-softmmu/lab.mak"
rsync -rlpc "$work/patched/" "$source/"

mkdir -p "$source.build"
cd "$source.build"
[[ -e build.ninja ]] || "$source/configure" --target-list=x86_64-softmmu --without-default-features \
	--without-default-devices --with-devices-x86_64=lab --enable-tcg --enable-virtfs \
	--enable-attr --disable-download --disable-fdt --disable-debug-info \
	--disable-install-blobs --disable-qom-cast-debug
ninja qemu-system-x86_64
install qemu-system-x86_64 /lab/qemu/bin/qemu.new
mv /lab/qemu/bin/qemu{.new,-system-x86_64}
