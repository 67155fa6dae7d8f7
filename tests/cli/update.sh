# shellcheck shell=bash disable=SC2016
# `rehone pgo update`, with real git and a build server on loopback.
# shellcheck source=tests/servers.sh
. "$TESTS/servers.sh"

others=({hwbinder,hwuimacro,hwuimicro,skia_nanobench}{,_64}.profraw)

# bundle NAME FILE...: the folder $HERE/NAME and $HERE/NAME.zip. Each file has 33 counts.
bundle() {
	[ -x "$HERE/write" ] || gcc "$FIXTURES/raw_profile.c" -o "$HERE/write"
	rm -rf "${HERE:?}/$1" "$HERE/$1.zip" && mkdir "$HERE/$1"
	local file
	for file in "${@:2}"; do
		"$HERE/write" 8 "$([[ $file == *_64* ]] && echo 64 || echo 32)" little >"$HERE/$1/$file"
	done
	(cd "$HERE" && zip -qr "$1.zip" "$1")
}

new_repository() {
	git init -qb main . && echo 1 >staged && echo 1 >modified && git add . && git commit -qm start
	echo 2 >staged && git add staged && echo 2 >modified
}

repository_state() { git for-each-ref && git symbolic-ref HEAD && git ls-files -s && git status --porcelain --ignored && tree_state; }
counts_in() { rehone pgo show --json - "$1" | jq .total_count; }

serve_build_77() {
	start_build_server
	bundle dex2oat 1.profraw 2_64.profraw && bundle others "${others[@]}"
	cp "$HERE"/*.zip "$SERVED/files"
}

test_each_benchmark_gets_a_commit_with_nothing_else_in_it() {
	new_repository && bundle dex2oat a.profraw b_64.profraw c.profraw && bundle hwui "${others[@]}" && bundle hwbinder "${others[@]}"
	local before
	before=$(repository_state)
	ends 0 pgo update 77 ALL --from "$HERE" --dry-run && same "$(repository_state)" "$before"
	ends 0 pgo update 77 ALL --from "$HERE" -b 1234 --add-do-not-merge
	same "$(git branch --show-current) $(git rev-list --count HEAD) $(git rev-list --count main)" 'update-profiles-77 4 1'
	same "$(git log -3 --reverse --name-only --format= | xargs)" 'art/dex2oat_arm_arm64.profdata hwui/hwui.profdata hwbinder/hwbinder.profdata'
	same "$(for file in art/* hwui/* hwbinder/*; do counts_in "$file"; done | xargs)" '99 198 66'
	same "$(git status --porcelain | xargs)" 'M modified M staged'
	git log -1 --format=%B | tr '\n' '|' | grep '^\[DO NOT MERGE\] Update PGO profiles for hwbinder||.*build 77.*||Bug: http://b/1234|Test: '

	before=$(repository_state)
	ends 0 pgo update 77 ALL --from "$HERE/{benchmark}.zip" && same "$(repository_state)" "$before"
	git checkout -q main
	ends 0 pgo update 77 hwui --from "$HERE/hwui" && same "$(git rev-list --count HEAD)" 4
}

test_the_old_profile_is_replaced_whatever_its_name() {
	new_repository && bundle raw {1..6}.profraw
	local update=(pgo update 77 dex2oat --from "$HERE/raw.zip" --use-current-branch)
	ends 0 "${update[@]}" --profdata-suffix 2026
	bundle raw {1..5}.profraw
	ends 0 "${update[@]}" --profdata-suffix 2026 && same "$(counts_in art/*.2026)" 165
	git log -1 --format=%B | grep 'overlap with the old profile is 100.0%'
	ends 0 "${update[@]}" --profdata-suffix 2027 && same "$(echo art/*) $(git ls-files art)" "$(echo art/dex2oat_arm_arm64.profdata.2027{,})"

	bundle raw 1.profraw
	ends 1 "${update[@]}" && says "only 20% of the old one's counts"
	echo mine >>art/dex2oat_arm_arm64.profdata.2027
	ends 2 "${update[@]}" --force && says 'would overwrite what is not committed'
	git checkout -q art
	ends 0 "${update[@]}" --force --skip-cleanup && same "$(counts_in art/*) $(git branch --show-current)" '33 main'
	test -s "$(json .scratch)/dex2oat.profdata"
}

test_a_failure_at_any_step_changes_nothing() {
	new_repository && bundle dex2oat a.profraw && bundle hwui "${others[@]}" && bundle hwbinder hwbinder.profraw
	local before update=(pgo update 77 ALL --from "$HERE")
	before=$(repository_state)
	ends 2 "${update[@]}" && says 'lacks hwbinder_64.profraw, which hwbinder needs'
	bundle hwbinder "${others[@]}" && rm "$HERE/hwbinder.zip" && truncate -s 100 "$HERE/hwbinder/hwbinder.profraw"
	ends 2 "${update[@]}" && says 'hwbinder.profraw.*cut short'
	bundle hwbinder "${others[@]}"
	printf '#!/bin/sh\n! grep hwbinder "$1"\n' >.git/hooks/commit-msg && chmod +x .git/hooks/commit-msg
	ends 3 "${update[@]}" && says 'commit-msg hook refused'
	rm .git/hooks/commit-msg
	for lock in index HEAD; do
		touch .git/$lock.lock
		ends 3 "${update[@]}" && says "$lock.lock"
		rm .git/$lock.lock
	done
	GIT_AUTHOR_NAME='' ends 2 "${update[@]}" && says 'does not know who is committing'
	ends 2 pgo update 'a b' hwui && ends 2 pgo update 77 hwiu && says 'Choose from dex2oat, hwui, hwbinder and ALL'
	same "$(repository_state)" "$before"
}

test_in_a_repo_checkout_repo_starts_the_branch() {
	new_repository && bundle raw a.profraw && mkdir "$HERE/.repo" "$HERE/bin"
	printf '#!/bin/sh\necho "$*" >%q/called && git checkout -qb "$2"\n' "$HERE" >"$HERE/bin/repo" && chmod +x "$HERE/bin/repo"
	printf '#!/bin/sh\nexit 1\n' >.git/hooks/pre-commit && chmod +x .git/hooks/pre-commit
	PATH=$HERE/bin:$PATH ends 3 pgo update 77 dex2oat --from "$HERE/raw" && same "$(git branch)" '* main'
	mv .git/hooks/{pre-commit,commit-msg} && printf '#!/bin/sh\necho Change-Id: I1 >>"$1"\n' >.git/hooks/commit-msg
	PATH=$HERE/bin:$PATH ends 0 pgo update 77 dex2oat --from "$HERE/raw"
	same "$(<"$HERE/called") $(git log -1 --format='%(trailers:key=Change-Id)' update-profiles-77)" 'start update-profiles-77 . Change-Id: I1'
}

test_unsafe_or_misshapen_zips_are_refused() {
	new_repository && bundle raw a.profraw
	refused() { ends 2 pgo update 77 dex2oat --from "$HERE/bad.zip" && says "$1" && rm "$HERE/bad.zip"; }
	pack() { (cd "$HERE" && zip -qy bad.zip "$@"); }
	pack raw/a.profraw raw/../write && refused 'leads out of it'
	pack raw/a.profraw && sed -i 's|raw/a.profraw|/aw/a.profraw|g' "$HERE/bad.zip" && refused 'has an absolute path'
	ln -s a.profraw "$HERE/raw/link" && pack raw/link && refused 'is a link'
	pack -j raw/a.profraw && refused 'has no top folder'
	cp -R "$HERE"/{raw,more} && pack {raw,more}/a.profraw && refused 'several top folders: raw, more'
	truncate -s 100M "$HERE/raw/zeros" && pack raw/zeros && refused 'would expand to over 250 times'
	head -c 100 "$HERE/raw.zip" >"$HERE/bad.zip" && refused 'damaged archive'
	mv "$HERE"/{more,__MACOSX} && pack {raw,__MACOSX}/a.profraw
	ends 0 pgo update 77 dex2oat --from "$HERE/bad.zip" && holds '.benchmarks[0].total_count == 33'
}

test_the_build_api_and_where_the_token_goes() {
	new_repository && serve_build_77
	ends 3 pgo update 77 ALL --api-url "$API/v3" && says 'needs credentials \(HTTP 401.*REHONE_TOKEN'
	REHONE_TOKEN=wrong1 ends 3 pgo update 77 ALL --api-url "$API/v3" && says 'credentials are refused' && never grep wrong1 "$HERE/stderr"
	ends 2 pgo update 77 ALL --api-url "$API/v3" --token-command true && says 'the token command is empty'
	same "$(wc -l <"$SERVED/log")" 2
	REHONE_TOKEN=hunter2 ends 3 pgo update 78 ALL --api-url "$API/v3" && says 'not there \(HTTP 404: no such build'
	ends 0 pgo update 77 ALL --api-url "$API/v3" --token-command 'echo hunter2' -v
	holds '[.benchmarks[].total_count] == [66, 198, 66]' && never grep -e hunter2 -e s3cret "$HERE/stderr"
	same "$(grep -c "^$(<"$SERVED/store-port") GET [^ ]* $" "$SERVED/log")" 2

	printf '%s\n' 'build-target: own' 'benchmarks:' '  mine: {artifact: "r*.zip", files: "skia*", output: pgo/mine.profdata}' >rehone.yml
	printf '# a comment\r\nmachine other password no\r\nmachine 127.0.0.1\r\n  login me password "hunter2"\r\n' >"$HERE/netrc"
	ends 0 pgo update 77 mine --api-url "$API/v4/" --netrc "$HERE/netrc" && same "$(counts_in pgo/mine.profdata)" 66
	REHONE_TOKEN=hunter2 ends 0 pgo update 77 mine --from "$API/moved/others.zip"
	never grep "^$(<"$SERVED/store-port") .*hunter2" "$SERVED/log"
}

test_faults_of_a_server_are_retried_or_explained() {
	new_repository && serve_build_77
	local update=(pgo update 77 hwui --from "$API/files/others.zip" --timeout 1s --dry-run)
	printf '%s\n' 429 500 drop empty >"$SERVED/faults"
	ends 0 "${update[@]}" && same "$(grep -c 'trying again' "$HERE/stderr")" 4
	printf '%s\n' stall inside-503 >"$SERVED/faults"
	ends 0 "${update[@]}" && says 'sent nothing for 1 s' && says 'HTTP 503: said in the body'
	echo inside-403 >"$SERVED/faults"
	ends 3 "${update[@]}" && says 'HTTP 403: said in the body' && never grep 'trying again' "$HERE/stderr"
	echo html >"$SERVED/faults"
	ends 3 "${update[@]}" && says 'is not a zip'
	printf '%s\n' 500 500 500 500 500 >"$SERVED/faults"
	ends 3 "${update[@]}" && says 'the server failed .* each of 5 attempts'
}
