# SPDX-License-Identifier: GPL-2.0
Name:           pebs
Version:        0.1.0
Release:        1%{?dist}
Summary:        Precise memory sampling for perf on Intel CPUs
License:        GPL-2.0-only
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64
BuildRequires:  gcc make binutils-devel elfutils-devel json-c-devel libzstd-devel zlib-devel

%global module_source %{_usrsrc}/%{name}-%{version}

%description
The pebs module gives perf the address, latency and data source of sampled
loads and stores, also on CPUs that the running kernel is too old to know.

%package dkms
Summary:        Source of the pebs module, for DKMS
BuildArch:      noarch
Requires(post): dkms
Requires(preun): dkms

%description dkms
DKMS builds the pebs module for each kernel, from 6.1 on, whose headers are
installed. Installing does not load it: run "modprobe pebs".

%package tools
Summary:        The pebs command
Requires:       perf

%description tools
The pebs command checks whether a host can record, runs perf record with the
right events, and shows which cache or memory region served the loads.

%prep
%autosetup

%build
%set_build_flags
%make_build -C tools/pebs

%install
%make_install -C tools/pebs PREFIX=%{_prefix}
mkdir -p %{buildroot}%{module_source}
scripts/module-sources | xargs cp --parents -t %{buildroot}%{module_source} dkms.conf

# Missing headers must not fail the transaction; DKMS builds once they come.
%post dkms
dkms add --rpm_safe_upgrade %{name}/%{version} || :
dkms install %{name}/%{version} || :

%preun dkms
dkms remove --rpm_safe_upgrade --all %{name}/%{version} || :

%files dkms
%license COPYING
%{module_source}

%files tools
%license COPYING
%doc Documentation/*.rst Documentation/*.png
%{_bindir}/pebs
%{_prefix}/libexec/pebs
%{_mandir}/man1/pebs.1*
%{_datadir}/bash-completion/completions/pebs

%changelog
* Sat Jan 02 2027 pebs maintainers <pebs@example.org> - 0.1.0-1
- First release.
