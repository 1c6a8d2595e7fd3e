#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In the lab's root: makes the initramfs that mounts this root in a guest of kernel $1.
set -euo pipefail

kernel=/lab/kernels/$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work"/{bin,modules}
cp /usr/bin/busybox "$work/bin/"
cp scripts/lab/init "$work/"
order=10
for module in $(modprobe -a -S "$(<"$kernel/release")" --show-depends virtio_pci 9pnet_virtio 9p overlay |
	awk '$1 == "insmod" && !seen[$2]++ { print $2 }'); do
	xz -dcf "$module" >"$work/modules/$order.ko"
	order=$((order + 1))
done
(cd "$work" && find . | cpio -o -H newc) >"$kernel/initramfs.new"
mv "$kernel/initramfs.new" "$kernel/initramfs"
