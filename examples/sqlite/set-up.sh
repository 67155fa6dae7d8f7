# shellcheck shell=bash
install_packages tcl
unpack_source sqlite3 "$1"
