#!/usr/bin/env bash
# suite.sh [CASE...]: rehone's own share of a suite's time, and two compilers on Lua.
# shellcheck disable=SC2016 # jq and rehone expand these.
set -euo pipefail
# shellcheck source=tools/packages.sh
. tools/packages.sh
install_packages clang-19 default-jdk-headless jq
export PATH=$PWD/build:$PATH
work=$PWD/build/bench/suite

case_again() {
	set_up_example suite "$work/twenty"
	cd "$work/twenty"
	local copy started
	for copy in $(seq 17); do sed "s/Sieve/Sieve$copy/g" benchmarks/algorithm/Sieve.java >"benchmarks/algorithm/Sieve$copy.java"; done
	rehone suite . --iterations 1 &>first.log
	started=$EPOCHREALTIME
	rehone suite . --iterations 1 --json - 2>second.log | jq -r ".context | (now - $started) as \$all |"'
		"second run of 20 benchmarks: \(.compiled_files) files compiled, \(.calibrated) calibrated; " +
		"\($all * 10 | round / 10) s, of which rehone \((1 - .commands_seconds / $all) * 10000 | round / 100)%"'
}

case_compilers() {
	set_up_example lua "$work/lua"
	cd "$work/lua"
	rehone compile-stats src --iterations 1 --command 'gcc -O2 -c $IN -o $OUT' --command 'clang-19 -O2 -c $IN -o $OUT' --json - 2>log |
		jq -r '"clang 19 over GCC on Lua, geometric means: " + (.geomeans | map("\(.name) \(.ratio * 100 | round / 100)") | join(", "))'
}

[ $# -gt 0 ] || set -- again compilers
for case in "$@"; do
	("case_$case")
done
