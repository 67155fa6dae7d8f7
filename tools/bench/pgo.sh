#!/usr/bin/env bash
# pgo.sh: `rehone pgo merge` beside llvm-profdata, each with a thread on every core.
# shellcheck disable=SC2016 # jq and awk expand these.
set -euo pipefail
# shellcheck source=tools/packages.sh
. tools/packages.sh
install_packages jq clang-19 llvm-19 libclang-rt-19-dev
export PATH=$PWD/build:$PATH
mkdir -p build/bench/pgo
cd build/bench/pgo

# write_program FUNCTIONS PREFIX: `./program SEED` calls a random share of them. One in twenty calls through a pointer.
write_program() {
	awk -v n="$1" -v prefix="$2" 'BEGIN { srand(1); split("0 0 1 2 3 5 12", branches)
		print "#include <stdlib.h>\nextern int (*table[])(int);"
		for (i = 0; i < n; i++) {
			names[i] = "_ZN7" prefix "9component" i % 89 "14handle_request_" i "ERKNS_7MessageE"
			printf "int %s(int x) {", names[i]
			for (b = branches[1 + int(rand() * 7)]; b > 0; b--) printf " if (x & %d) x += %d;", 2 ^ int(rand() * 9), b
			print i % 20 ? "" : " if (x % 4 == 0) x += table[1 + 20 * (x % 5)](x);", "return x; }"
		}
		printf "int (*table[])(int) = {"
		for (i = 0; i < n; i++) printf "%s,", names[i]
		print "};\nint main(int c, char **v) { srand(atoi(v[1]));"
		print "for (int i = 0; i < 20000; i++) table[rand() % " n " / (1 + rand() % 8)](rand() % 512); }"
	}' | clang-19 -fprofile-generate -x c - -o program
}

make_inputs() {
	mkdir -p raw binaries indexed
	write_program 40000 program
	for run in $(seq 100); do LLVM_PROFILE_FILE=raw/$run.profraw ./program "$run"; done
	for run in $(seq 20); do llvm-profdata-19 merge "raw/$run.profraw" -o "indexed/$run.profdata"; done
	for run in $(seq 10 39); do
		write_program 4000 "other$run"
		LLVM_PROFILE_FILE=binaries/$run.profraw ./program "$run"
	done
	for run in $(seq 10); do printf '%s\n' raw/*; done >thousand
}

# race LABEL RUNS INPUTS
race() {
	rehone bench --runs "$2" --json - "rehone pgo merge -j $(nproc) -o ours $3" "llvm-profdata-19 merge -j $(nproc) -o theirs $3" 2>/dev/null |
		jq -r --arg name "$1" '[.results[] | .median, .metrics.peak_rss_bytes.median / 1048576] |
			"\($name): rehone \(.[0] * 1000 | round) ms, \(.[1] | round) MiB; llvm-profdata \(.[2] * 1000 | round) ms, \(.[3] | round) MiB;" +
			" \(.[2] / .[0] * 10 | round / 10) times as fast"'
	cmp <(llvm-profdata-19 show --all-functions --counts ours | sort) <(llvm-profdata-19 show --all-functions --counts theirs | sort)
}

[ -f thousand ] || make_inputs
race '100 raw files of 40,000 functions' 8 raw
race 'one of them' 20 raw/1.profraw
race '30 binaries of 4,000 functions' 10 binaries
race '20 indexed files' 8 indexed
race '2 indexed files' 20 'indexed/1.profdata indexed/2.profdata'
race '1,000 raw files' 1 '-f thousand'
