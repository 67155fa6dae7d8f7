#!/usr/bin/env bash
# targets.sh [CASE...]: what a link adds to a measurement, and the gain of `optimize` through one.
# shellcheck disable=SC2016 # jq expands these.
set -euo pipefail
# shellcheck source=tools/packages.sh
. tools/packages.sh
install_packages adb jq libwrap0 openssh-client
provide_sshd
export PATH=$PWD/build:$PATH
TESTS=$PWD/tests
HERE=$PWD/build/bench/targets
rm -rf "$HERE"
mkdir -p "$HERE"
gcc -O2 -o "$HERE/spin" tools/bench/spin.c -lm
gcc -O2 -o "$HERE/delay" tools/bench/delay.c
# shellcheck source=tests/servers.sh
. tests/servers.sh
DELAY="$HERE/delay 50" start_sshd
start_adb
start_device modern 2>/dev/null

case_delay() {
	cd "$HERE"
	local target started
	rehone bench --target ssh:box --runs 1 './spin ms 1 0' >/dev/null
	for _ in 1 2 3 4 5; do
		for target in local ssh:slow-box; do
			started=$EPOCHREALTIME
			rehone bench --target $target --runs 100 --json - './spin ms 5 0' './spin ms 5 0' |
				jq --arg target $target "{target: \$target, median: .results[0].median, seconds: (now - $started)}"
		done
	done | jq -rs 'def median: sort | .[length / 2 | floor]; group_by(.target)[] |
		"\(.[0].target): a 5 ms program takes \(map(.median) | median * 1e6 | round) us; 100 rounds take \(map(.seconds) | median * 1000 | round) ms"'
}

case_optimize() {
	local target root=$PWD
	for target in local ssh:box adb; do
		cd "$root"
		set_up_example lua "$HERE/lua"
		cd "$HERE/lua"
		rehone optimize --target $target --target-dir "$HERE" --json - 2>"$HERE/optimize.log" | jq -r --arg target $target '
			def figure: map(. * 1000 | round / 1000) | "\(.[0]) (\(.[1]) to \(.[2]))";
			"Lua on \($target): \([.stages[] | select(.kept).name] | join("+")), training \(.train | [.ratio, .low, .high] | figure)," +
			" test \([.ratio, .low, .high] | figure), in \(.seconds | round) s"'
	done
}

[ $# -gt 0 ] || set -- delay optimize
for case in "$@"; do
	(trap - EXIT && "case_$case")
done
