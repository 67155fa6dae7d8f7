# shellcheck shell=bash disable=SC2016
# `rehone publish`, `fetch` and `check`.
# shellcheck source=tests/servers.sh
. "$TESTS/servers.sh"

commit_sample() {
	use_sample && echo '*.gcda' >.gitignore
	git init -qb main . && git add -A && git commit -qm sample
}

clone() { rm -rf "$HERE/clone" && git clone -q "$HERE/project" "$HERE/clone" && cd "$HERE/clone" || return; }
committed_kinds() { git ls-files profiles | sed 's/.*\.//' | sort -u | xargs; }

test_publish_commits_the_profiles_alone_and_pushes_on_request() {
	commit_sample && git init -q --bare "$HERE/remote" && git remote add origin "$HERE/remote"
	ends 2 publish && says 'there are no profiles'
	echo '# mine' >>Makefile && git add Makefile
	optimize 0 --build make --binary app --stages pgo,order --publish
	git log -1 --format=%B | grep -E "Training workloads, .*: -[0-9.]+%, a ratio of $(printf %.3f "$(json .ratio)")"
	same "$(git status --porcelain) $(committed_kinds)" 'M  Makefile functions gcda gitattributes gitignore json order'
	ends 0 publish && holds '.published.commit == null' && same "$(git ls-remote origin)" ''

	jq '.total_count /= 6 | .stages |= .[:1]' profiles/*/manifest.json >"$HERE/manifest" && cp "$HERE/manifest" profiles/*/manifest.json && rm profiles/*/app.order
	ends 1 publish && says "only 17% of the old one's counts"
	printf '#!/bin/sh\nexit 1\n' >"$HERE/remote/hooks/pre-receive" && chmod +x "$HERE/remote/hooks/pre-receive"
	ends 3 publish --force --push && says 'the push failed' && same "$(git rev-list --count HEAD)" 2
	rm "$HERE/remote/hooks/pre-receive"
	ends 0 publish --force --push --branch bot
	same "$(git ls-remote origin | xargs) $(committed_kinds)" "$(git rev-parse HEAD) refs/heads/bot functions gcda gitattributes gitignore json"
}

test_a_directory_as_the_bucket() {
	echo "bucket: $HERE/bucket" >rehone.yml && commit_sample
	optimize 0 --build make --binary app --stages pgo,order --publish
	same "$(git status --porcelain) $(committed_kinds)" ' gitattributes gitignore json sha1'
	local order=(profiles/*/app.order)
	cmp "${order[0]}.sha1" <(sha1sum <"${order[0]}" | head -c 40)

	clone
	ends 0 build && holds '.profile.share == 1' && same "$(git status --porcelain profiles)" ''
	printf '\xef\xbb\xbf%s\r\n' "$(tr a-f A-F <"${order[0]}.sha1")" >"$HERE/pointer" && cp "$HERE/pointer" "${order[0]}.sha1"
	ends 0 fetch && holds '.fetched == [] and .pointers > 3'
	echo old | tee "${order[0]}" profiles/*/pgo.functions "$HERE/bucket/$(<profiles/*/pgo.functions.sha1)"
	ends 3 fetch && says 'has the wrong hash' && same "$(cat "${order[0]}" profiles/*/pgo.functions | xargs)" 'old old'

	# A new run leaves no pointer to the old files, and publishing mends the bucket.
	cd "$HERE/project" || return
	optimize 0 --build make --binary app --stages pgo,order --fresh && never test -e "${order[0]}.sha1"
	ends 0 publish && clone && ends 0 fetch
	rm rehone.yml
	ends 2 publish && says 'pointers to a bucket'
	rm "${order[0]}"
	ends 2 build && says 'app.order is kept in a bucket'
}

test_s3() {
	start_s3 && commit_sample
	optimize 0 --build 'make CC=clang-19 CXX=clang++-19' --binary app --stages pgo
	AWS_SECRET_ACCESS_KEY=wrong ends 3 publish --bucket s3://profiles/app && says 'credentials are refused \(HTTP 403.*AWS_SECRET'
	same "$(git rev-list --count HEAD)" 1
	ends 0 publish --bucket s3://profiles/app -v && says 'PUT ' && never grep hunter2 "$HERE/stderr"
	ends 0 publish --bucket s3://profiles/app -v && never grep 'PUT ' "$HERE/stderr"
	local key
	key=profiles/app/$(cat profiles/*/pgo.profdata.sha1)
	cmp profiles/*/pgo.profdata <(s3 GET "$key")
	never curl -sf "$AWS_ENDPOINT_URL/$key"

	clone
	ends 3 fetch --bucket s3://profiles/other && says 'HTTP 404'
	ends 0 build --bucket s3://profiles/app && holds '.profile.share == 1'
	rm profiles/*/pgo.profdata && s3 PUT "$key" -d spoilt
	ends 3 fetch --bucket s3://profiles/app && says 'has the wrong hash' && never test -e profiles/*/pgo.profdata

	ends 3 optimize --build 'echo it broke; false' --binary app --train '$BIN' --publish --debug-bucket s3://profiles/debug
	s3 GET "$(json '.debug_files[5:]')/00/build.log" | grep 'it broke'
}

test_google_storage_and_a_push_with_netrc() {
	start_build_server && commit_sample
	export STORAGE_EMULATOR_HOST=$API
	optimize 0 --build make --binary app --stages order
	git remote add origin "$API/remote.git" && echo 'machine 127.0.0.1 login me password hunter2' >"$HERE/netrc"
	ends 3 publish --push --netrc "$HERE/netrc" -v && never grep hunter2 "$HERE/stderr"
	grep "remote.git.* Basic $(printf me:hunter2 | base64)" "$SERVED/log"
	ends 3 publish --bucket gs://bucket && says 'gcloud auth'
	REHONE_TOKEN=hunter2 ends 0 publish --bucket gs://bucket
	clone && ends 0 fetch --bucket gs://bucket --token-command 'echo hunter2' && cmp profiles/*/app.order "$HERE"/project/profiles/*/app.order
}

# check_follows_edits BUILD
check_follows_edits() {
	use_sample
	optimize 0 --build "$1" --binary app --stages pgo,order
	sed -i '1i // A new line.' src/*.c && echo 'int added(void); int added(void) { return 1; }' >>src/sum.c
	local before
	before=$(tree_state)
	ends 0 check --strict && holds '.fits and .profile.share == 1 and .order.share == 1 and .warnings == []'
	same "$(tree_state)" "$before"

	sed -i 's/\bcount_letters\b/tally_letters/' src/* include/*
	ends 1 check --threshold 99% && says 'no longer fit: only' && prints 'count_letters'
	holds '.profile | .costliest[0].name == "count_letters" and (.costliest[0].share + .share - 1 | fabs) < 0.01'
	ends 0 check --threshold 20% && ends 0 build --floor 20% && prints 'counts used \(lost: 1 of'
	ends 1 build --floor 99%
}

test_check_with_gcc() {
	check_follows_edits make
}

test_check_with_clang() {
	check_follows_edits 'make CC=clang-19 CXX=clang++-19'
}

test_check_tells_of_another_compiler_and_of_an_order_from_another_profile() {
	use_sample
	optimize 0 --build make --binary app --stages pgo,order
	ends 1 check --build 'make CC=clang-19 CXX=clang++-19' && says 'built by .*clang-19'
	ends 0 optimize --train 'pace $BIN sum 3000' --build make --binary app --stages pgo
	sed -i 's/"compiler": "gcc [0-9.]*"/"compiler": "gcc 12.0.1"/' profiles/*/manifest.json
	ends 0 check && prints 'profiles are from gcc 12.0.1' && prints 'order was made under another PGO profile'
	ends 1 check --strict
}
