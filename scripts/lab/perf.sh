#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In the lab's root: unpacks Debian's perf of the Linux series $1 to /lab/perf.
set -euo pipefail
# shellcheck source=scripts/lab/archive.sh
source scripts/lab/archive.sh

home=/lab/perf/${1%+}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

apt-get update
choose_perf "$1" | xargs apt-get download
rm -rf "$home"
mkdir -p "$home"
for package in ./*.deb; do
	dpkg-deb --fsys-tarfile "$package" | tar -x -C "$home"
done
# The libraries that this root lacks stay beside their perf, since they may conflict with the root's.
patchelf --force-rpath --set-rpath "$home/usr/lib/x86_64-linux-gnu:$home/lib/x86_64-linux-gnu" \
	"$home/usr/bin/perf"
"$home/usr/bin/perf" --version
