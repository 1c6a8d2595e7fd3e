#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In the lab's root: unpacks Debian's source of the Linux series $1 to /lab/src/linux-$1.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

apt-get update
apt-get download "linux-source-$1"
dpkg-deb -x ./*.deb .
rm -rf "/lab/src/linux-$1"
mkdir -p "/lab/src/linux-$1"
tar -x -I 'xz -T0' -f "usr/src/linux-source-$1.tar.xz" --strip-components=1 -C "/lab/src/linux-$1"
