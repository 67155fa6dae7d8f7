#!/usr/bin/env bash
# order.sh [CASE...]: cold starts with `rehone order`, beside first-touch order and `llvm-profdata order`.
# shellcheck disable=SC2016 # jq and awk expand these.
set -euo pipefail
# shellcheck source=tools/packages.sh
. tools/packages.sh
install_packages util-linux-extra jq llvm-19 clang-19 lld-22
export PATH=$PWD/build:$PATH
work=$PWD/build/bench/order
packed=-Wl,-z,pack-relative-relocs
# Lua's source files. The first is trained on.
inputs=(lzio lmem lfunc ltm lstring ldump)
layouts=(rehone first-touch llvm-profdata first-touch-packed plain)

arguments() { if [ "$case" = llvm-driver ]; then echo "compile lua/src/$1.ll"; else echo "-O2 lua/src/$1.c"; fi; }

# link NAME FLAG...
link() {
	rm -f driver
	make -s LDFLAGS="${*:2}"
	mv driver "$1"
}

# timed LABEL COMMAND
timed() {
	rehone bench --runs 3 --json - "$2" 2>/dev/null | jq -r --arg name "$1" '.results[0].metrics |
		"  \($name): \(.wall_seconds.median * 100 | round / 100) s, \(.peak_rss_bytes.median / 1048576 | round) MiB"'
}

as_temporal_profile() {
	printf ':ir\n:temporal_prof_traces\n1\n1\n1\n%s\n\n' "$(paste -sd, "$1")"
	sed 's/$/\n1\n1\n1\n/' "$1"
}

link_all() {
	local start
	start="./plain $(arguments "${inputs[0]}")"
	link plain
	link packed "$packed" -Wl,-Map=packed.map
	timed 'the run itself' "$start"
	timed 'trace --no-data' "rehone order trace --no-data -o calls.trace -- $start"
	timed trace "rehone order trace -o start.trace -- ${start/plain/packed}"
	timed generate 'rehone order generate --binary packed --map packed.map -o rehone.order --json generated.json start.trace'
	TIMEFORMAT='  the link: %1R s'
	time link rehone "$packed" "$(jq -r '.ldflags | join(" ")' generated.json)"
	rehone order generate --binary plain --strategy first-touch -o first-touch.order calls.trace >/dev/null
	as_temporal_profile first-touch.order >start.proftext
	llvm-profdata-19 order start.proftext --output llvm-profdata.order
	cp first-touch.order first-touch-packed.order
	link first-touch -Wl,--symbol-ordering-file=first-touch.order,--no-warn-symbol-ordering
	link llvm-profdata -Wl,--symbol-ordering-file=llvm-profdata.order,--no-warn-symbol-ordering
	link first-touch-packed -Wl,--symbol-ordering-file=first-touch.order,--no-warn-symbol-ordering "$packed"
}

# measure OUTPUT OPTION...: on the trained input.
measure() {
	local layout commands=()
	for layout in "${layouts[@]}"; do
		commands+=(-n "$layout" "./$layout $(arguments "${inputs[0]}")")
	done
	rehone bench --json "$1" "${@:2}" "${commands[@]}" >/dev/null 2>&1
}

# bytes_read LAYOUT INPUT: how much of the binary a cold start leaves in the page cache.
bytes_read() {
	rehone bench --cold --runs 1 "./$1 $(arguments "$2")" >/dev/null 2>&1
	fincore --bytes --noheadings --output RES "$1"
}

# The bytes that the model gives for a real trace of that very link.
modelled() {
	# shellcheck disable=SC2046 # Several words.
	rehone order trace -o model.trace -- "./$1" $(arguments "$2") >/dev/null 2>&1
	rehone order verify --binary "$1" --trace model.trace --read-ahead 128 --threshold 99% --json - "$1.order" 2>/dev/null |
		jq .predicted.read_bytes
}

against_peers() {
	set_up_example "$case" "$work/$case"
	unpack_source lua5.4 "$work/$case/lua"
	cd "$work/$case"
	echo "$case:"
	local input layout
	write_ir
	link_all
	measure cold.json --cold --runs 30
	measure warm.json --runs 60
	for layout in "${layouts[@]}"; do
		for input in "${inputs[@]}"; do
			for _ in 1 2 3; do bytes_read "$layout" "$input"; done | sort -n | sed -n 2p
		done | jq -s .
	done | jq -rs --slurpfile cold cold.json --slurpfile warm warm.json --slurpfile plan generated.json '
		def mib: . / 104857.6 | round / 10;
		def unseen: .[1:] | map(log) | add / length | exp;
		def lead: . * 100 | round / 100;
		(keys[] as $i | $cold[0].results[$i].metrics as $c | $warm[0].results[$i].metrics as $w |
			"  \($cold[0].results[$i].command): \(.[$i][0] | mib) MiB trained (\(.[$i][0] / .[0][0] | lead)x ours)," +
			" \(.[$i] | unseen | mib) unseen (\((.[$i] | unseen) / (.[0] | unseen) | lead)x);" +
			" cold \($c.wall_seconds.median * 1000 | round) ms, \($c.major_faults.median) major faults;" +
			" warm \($w.wall_seconds.median * 10000 | round / 10) ms, RSS \($w.peak_rss_bytes.median | mib) MiB"),
		"  predicted: \($plan[0].predicted.read_bytes | mib) MiB"'
	for layout in rehone first-touch first-touch-packed; do
		for input in "${inputs[@]}"; do modelled "$layout" "$input"; done | awk -v name="$layout" '
			NR == 1 { trained = $1; next } { sum += log($1) }
			END { printf "  %s, modelled for 128 KiB: %.1f MiB trained, %.1f unseen\n", name, trained / 2^20, exp(sum / (NR - 1)) / 2^20 }'
	done
}

write_ir() {
	local input
	for input in "${inputs[@]}"; do
		clang-19 -O1 -Xclang -disable-llvm-passes -emit-llvm -S -o "lua/src/$input.ll" "lua/src/$input.c"
	done
}

# Each function calls two others, and one in six is listed.
a_million_functions() {
	mkdir -p "$work/million"
	cd "$work/million"
	awk 'BEGIN { srand(1); n = 1000000; print ".globl _start\n_start:"
		for (i = 0; i < n; i++) {
			printf ".type f%d,@function\nf%d: call f%d\ncall f%d\n.fill 21,1,0x90\nret\n.size f%d,.-f%d\n", i, i, rand() * n, rand() * n, i, i
			if (rand() < 1 / 6) print "f" i >"listed"
		} }' | clang-19 -x assembler -nostdlib -fuse-ld=lld-22 -o program -
	echo "a million functions:"
	timed generate 'rehone order generate --binary program -o program.order listed'
}

[ $# -gt 0 ] || set -- llvm-driver clang-driver million
for case in "$@"; do
	if [ "$case" = million ]; then (a_million_functions); else (against_peers); fi
done
