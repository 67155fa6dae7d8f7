# shellcheck shell=bash
unpack_source xz-utils "$1"
cat "$1"/src/*/*.c "$1"/src/liblzma/*/*.c >"$1/code.txt"
xz -k "$1/code.txt"
