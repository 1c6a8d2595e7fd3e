#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In the lab's root: builds the kernel $1 (debug or uml) from Linux 6.12 and scripts/lab/$1.config.
set -euo pipefail

name=${1:-debug}
source=/lab/src/linux-6.12
kernel=/lab/kernels/$name
options=$PWD/scripts/lab/$name.config
make=(make -s -j"$(nproc)" -C "$source" O="$kernel/build")

configure() {
	mkdir -p "$kernel/build"
	"${make[@]}" KCONFIG_ALLCONFIG="$options" allnoconfig
	if grep ^CONFIG_ "$options" | grep -vxFf "$kernel/build/.config"; then
		echo "Kconfig dropped the options above: their dependencies are not met" >&2
		exit 1
	fi
}

build_debug() {
	configure
	# Only TCP uses this object, and some releases cannot link it without TCP: empty it.
	make+=(CFLAGS_request_sock.o=-fwhole-program)
	# KASAN would spend most of its time on the other checkers and their stack traces.
	make+=(KASAN_SANITIZE_{lockdep,debugobjects,rbtree,unwind_frame,stacktrace,extable}.o=n)
	"${make[@]}" bzImage modules
	"${make[@]}" modules_install
	ln -sfn build/arch/x86/boot/bzImage "$kernel/vmlinuz"
	ln -sfn /lab/perf/6.12/usr/bin "$kernel/bin"
}

build_uml() {
	local registers=arch/x86/um/os-Linux/registers.c

	make+=(ARCH=um)
	configure
	# This release has room for 2696 bytes of a process's XSAVE state, and dies on a host that
	# has more (AMX). Make it keep the SSE state alone. Kbuild prefers this copy to the source.
	mkdir -p "$kernel/build/${registers%/*}"
	sed 's/have_xstate_support = 1/have_xstate_support = 0/' "$source/$registers" \
		>"$kernel/build/$registers"
	"${make[@]}" vmlinux modules
	gcc -Os -static -nostdlib -fno-stack-protector -include "$source/tools/include/nolibc/nolibc.h" \
		-o "$kernel/init" scripts/lab/uml-init.c
}

"build_$name"
cp "$kernel/build/include/config/kernel.release" "$kernel/release"
