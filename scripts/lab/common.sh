# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Shared by the scripts that run on the host.

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/pebs-lab
root=$cache/root

die() {
	echo "${0##*/}: $*" >&2
	exit 2
}

# Runs its arguments as root, or for other users as the root of a user namespace.
as_root=()
((EUID == 0)) || as_root=(unshare --map-auto --map-root-user)

# Enters the lab's Debian root. The checkout keeps its path, so that messages name real files.
sandbox=(
	bwrap --die-with-parent --bind "$root" / --dev /dev --proc /proc --ro-bind /sys /sys
	--bind /tmp /tmp --bind "$top" "$top"
	--ro-bind-try /etc/resolv.conf /etc/resolv.conf --ro-bind-try /etc/hosts /etc/hosts
	--setenv PATH /usr/sbin:/usr/bin --setenv LC_ALL C.UTF-8 --setenv HOME /root
	--unsetenv TMPDIR
)
