# shellcheck shell=bash disable=SC2016
install_packages cmake g++
unpack_source ninja-build "$1"
# Two generated builds of different shapes.
{
	printf 'rule cc\n  command = cc $flags -c $in -o $out\n'
	seq 8000 | awk '{ printf "build obj/%d/%d.o: cc src/%d.c | %d.h\n  flags = -DN=%d\n", $1 % 50, $1, $1, $1 % 100, $1 }'
} >"$1/flat.ninja"
{
	printf 'rule join\n  command = cat $in > $out\nbuild all: phony gen/part1.txt\n'
	seq 12000 | awk '{ printf "build gen/part%d.txt: join gen/../gen/part%d.txt gen/part%d.txt\n", $1, 2 * $1, 2 * $1 + 1 }'
} >"$1/layered.ninja"
