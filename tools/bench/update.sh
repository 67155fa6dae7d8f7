#!/usr/bin/env bash
# update.sh [CASE...]: `rehone pgo update` on a large zip, and the life of Lua's profiles.
# shellcheck disable=SC2016 # jq and rehone expand these.
set -euo pipefail
# shellcheck source=tools/packages.sh
. tools/packages.sh
install_packages git jq llvm-19 unzip zip
export PATH=$PWD/build:$PATH GIT_{AUTHOR,COMMITTER}_NAME=bench GIT_{AUTHOR,COMMITTER}_EMAIL=bench@example.invalid
work=$PWD/build/bench/update
raw=$PWD/build/bench/pgo/raw
mkdir -p "$work"

# race ZIP-LEVEL MEGABYTES: with a zip of that size.
race() {
	local zip=$work/$1-$2.zip batch=0
	cd "$work"
	mkdir -p raw
	while [ "$(stat -c %s "$zip" 2>/dev/null || echo 0)" -lt "$2"000000 ]; do
		ln -sfn "$raw" raw/$((++batch))
		zip "-qgr$1" "$zip" raw/$batch 2>/dev/null
	done
	rehone bench --runs 1 --warmup 0 --json - --prepare 'rm -rf unpacked repository && git init -q repository && sync' \
		"cd repository && rehone pgo update 1 dex2oat --from $zip" "unzip -qd unpacked $zip && llvm-profdata-19 merge -j $(nproc) -o theirs unpacked" 2>/dev/null |
		jq -r --arg zip "$(du -m "$zip" | cut -f1) MiB of zip, $(unzip -Zt "$zip" | awk '{ print int($3 / 1048576) }') MiB of profiles" '
			[.results[] | .median, .metrics.peak_rss_bytes.median / 1048576] |
			"\($zip): rehone \(.[0] * 100 | round / 100) s, \(.[1] | round) MiB; unzip and llvm-profdata \(.[2] * 10 | round / 10) s;" +
			" \(.[2] / .[0] * 10 | round / 10) times as fast"'
	rm -rf unpacked
}

case_zip() {
	[ -d "$raw" ] || tools/bench/pgo.sh >/dev/null
	(race 0 1000)
	(race 6 1000)
}

case_lua() {
	set_up_example lua "$work/lua"
	rm -rf "$work/bucket" "$work/elsewhere"
	cd "$work/lua"
	echo "bucket: $work/bucket" >>rehone.yml
	git init -q . && git add -A && git commit -qm lua
	rehone optimize --stages pgo,lto --publish --json "$work/lua.json" &>"$work/lua.log"
	git clone -q . "$work/elsewhere/lua" && cd "$work/elsewhere/lua"
	sed -i '1i /* A new line. */' src/*.c
	sed -i 's/^static int str_upper (lua_State \*L) {$/&\n  if (lua_gettop(L) > 9) return 0;/' src/lstrlib.c
	rehone check
	rehone build &>"$work/build.log"
	rehone bench --runs 150 --json - "$(jq -r .baseline "$work/lua.json") test.lua" "$(jq -r .binary "$work/lua.json") test.lua" 'src/lua test.lua' 2>/dev/null |
		jq -r '[.comparisons[].ratio * 1000 | round / 1000] | "Lua, time over plain: \(.[0]) as optimised, \(.[1]) cloned, edited and rebuilt"'
}

[ $# -gt 0 ] || set -- zip lua
for case in "$@"; do
	("case_$case")
done
