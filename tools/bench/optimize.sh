#!/usr/bin/env bash
# optimize.sh [CASE...]: `rehone optimize` beside five recipes by hand, on workloads that neither was given.
# shellcheck disable=SC2016 # jq and rehone expand these.
set -euo pipefail
# shellcheck source=tools/packages.sh
. tools/packages.sh
install_packages jq bolt-19 libbolt-19-dev
export PATH=$PWD/build:$PATH
work=$PWD/build/bench/optimize
bolt=/usr/lib/llvm-19/bin
recipes=(plain lto pgo both partial bolt)
figures='def mean: map(log) | add / length | exp; def short: . * 1000 | round / 1000;'

setting() { sed -n "s/^$1: //p" rehone.yml; }

# commands train|test|unseen BINARY: a line for each workload.
commands() {
	local line
	if [ "$1" = unseen ]; then cat unseen; else sed -n "/^$1:/,/^[a-z]/s/^ *\(- \(\$BIN\)\|command: \)/\2/p" rehone.yml; fi |
		while read -r line; do
			if [ -f serve.sh ]; then echo "sh serve.sh $2 ${line@Q}"; else echo "${line//\$BIN/$2}"; fi
		done
}

# by_hand RECIPE GCC-FLAGS RUSTC-FLAGS: always in one directory, as GCC needs. The binary becomes $hand.RECIPE.
by_hand() {
	local compiler lto=false
	for compiler in cc c++ gcc g++; do
		printf '#!/bin/sh\nexec /usr/bin/%s "$@" %s\n' $compiler "$([ "$name" = markdown ] || echo "$2")" >"$work/wrappers/$compiler"
	done
	chmod +x "$work"/wrappers/*
	[[ $2 != *-flto* ]] || lto=fat
	set_up_example "$name" "$hand"
	(cd "$hand" && export OUT=$hand/out PATH=$work/wrappers:$PATH RUSTFLAGS=$3 CARGO_PROFILE_RELEASE_{LTO=$lto,CODEGEN_UNITS=1} &&
		sh -c "$(setting build)" && sh -c "cp $(setting binary) $hand.$1")
}

# train_by_hand BINARY: the build has run instrumented tools of its own, so their profiles go first.
train_by_hand() {
	rm -rf "$hand.profile" && mkdir "$hand.profile"
	(cd "$hand" && commands train "$1" | bash >/dev/null)
	[ "$name" != markdown ] || [ "${1##*.}" != instrumented ] || rehone pgo merge --for rustc -o "$hand.profdata" "$hand.profile"
}

all_by_hand() {
	local use="-fprofile-use=$hand.profile -fprofile-correction -w" rust=-Cprofile-use=$hand.profdata
	by_hand lto -flto=auto ''
	by_hand instrumented "-fprofile-generate=$hand.profile" "-Cprofile-generate=$hand.profile"
	train_by_hand "$hand.instrumented"
	by_hand pgo "$use" "$rust"
	# Cargo's symbols depend on its LTO setting.
	[ "$name" != markdown ] || { by_hand instrumented -flto "-Cprofile-generate=$hand.profile" && train_by_hand "$hand.instrumented"; }
	by_hand partial "$use -flto=auto -fprofile-partial-training" "$rust -Cllvm-args=-pgso=false"
	by_hand both "$use -flto=auto -Wl,--emit-relocs" "$rust -Clink-arg=-Wl,--emit-relocs"
	local skip='-skip-funcs=luaV_execute.*'
	$bolt/llvm-bolt "$hand.both" "$skip" -instrument -instrumentation-file="$hand.profile/p" -instrumentation-file-append-pid -o "$hand.counting"
	train_by_hand "$hand.counting"
	$bolt/merge-fdata "$hand.profile"/* >"$hand.fdata"
	$bolt/llvm-bolt "$hand.both" "$skip" -data="$hand.fdata" -reorder-{blocks=ext-tsp,functions=cdsort} -split-{functions,all-cold} -o "$hand.bolt"
}

# cost_over SET BINARY...: for each binary after the first, the first's cost over its, as the mean over the workloads.
cost_over() {
	local index binary metric=() sides
	[ ! -f serve.sh ] || metric=(--metric rate)
	for index in $(seq "$(commands "$1" x | wc -l)"); do
		sides=()
		for binary in "${@:2}"; do sides+=("$(commands "$1" "$binary" | sed -n "${index}p")"); done
		rehone bench --runs 40 "${metric[@]}" --json - "${sides[@]}" 2>/dev/null | jq -c "[.comparisons[].ratio | ${metric:+1 / . | }1 / .]"
	done | jq -cs "$figures"'transpose | map(mean)'
}

against_the_recipes() {
	local name=$1 ours=$work/$1 hand=$work/$1-by-hand started binary
	all_by_hand >"$hand.log" 2>&1
	set_up_example "$name" "$ours"
	cd "$ours"
	rehone optimize --budget 8m --json "$ours.json" >"$ours.log" 2>&1
	started=$EPOCHREALTIME
	rehone optimize --budget 8m --json - | jq -r "$figures"'select(.cached) |
		"'"$name"': \([.stages[] | select(.kept).name] | join("+")) in \(.seconds | round) s; again in \(now - '"$started"' | short) s"'
	binary=$(jq -r .binary "$ours.json")
	cp "$(jq -r .baseline "$ours.json")" "$hand.plain"
	cost_over test "$binary" "$hand.plain" | jq -r --slurpfile run "$ours.json" "$figures"'
		"  test: claimed \($run[0] | "\(.ratio | short) (\(.low | short) to \(.high | short))"), measured again \(.[0] | short)"'
	cost_over unseen "$binary" "${recipes[@]/#/$hand.}" | jq -c --arg names "${recipes[*]}" '[($names | split(" ")), .] | transpose | map({(.[0]): .[1]}) | add' |
		tee -a "$work/unseen" | jq -r "$figures"'"  unseen, over each recipe: " + (to_entries | map("\(.key) \(.value | short)") | join(", "))'
}

at_another_path() {
	local ours=$work/$1 clone=$work/elsewhere/deeper/$1
	set_up_example "$1" "$ours"
	set_up_example "$1" "$clone"
	(cd "$ours" && rehone optimize --stages pgo,lto,order --json "$ours.json" >"$ours.log" 2>&1)
	jq -r --arg case "$1" '"\($case): kept \([.stages[] | select(.kept).name] | join("+"))"' "$ours.json"
	cp -R "$ours/profiles" "$clone"
	(cd "$clone" && rehone build --json - 2>"$clone.log") |
		jq -r '.profile | "  at another path: \(.lost_functions) of \(.functions) functions lost their profile"'
}

cold_start() {
	local ours=$work/$1 command
	set_up_example "$1" "$ours"
	cd "$ours"
	rehone optimize --stages pgo,lto,order --json "$ours.json" >"$ours.log" 2>&1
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

[ $# -gt 0 ] || set -- lua markdown ninja sqlite redis xz llvm-driver
mkdir -p "$work/wrappers"
rm -f "$work/unseen"
for case in "$@"; do
	case $case in
	xz) (at_another_path "$case") ;;
	llvm-driver) (cold_start "$case") ;;
	*) (against_the_recipes "$case") ;;
	esac
done
[ ! -s "$work/unseen" ] || jq -rs "$figures"'"Geometric mean of \(length): \(map(.both) | mean | short) of PGO with LTO, \(map(.plain) | mean | short) of plain"' "$work/unseen"
