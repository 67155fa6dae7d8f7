# shellcheck shell=bash
install_packages redis-tools pkgconf
unpack_source redis "$1"
