#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In the lab's root: unpacks the Debian kernel $1, its headers and the perf of its series.
# Installing the packages instead would pull in a boot loader's worth of hooks.
set -euo pipefail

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
# The archive keeps more images than headers.
release=$(apt-cache pkgnames "linux-headers-$series." | sed 's/^linux-headers-//' |
	grep -E "^[0-9.]+(-[0-9]+|\+deb[0-9.+]+)-$flavour\$" | sort -V ${oldest:+-r} | tail -n 1)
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
mkdir -p "$kernel" "/lab/perf/$series"
echo "$release" >"$kernel/release"
image=/lib/modules/$release/vmlinuz
[[ -e $image ]] || image=/boot/vmlinuz-$release
ln -sfn "$image" "$kernel/vmlinuz"
ln -sfn "/lib/modules/$release/build" "$kernel/build"
ln -sfn "/lab/perf/$series/usr/bin" "$kernel/bin"

# An old kernel borrows the perf of its series, if that is there.
[[ -z $oldest || ! -e $kernel/bin/perf ]] || exit 0

# perf's libraries that this root lacks go beside it, since they may conflict with newer ones.
perf=linux-perf=$(apt-cache madison linux-perf | awk -v s="$series." 'index($3, s) == 1 { print $3 }' |
	sort -V | tail -n 1)
rm ./*.deb
apt-get download "$perf"
dpkg-deb -x linux-perf_*.deb "/lab/perf/$series"
if [[ $series == 6.1 ]]; then
	rm ./*.deb
	apt-get download libperl5.36 libpython3.11
	for package in ./*.deb; do
		dpkg-deb -x "$package" "/lab/perf/$series"
	done
	echo "/lab/perf/$series/usr/lib/x86_64-linux-gnu" >/etc/ld.so.conf.d/lab.conf
	ldconfig
fi
"$kernel/bin/perf" --version
