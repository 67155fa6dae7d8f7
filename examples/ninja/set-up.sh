# shellcheck shell=bash disable=SC2016
install_packages cmake g++
unpack_source ninja-build "$1"
# Three generated builds of different shapes.
{
	printf 'rule cc\n  command = cc $flags -c $in -o $out\n'
	seq 8000 | awk '{ printf "build obj/%d/%d.o: cc src/%d.c | %d.h\n  flags = -DN=%d\n", $1 % 50, $1, $1, $1 % 100, $1 }'
} >"$1/flat.ninja"
{
	printf 'rule join\n  command = cat $in > $out\nbuild all: phony gen/part1.txt\n'
	seq 12000 | awk '{ printf "build gen/part%d.txt: join gen/../gen/part%d.txt gen/part%d.txt\n", $1, 2 * $1, 2 * $1 + 1 }'
} >"$1/layered.ninja"
{
	printf 'base = -O2 -Wall\nrule make\n  command = tool $base $extra $in -o $out\n  description = MAKE $out\nbuild all: phony out/1\n'
	seq 15000 | awk '{ printf "dir = part%d\nbuild out/%d: make", $1 % 40, $1
		if ($1 <= 7499) printf " out/%d || out/%d", 2 * $1, 2 * $1 + 1
		printf "\n  extra = -I${dir}/include $\n    -DID=%d\n", $1 }'
} >"$1/scoped.ninja"
