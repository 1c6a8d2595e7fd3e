#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In the lab's root: configures Linux 6.12 for Clang, since Debian's headers suit GCC alone.
set -euo pipefail

build=/lab/kernels/clang/build
mkdir -p "$build"
make -s -j"$(nproc)" -C /lab/src/linux-6.12 O="$build" CC=clang defconfig modules_prepare
