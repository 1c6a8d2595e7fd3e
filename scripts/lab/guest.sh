# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Process 1 of a guest: runs the command that lab-run left in /run/lab, then ends the guest.

# shellcheck source=/dev/null
source /run/lab/job
export PATH=$LAB_TOP/build/bin:/lab/kernels/$LAB_KERNEL/bin:/usr/sbin:/usr/bin
export HOME=/root LC_ALL=C.UTF-8 PAGER=cat PERF_PAGER=cat DEBUGINFOD_URLS=
export PEBS_KO=$LAB_TOP/build/$LAB_KERNEL/pebs.ko

share() {
	busybox mkdir -p "$2"
	busybox mount -t 9p -o "trans=virtio,msize=512000,$3" "$1" "$2"
}

busybox mount -t proc proc /proc
busybox mount -t sysfs sys /sys
busybox mount -t debugfs debugfs /sys/kernel/debug
busybox mount -t tracefs tracefs /sys/kernel/tracing
busybox mount -t cgroup2 cgroup /sys/fs/cgroup
# cgroup2 enables its perf_event controller only when it gets it back from a v1 hierarchy.
busybox mount -t cgroup -o perf_event cgroup /mnt && busybox umount /mnt
busybox mount -t tmpfs tmp /tmp
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
share checkout "$LAB_TOP" ro,cache=loose
[[ -z $LAB_OUT ]] || share out /out cache=mmap
[[ -z $LAB_HOST ]] || share host "${LAB_HOST/%\//\/host}" ro,cache=loose

exec 3<>/dev/ttyS1
busybox stty raw <&3
cd /tmp || exit
: >/run/lab/started
# shellcheck disable=SC2154 # the job sets it
"${command[@]}" </dev/null >&3 2>&1 3>&-
echo $? >/run/lab/status
# Setting the mode waits until the output has left.
stty raw <&3
# QEMU exits on a reboot. Powering off hangs after a suspend.
busybox reboot -f
