# shellcheck shell=bash disable=SC2016
# Options and rehone.yml.

# refuses YAML MESSAGE
refuses() {
	printf '%b' "$1" >rehone.yml
	ends 2 optimize
	says "$2"
	never test -e rehone-out
}

test_mistakes_in_the_file_name_their_line() {
	refuses 'build: make\n\nbinnary: app\n' "rehone.yml:3: unknown key 'binnary'. Did you mean 'binary'\?"
	refuses 'Build: make\n' "Did you mean 'build'"
	refuses 'train:\n  - command: a\n    wieght: 2\n' "rehone.yml:3: unknown key 'wieght'. Did you mean 'weight'"
	refuses 'build: a\nbuild: b\n' "rehone.yml:2: 'build' is given twice"
	refuses 'train:\n  - $BIN -e print: 1\n' 'rehone.yml:2: .* Quote the whole value'
	refuses 'build: echo a: b\n' 'rehone.yml:1: .*single quotes'
	refuses 'train:\n\t- a\n' 'Indent with spaces'
	refuses 'train:\n  - name: empty\n' 'rehone.yml:2: this workload has no command'
	refuses 'train:\n  - {command: a, weight: "1,5"}\n' "weight '1,5' is not a number"
	refuses 'goal: quick\n' "rehone.yml:1: goal: 'quick' is not a goal"
	refuses 'budget: soon\n' "rehone.yml:1: budget: 'soon' is not a time"
	refuses 'build: a\n---\nbinary: b\n' 'a second document'
	refuses 'build: caf\xe9\n' 'Save the file as UTF-8'
	refuses "build: $(printf '[%.0s' {1..5000})" 'nested deeper than the limit'
	refuses 'build: a\nbinary: b\ntrain: {command: c, outputs: ../x}\n' 'must lie below'
	refuses 'build: a\nbinary: b\ntrain: {command: c, outputs: .}\n' 'must lie below'
}

test_files_from_other_systems_read_the_same() {
	local clean='# Settings\nbuild: |\n  echo one\n  exit 41\n\nbinary: app\ntrain: $BIN\ngoal: Speed\n' file
	printf '%b' "$clean" >"$HERE/clean"
	sed 's/$/\r/' "$HERE/clean" >"$HERE/crlf"
	printf '\xef\xbb\xbf' | cat - "$HERE/crlf" >"$HERE/bom"
	iconv -t UTF-16 "$HERE/crlf" >"$HERE/utf16"
	for file in clean crlf bom utf16; do
		cp "$HERE/$file" rehone.yml
		ends 3 optimize
		says 'the build exited with status 41'
	done
}

test_options_override_the_file() {
	printf 'build: exit 41\nbinary: app\ntrain: $BIN\n' >rehone.yml
	ends 3 optimize --build 'exit 42'
	says 'status 42'
}

test_bad_usage() {
	local good=(--build make --binary app --train '$BIN')
	exits 2 rehone
	exits 2 rehone optimise
	says "Did you mean 'optimize'"
	exits 2 rehone optimize --binry app
	says 'Did you mean --binary'
	ends 2 optimize --binary app --train x
	says 'no build command'
	ends 2 optimize --build make --binary app
	says 'no training workload'
	ends 2 optimize "${good[@]}" extra
	ends 2 optimize "${good[@]}" --stages pgo,fast
	says "no stage 'fast'"
	ends 2 optimize "${good[@]}" --binary /usr/bin/true
	says 'outside the project'
	ends 2 optimize --build 'make O=$OUT' --binary app --train x
	says 'must be in it'
	ends 2 optimize "${good[@]}" --target nowhere
}

commands() { rehone --help | sed -n 's/^  \([a-z]*\( [a-z]*\)\?\)  .*/\1/p'; }

test_every_command_has_help_with_an_example() {
	local command
	while read -ra command; do
		exits 0 rehone "${command[@]}" --help
		prints "rehone ${command[*]}"
		prints '^Example'
	done < <(commands)
}

test_the_manual_has_every_option() {
	local command option
	while read -ra command; do
		for option in $(rehone "${command[@]}" --help | grep -oE '^  (-., )?--[a-z0-9-]+' | grep -oE -- '--.*' | grep -vx -e --help); do
			grep -qrE -- "$option\b" "$TESTS/../docs" "$TESTS/../README.md" || fail "the manual lacks $option of ${command[*]}"
		done
	done < <(commands)
}
