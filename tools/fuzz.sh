#!/usr/bin/env bash
# fuzz.sh SECONDS [KIND...]: fuzzes each kind of parser for that long. A finding stays in build/fuzz/KIND.
set -euo pipefail
export TESTS=$PWD/tests G_SLICE=always-malloc G_DEBUG=fatal-warnings UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
seconds=$1

fuzz() {
	mkdir -p "build/fuzz/$1/corpus" && cd "build/fuzz/$1" || return
	if FUZZ_KIND=$1 ../tests/fuzz -max_total_time="$seconds" -timeout=5 -rss_limit_mb=1024 -close_fd_mask=2 corpus &>fuzz.log; then
		echo "ok   $1: $(tail -n 1 fuzz.log)"
	else
		echo "FAIL $1: see build/fuzz/$1/fuzz.log" && return 1
	fi
}

kinds=("${@:2}")
[ $# -gt 1 ] || mapfile -t kinds < <(sed -n 's/^\t{ "\([a-z_]*\)",.*/\1/p' tests/unit/parsers.c | sort -u)
export -f fuzz
export seconds
# shellcheck disable=SC2016 # The inner shell expands it.
printf '%s\n' "${kinds[@]}" | xargs -P "$(nproc)" -I{} bash -c 'fuzz "$1"' bash {}
