#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In the lab's root: unpacks the Debian kernel $1 and its headers.
# Installing the packages instead would pull in a boot loader's worth of hooks.
set -euo pipefail
# shellcheck source=scripts/lab/archive.sh
source scripts/lab/archive.sh

read -r name series flavour oldest < <(awk -v name="$1" '$1 == name' scripts/lab/kernels.list)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# dependencies PACKAGE PATTERN: its direct dependencies that match.
dependencies() {
	apt-cache show --no-all-versions "$1" | sed -n 's/^\(Pre-\)\?Depends: //p' | tr , '\n' |
		awk -v pattern="$2" '$1 ~ pattern { print $1 }'
}

apt-get update
release=$(choose_kernel "$series" "$flavour" "$oldest")
{
	echo "linux-image-$release" "linux-headers-$release"
	dependencies "linux-image-$release" '^linux-(base|binary|modules)-'
	dependencies "linux-headers-$release" '^linux-(headers|kbuild)-'
} | xargs apt-get download

for package in linux-*.deb; do
	dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C /
done
# At each start perf walks all the modules, which takes seconds over 9p. Guests need only these.
find "/lib/modules/$release/kernel" -depth -regextype egrep \( -type d -empty -o -type f \
	! -regex '.*/(x86/kernel|kvm|virt|virtio|9p|netfs|fscache|overlayfs|efivarfs)/.*' \
	! -name 'virtio_blk.*' \) -delete
depmod "$release"

kernel=/lab/kernels/$name
mkdir -p "$kernel"
echo "$release" >"$kernel/release"
image=/lib/modules/$release/vmlinuz
[[ -e $image ]] || image=/boot/vmlinuz-$release
ln -sfn "$image" "$kernel/vmlinuz"
ln -sfn "/lib/modules/$release/build" "$kernel/build"
ln -sfn "/lab/perf/${series%+}/usr/bin" "$kernel/bin"
