#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In the lab's root: installs the packages of scripts/lab/$1.list.
set -euo pipefail

# The other suites come from whichever mirror mmdebstrap chose.
awk '$3 == "trixie" { print "deb", $2, "trixie-backports main\ndeb", $2, "bookworm main"
		      print "deb-src", $2, "trixie main" }
     $3 == "trixie-security" { print "deb", $2, "bookworm-security main" }' \
	/etc/apt/sources.list >/etc/apt/sources.list.d/lab.list
cat >/etc/apt/apt.conf.d/lab <<EOF
APT::Install-Recommends "false";
APT::Sandbox::User "root";
Acquire::Languages "none";
Acquire::Retries "3";
DPkg::Lock::Timeout "600";
DPkg::Options { "--force-unsafe-io"; };
EOF

apt-get update
grep -v '^#' "scripts/lab/$1.list" | DEBIAN_FRONTEND=noninteractive xargs apt-get install -y
apt-get clean
