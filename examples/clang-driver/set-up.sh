# shellcheck shell=bash
install_packages clang-19 g++ lld-22 libclang-19-dev llvm-19-dev libz3-dev libzstd-dev zlib1g-dev
cp examples/calc/*.[ch] "$1"
