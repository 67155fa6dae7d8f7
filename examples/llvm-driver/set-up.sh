# shellcheck shell=bash
install_packages clang-19 g++ lld-22 llvm-19-dev libzstd-dev zlib1g-dev
# The inputs are the calc example's files, as IR that has not been optimised.
for source in examples/calc/*.c; do
	clang-19 -O2 -Xclang -disable-llvm-passes -emit-llvm -S -o "$1/$(basename "$source" .c).ll" "$source"
done
