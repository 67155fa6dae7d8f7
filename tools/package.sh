#!/usr/bin/env bash
# package.sh BUILD-DIRECTORY: makes build/rehone_VERSION_ARCHITECTURE.deb from a build with the prefix /usr.
set -euo pipefail
umask 022
staging=$PWD/$1/staging
rm -rf "$staging"
meson install -C "$1" --quiet --strip --destdir "$staging/debian/rehone"
version=$("$1/rehone" --version | cut -d' ' -f2)
architecture=$(dpkg --print-architecture)

cd "$staging"
gzip -9n debian/rehone/usr/share/man/man1/*
echo 'Source: rehone' >debian/control
linked=$(dpkg-shlibdeps -O debian/rehone/usr/{bin/rehone,libexec/rehone/*.so})
mkdir debian/rehone/DEBIAN
# The last three are loaded on first use, so dpkg-shlibdeps cannot see them.
cat >debian/rehone/DEBIAN/control <<-EOF
	Package: rehone
	Version: $version
	Architecture: $architecture
	Maintainer: ${DEBFULLNAME:-rehone} <${DEBEMAIL:-root@localhost}>
	Installed-Size: $(du -sk debian/rehone | cut -f1)
	Depends: ${linked#shlibs:Depends=}, libarchive13, libcapstone4, libcurl4 (>= 7.85)
	Recommends: gcc | c-compiler, libc6-dev, make, git, linux-perf
	Suggests: adb, bolt-19, libbolt-19-dev, default-jdk-headless, lld, openssh-client
	Section: devel
	Priority: optional
	Description: make native programs faster from their own profiles, and prove it
	 rehone runs a project's own build with PGO, LTO, a start-up order and more,
	 checks that each took effect, and measures the gain on other workloads.
EOF
dpkg-deb --root-owner-group --build debian/rehone "$OLDPWD/build/rehone_${version}_$architecture.deb"
