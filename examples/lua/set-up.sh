# shellcheck shell=bash
unpack_source lua5.4 "$1"
