# shellcheck shell=bash disable=SC2016
# Using stored profiles: `rehone build` and `rehone flags`.

test_flags_by_hand_give_the_same_code_with_gcc() {
	use_sample
	echo '*.gcda' >.gitignore
	optimize 0 --build make --binary app
	local shipped
	shipped=$(code_hash "$(json .binary)")
	enter_clone
	make CFLAGS="-O2 -Wall -Werror -Iinclude $(rehone flags --cflags)" LDFLAGS="$(rehone flags --ldflags)"
	same "$(code_hash app)" "$shipped"
}

test_flags_by_hand_give_the_same_code_with_clang() {
	use_sample
	optimize 0 --build 'make CC=clang-19 CXX=clang++-19' --binary app
	local shipped flags
	shipped=$(code_hash "$(json .binary)")
	flags=$(rehone flags)
	make CC="clang-19 $flags" CXX="clang++-19 $flags"
	same "$(code_hash app)" "$shipped"
}

test_each_compiler_has_its_own_profiles() {
	use_sample
	optimize 0 --build make --binary app --stages pgo
	ends 1 build --build 'make CC=clang-19 CXX=clang++-19'
	says 'not optimised: it was built by .*clang-19, and the profiles are for .*gcc'
	make clean

	optimize 0 --build 'make CC=clang-19 CXX=clang++-19' --binary app --stages pgo
	ends 2 build
	says 'made by different commands'
	ends 0 build --build make
	holds '(.toolchain | test("gcc")) and .profile.share == 1'
	exits 0 rehone flags --compiler clang-19
	prints 'clang-19/pgo.profdata'
}

test_any_command_runs_with_the_profiles() {
	use_sample
	optimize 0 --build make --binary app --stages pgo,order
	local shipped
	shipped=$(code_hash "$(json .binary)")
	ends 0 build -- make install DESTDIR="$HERE/root"
	same "$(code_hash "$HERE/root/bin/app")" "$shipped"
	ends 3 build -- make no-such-target
	ends 3 build -- sh -c "make clean; make CC=$(command -v gcc) CXX=$(command -v g++)"
	says 'flags did not reach'
}

test_json_on_standard_output_is_only_json() {
	use_sample
	optimize 0 --build make --binary app --stages lto
	same "$(rehone build --json - | jq -r .binary)" "$PWD/app"
}

test_a_profile_that_no_longer_fits_fails_the_build() {
	use_sample
	optimize 0 --build 'make CC=clang-19 CXX=clang++-19' --binary app --stages pgo
	sed -i -E 's/\b(sum_mixed|count_letters|mix|scramble|longest_run|is_vowel)\b/new_\1/g' src/* include/*
	echo 'unsigned new_longest_run(unsigned n) { return n; }' | cat <(echo '#include "sample.h"') - >src/runs.cc
	ends 1 build
	says "not optimised: only [0-9.]+% of the profile's counts used"
}

test_an_order_that_is_not_applied_fails_the_build() {
	use_sample
	optimize 0 --build make --binary app --stages order
	ends 1 build --build 'make CFLAGS="-O2 -Iinclude -Dsum_mixed=a -Dcount_letters=b -Dlongest_run=c -Dmix=d -Dscramble=e -fno-function-sections"'
	says 'not optimised: only [0-9.]+% of the ordered code in place'
}

test_damaged_profiles_are_refused() {
	ends 2 build
	says 'there are no profiles'
	use_sample
	optimize 0 --build make --binary app --stages order
	cp -R profiles "$HERE/intact"

	sed -i 's/$/\r/' profiles/*/app.order
	ends 2 build
	says 'app.order has changed since it was stored'
	rm profiles/*/app.order
	ends 2 flags
	says 'app.order is in the manifest, but missing'
	cp -R "$HERE/intact/." profiles
	sed -i 's|"app.order"|"../app.order"|' profiles/*/manifest.json
	ends 2 build
	says 'not a manifest that rehone wrote'
	sed -i 's/"format": 1/"format": 99/' profiles/*/manifest.json
	ends 2 build
	says 'format 99.*Upgrade rehone'
}

test_a_build_command_with_a_secret_is_not_stored() {
	use_sample
	optimize 0 --build 'API_TOKEN=hunter2 make' --binary app --stages lto
	prints 'build command may hold a secret'
	never grep -r hunter2 profiles
	ends 2 build
	ends 0 build --build make
}
