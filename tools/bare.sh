#!/usr/bin/env bash
# bare.sh: on a bare Debian 12, runs the package as an ordinary user, and then the README's two commands in a clone.
# It needs root, for debootstrap and for the mounts, which are private to it.
# shellcheck disable=SC2016 # apt and the inner shell expand these.
set -euo pipefail
root=$PWD/build/bare
[ "${1:-}" = inside ] || exec unshare --mount --pid --kill-child "$0" inside

mirror=$(apt-get indextargets --format '$(REPO_URI) $(CODENAME)' 'Created-By: Packages' | awk '$2 == "bookworm" { print $1; exit }')
rm -rf "$root"
debootstrap --variant=minbase --include=ca-certificates bookworm "$root" "$mirror" >"$root.log"
rm "$root/etc/apt/sources.list"
cp -RL /etc/apt/. "$root/etc/apt"
cp -L /etc/{hosts,resolv.conf} "$root/etc"
cp -RL /usr/local/share/ca-certificates "$root/usr/local/share"
printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d" && chmod +x "$root/usr/sbin/policy-rc.d"
cp build/rehone_*.deb "$root/rehone.deb"
git clone -q --bare . "$root/rehone.git"
mount --rbind "$root" "$root"
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
mount --rbind /sys "$root/sys"

chroot "$root" env -i HOME=/root PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive bash -euc '
	update-ca-certificates >/dev/null && apt-get -qq update && apt-get -qq install --no-install-recommends /rehone.deb gcc libc6-dev make git >/dev/null
	useradd -m user && chown -R user /rehone.git
	as_user() { su - user -c "$1"; }
	as_user "git clone -q file:///rehone.git && cp -R rehone/examples/calc packaged && cd packaged && rehone optimize --stages pgo,lto"
	apt-get -qq purge --autoremove rehone gcc libc6-dev make >/dev/null
	git config --global safe.directory /rehone.git && git clone -q file:///rehone.git /rehone && cd /rehone
	./dev demo
	as_user "cp -R rehone/examples/calc cloned && cd cloned && /rehone/build/rehone optimize --stages pgo,lto"
	./dev test'
