#!/usr/bin/env bash
# optimize.sh [CASE...]: `rehone optimize` beside the recipe by hand.
# shellcheck disable=SC2016 # jq and rehone expand these.
set -euo pipefail
# shellcheck source=tools/packages.sh
. tools/packages.sh
install_packages jq clang-19 lld-19 llvm-19 libclang-rt-19-dev
export PATH=$PWD/build:$PATH
work=$PWD/build/bench/optimize

# build_command PROGRAM COMPILER-AND-FLAGS
build_command() {
	case $1 in
	lua) echo "make -j2 linux CC='$2 -std=gnu99'" ;;
	sqlite) echo "./configure CC=${2%% *} CFLAGS=-O2 --disable-tcl --disable-readline && make sqlite3 CC='$2'" ;;
	esac
}

setting() { sed -n "s/^$1: //p" rehone.yml; }

# Both builds are in one directory, as GCC needs.
by_hand() {
	local program=$1 compiler=$2 directory=$3 use
	set_up_example "$program" "$directory"
	(cd "$directory" && sh -c "$(build_command "$program" "$compiler -fprofile-generate=$directory.profile")")
	# The build has run instrumented tools of its own.
	rm -rf "$directory.profile"
	(cd "$directory" && BIN=./$(setting binary) sh -c "$(setting train)")
	use="-fprofile-use=$directory.profile -flto=auto"
	if [ "$compiler" != gcc ]; then
		llvm-profdata-19 merge -o "$directory.profdata" "$directory.profile"
		use="-fprofile-use=$directory.profdata -flto -fuse-ld=lld -Qunused-arguments"
	fi
	set_up_example "$program" "$directory"
	(cd "$directory" && sh -c "$(build_command "$program" "$compiler $use")")
}

ratio='def ratio: "\(.ratio * 1000 | round / 1000) (\(.low * 1000 | round / 1000) to \(.high * 1000 | round / 1000))";'

against_the_recipe() {
	local program=${1%%-*} compiler=${1#*-} ours=$work/$1 hand=$work/$1-by-hand set command
	by_hand "$program" "$compiler" "$hand" >"$hand.log" 2>&1
	set_up_example "$program" "$ours"
	cd "$ours"
	rehone optimize --build "$(build_command "$program" "$compiler")" --json "$ours.json" >"$ours.log" 2>&1
	jq -r --arg case "$1" '"\($case): kept \([.stages[] | select(.kept).name] | join("+")) in \(.seconds | round) s," +
		" own work \((.seconds / .commands_seconds - 1) * 1000 | round / 10)% of builds and runs"' "$ours.json"
	for set in train test; do
		command=$(setting $set)
		local plain=${command//\$BIN/$(jq -r .baseline "$ours.json")} optimised=${command//\$BIN/$(jq -r .binary "$ours.json")}
		local recipe=${command//\$BIN/$hand/$(setting binary)}
		cmp <(sh -c "$recipe") <(sh -c "$optimised")
		rehone bench --runs 150 --json - "$optimised" "$recipe" "$plain" 2>/dev/null | jq -r --arg set $set "$ratio"'
			.comparisons | map({ratio: (1 / .ratio), low: (1 / .high), high: (1 / .low)}) |
			"  \($set): time over by hand \(.[0] | ratio), over plain \(.[1] | ratio)"'
	done
}

at_another_path() {
	local ours=$work/$1 clone=$work/elsewhere/deeper/$1
	set_up_example "$1" "$ours"
	set_up_example "$1" "$clone"
	(cd "$ours" && rehone optimize --json "$ours.json" >"$ours.log" 2>&1)
	jq -r --arg case "$1" '"\($case): kept \([.stages[] | select(.kept).name] | join("+"))"' "$ours.json"
	cp -R "$ours/profiles" "$clone"
	(cd "$clone" && rehone build --json - 2>"$clone.log") |
		jq -r '.profile | "  at another path: \(.lost_functions) of \(.functions) functions lost their profile"'
}

cold_start() {
	local ours=$work/$1 command
	set_up_example "$1" "$ours"
	cd "$ours"
	rehone optimize --json "$ours.json" >"$ours.log" 2>&1
	command=$(setting train)
	local plain=${command//\$BIN/$(jq -r .baseline "$ours.json")}
	sh -c "rehone order trace --no-data -o start.trace -- $plain" >/dev/null 2>&1
	rehone order generate --binary "${plain%% *}" --strategy first-touch -o first-touch.order start.trace >/dev/null
	make -s LDFLAGS=-Wl,--symbol-ordering-file=first-touch.order,--no-warn-symbol-ordering
	rehone bench --cold --runs 12 --metric read_bytes --json - "${command//\$BIN/$(jq -r .binary "$ours.json")}" \
		"${command//\$BIN/./driver}" "$plain" 2>/dev/null |
		jq -r '[.results[].metrics.read_bytes.median / 1024] |
			"llvm-driver: KiB read on a cold start: rehone \(.[0]), first-touch order \(.[1]), plain link \(.[2])"'
}

[ $# -gt 0 ] || set -- {lua,sqlite}-{gcc,clang-19} ninja xz llvm-driver
mkdir -p "$work"
for case in "$@"; do
	case $case in
	ninja | xz) (at_another_path "$case") ;;
	llvm-driver) (cold_start "$case") ;;
	*) (against_the_recipe "$case") ;;
	esac
done
