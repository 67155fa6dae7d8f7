# shellcheck shell=bash disable=SC2016
# The loop: what it keeps, what it refuses, and what it leaves behind.

sample=(--build make --binary app)

test_the_result_and_the_manifest() {
	use_sample
	git init -q . && git add -A && git commit -qm sample
	optimize 0 "${sample[@]}" --test 'TOKEN=hunter2 pace $BIN other 50'
	kept pgo lto order
	holds '.verdict == "faster" and .low <= .ratio and .ratio <= .high and .high < 1 and .rounds >= 30'
	holds '.measured_on == "test" and .train.verdict == "faster" and (.steps | length > 10)'
	prints '^test +test-1 +time .* faster$'
	same "$("$(json .binary)" sum 77)" "$("$(json .baseline)" sum 77)"
	json '.sha256 | to_entries[] | "\(.value)  \(.key)"' | sha256sum --check
	same "$(git status --porcelain)" '?? profiles/'

	local manifest
	manifest=profiles/$(gcc -dumpmachine)-gcc-$(gcc -dumpversion)/manifest.json
	jq -e --arg revision "$(git rev-parse HEAD)" '.format == 1 and .revision == $revision and (.compiler | test("^gcc ")) and
		.workloads == {train: ["train-1"], test: ["test-1"]} and .gain.test.wall_seconds.ratio < 1' "$manifest"
	never grep -r -e hunter2 -e "$PWD" -e partial-training profiles
	never grep hunter2 "$HERE/result.json"
}

test_without_tests_untrained_code_is_spared() {
	use_sample
	optimize 0 "${sample[@]}" --stages pgo
	prints 'This figure is from the training input'
	grep -q fprofile-partial-training profiles/*/manifest.json

	optimize 0 --build 'make CC=clang-19 CXX=clang++-19' --binary app --stages pgo
	llvm-profdata-19 show --all-functions profiles/*clang-19/pgo.profdata >"$HERE/functions"
	grep sum_mixed "$HERE/functions"
	never grep never_called "$HERE/functions"
}

test_harm_to_a_test_workload_brings_in_partial_training() {
	use_sample
	optimize 0 "${sample[@]}" --stages pgo --test 'pace -w gcda $BIN other 50'
	says 'pgo will not ship: over 2% worse than the baseline on test-1'
	kept pgo
	grep -q fprofile-partial-training profiles/*/manifest.json
}

test_harm_to_one_test_workload_brings_in_the_runner_up() {
	use_sample
	optimize 0 "${sample[@]}" --stages lto,order --test 'pace $BIN sum 5' --test 'pace -w .order $BIN other 50'
	kept lto
	reason order 'worse than the baseline on test-2'
}

test_a_stage_that_slows_training_is_dropped() {
	use_sample
	ends 0 optimize "${sample[@]}" --stages lto,order --train 'pace -w flto $BIN sum 5'
	kept order
	reason lto 'worse than baseline'
}

test_no_gain_returns_the_baseline_and_keeps_the_profiles() {
	use_sample
	optimize 0 "${sample[@]}" --stages lto
	local before
	before=$(find profiles -type f -printf '%p %T@\n')
	ends 0 optimize "${sample[@]}" --stages lto --train 'pace -w flto $BIN sum 5'
	prints 'No gain was proven'
	holds '.binary == .baseline and .ratio == 1 and .profiles == null'
	same "$(find profiles -type f -printf '%p %T@\n')" "$before"
}

test_some_stages_build_on_the_stored_others() {
	use_sample
	optimize 0 "${sample[@]}" --stages pgo,order
	local folder before
	folder=$(json .profiles)
	before=$(cat "$folder"/gcda/* | sha256sum)
	echo mine >"$folder/NOTES"
	echo mine >profiles/README
	optimize 0 "${sample[@]}" --stages lto
	kept pgo lto order
	reason pgo 'stored'
	holds '[.builds[].name] == ["baseline", "pgo+order", "pgo+lto+order"]'
	same "$(cat "$folder"/gcda/* | sha256sum)" "$before"

	# A whole run starts afresh, and removes only what the old manifest listed.
	ends 0 optimize "${sample[@]}" --train 'pace -w .order $BIN sum 5' --test 'pace $BIN sum 7' --stages pgo,lto,order
	grep -q '"lto"' "$folder/manifest.json"
	never test -e "$folder/app.order"
	same "$(cat "$folder/NOTES" profiles/README)" $'mine\nmine'
}

# A workload part that prints $1 for the baseline and $2 for every other variant.
unless_baseline() { echo "case \$OUT in */00) echo $1 ;; *) echo $2 ;; esac"; }

test_other_output_drops_a_variant() {
	use_sample
	optimize 0 "${sample[@]}" --stages lto --test "\$BIN sum 1; $(unless_baseline right wrong)"
	says "warning: lto is dropped: output differs.*line 2 has 'wrong', not 'right'"
	kept
	never test -e profiles
}

test_other_exit_status_drops_a_variant() {
	use_sample
	optimize 0 "${sample[@]}" --stages lto --test "\$BIN sum 1; exit \$($(unless_baseline 0 7))"
	reason lto 'exited with status 7'
}

test_output_is_compared_as_far_as_it_repeats() {
	use_sample
	local varying='pace $BIN sum 1; echo took=$(date +%N) ms; seq 40 | shuf >&2'
	optimize 0 "${sample[@]}" --stages lto --test "$varying"
	kept lto
	prints 'standard output varies from run to run'
	optimize 0 "${sample[@]}" --stages lto --test "$varying; $(unless_baseline 1 2)"
	reason lto "standard output of test-1: word 6 is '2', not '1'"
	optimize 0 "${sample[@]}" --stages lto --test "$varying; $(unless_baseline 1 2) >&2"
	reason lto 'standard error of test-1: its lines are not the same'
}

test_workloads_with_state() {
	use_sample
	echo precious >result.txt
	cat >rehone.yml <<-'EOF'
		build: make
		binary: app
		stages: lto
		train:
		  - name: unpack
		    prepare: echo 500 > $TMP/count
		    command: set -C; pace $BIN $MODE $(cat $TMP/count) > $TMP/sum && rm $TMP/count && cp $TMP/sum result.txt; exit 4
		    outputs: [$TMP/sum, result.txt]
		    env: {MODE: sum}
		    status: 4
	EOF
	local before
	before=$(tree_state)
	ends 0 optimize
	kept lto
	same "$(tree_state)" "$before"

	sed -i 's/; exit 4/; echo $OUT | tail -c 3 >> result.txt&/' rehone.yml
	ends 0 optimize
	reason lto 'output differs.*result.txt of unpack'
	same "$(cat result.txt)" precious
}

test_a_workload_that_changes_the_tree_stops_the_run() {
	use_sample
	optimize 3 "${sample[@]}" --test '$BIN sum 1 >litter.txt; touch Makefile'
	says 'workload test-1 changed files in your tree: Makefile, litter.txt'
	holds '[.builds[].name] == ["baseline"]'
}

test_a_log_of_our_own_output_is_not_a_change() {
	use_sample
	rehone optimize "${sample[@]}" --stages lto --train 'pace $BIN sum 1' 2>&1 | tee log.txt
	grep 'lto  *kept' log.txt
}

test_a_failed_build_shows_its_command_output_and_log() {
	use_sample
	echo 'not C' >>src/sum.c
	optimize 3 "${sample[@]}"
	says '^  \$ make$'
	says '^  \| .*sum.c.*error'
	grep -q 'src/main.c' "$(sed -n 's/^  full log: //p' "$HERE/stderr")"
	test -f rehone-out/builds/00/src/main.o
	holds '(.error | test("the build exited with status 2")) and .steps[0].name == "building baseline"'
}

test_a_broken_workload_fails_on_the_baseline() {
	use_sample
	optimize 3 "${sample[@]}" --test '$BIN sum 1; echo no such input >&2; exit 9'
	says 'workload test-1 \(baseline\) exited with status 9'
	says '^  \| no such input'
	says 'full log: .*test-1.stderr'
	holds '[.builds[].name] == ["baseline"]'
}

test_a_wrong_binary_name_lists_what_was_linked() {
	use_sample
	optimize 3 --build make --binary src/app
	says 'did not make src/app. It linked app'
}

test_a_workload_that_runs_another_binary_is_an_error() {
	use_sample
	make >/dev/null
	ends 3 optimize "${sample[@]}" --train './app sum 5'
	says 'wrong binary'
}

test_a_spent_budget_starts_no_stage() {
	use_sample
	optimize 0 "${sample[@]}" --budget 1ms
	reason pgo 'budget'
	holds '[.builds[].name] == ["baseline"]'
}

# Functions that run alternate with large ones that do not, so that an order has much to save.
write_scattered_program() {
	local i
	for i in $(seq 60); do
		echo "__attribute__((noinline)) int used$i(int x) { return x + $i; }"
		echo "void unused$i(void) { __asm__ volatile(\".fill 400000, 1, 0x90\"); }"
	done >big.c
	echo "int main(int x, char **v) { $(seq -f 'x = used%g(x);' 60) return x != 1831; }" >>big.c
}

test_goal_startup() {
	[ "$(stat -f -c %T .)" != tmpfs ] || skip "the build directory is in memory"
	write_scattered_program
	ends 0 optimize --build 'gcc -O2 big.c -o big' --binary big --train '$BIN' --goal startup --stages order
	kept order
	holds '.train.workloads[0].read_bytes | .verdict == "faster" and .optimised < .baseline'
}

test_goal_memory() {
	write_scattered_program
	ends 0 optimize --build 'gcc -O2 big.c -o big' --binary big --train '$BIN' --goal memory --stages order
	kept order
	holds '.ratio < 0.7 and .train.workloads[0].peak_rss_bytes.optimised < 5e6'
}

# interrupt_in SIGNAL OPTION...: starts a run whose build or workload hangs, and signals it.
interrupt_in() {
	local status=0
	rm -f "$HERE/stray"
	env --default-signal rehone optimize --json "$HERE/result.json" "${@:2}" &
	wait_for test -s "$HERE/stray"
	exits 3 rehone optimize "${@:2}"
	says 'another rehone'
	kill -"$1" $!
	wait $! || status=$?
	same "$status" $((128 + $(kill -l "$1")))
	wait_for test ! -e "/proc/$(cat "$HERE/stray")"
}

test_an_interrupt_leaves_no_process_and_no_change() {
	use_sample
	local hang="setsid sh -c 'echo \$\$ >$HERE/stray; exec sleep 600' & wait"
	interrupt_in INT --build "$hang" --binary app --train '$BIN'
	holds '.error == "interrupted"'

	echo precious >out.txt
	printf 'train:\n  command: |\n    echo x >out.txt; %s\n  outputs: out.txt\n' "$hang" >rehone.yml
	interrupt_in TERM "${sample[@]}"
	same "$(cat out.txt)" precious

	# After SIGKILL, the next run puts the file back.
	interrupt_in KILL "${sample[@]}"
	optimize 0 "${sample[@]}" --budget 1ms
	same "$(cat out.txt)" precious
}

test_progress_on_a_terminal_is_one_line() {
	use_sample
	TERM=xterm script -qec "rehone optimize --build 'sleep 1; make' --binary app --train '\$BIN sum 1' --budget 1ms" "$HERE/typed"
	grep -aq $'\r\033\\[K0:01 building baseline' "$HERE/typed"
	never grep -a $'building baseline\r$' "$HERE/typed"
}
