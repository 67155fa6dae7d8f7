# shellcheck shell=bash disable=SC2016
# Comparing saved results.

# around VALUE [COUNT]: a JSON list of samples within 0.4% of VALUE.
around() { jq -nc --argjson value "$1" --argjson count "${2:-12}" '[range($count) | $value * (1 + (. % 9 - 4) / 1000)]'; }

# art FILE NAME=VALUE...
art() {
	local pair
	for pair in "${@:2}"; do
		jq -n --arg name "${pair%=*}" --argjson samples "$(around "${pair#*=}")" '{($name): $samples}'
	done | jq -s add >"$1"
}

row() { holds ".comparisons[] | select(.name == \"$1\") | $2"; }
near() { echo "($1 - $2 | fabs) < 1e-6"; }

write_suites() {
	art old.json a/x/one=100 a/x/two=200 a/y=300 b=400 gone=1
	art new.json a/x/one=50 a/x/two=400 a/y=300 b=404.8 added=1
}

test_changes_and_geometric_means() {
	write_suites
	ends 0 compare old.json new.json
	holds '.comparisons | map(.verdict) == ["faster", "slower", "equivalent", "slower"]'
	row a/x/one "$(near .ratio 0.5) and .low < 0.5 and .high > 0.5 and .high < 0.51 and $(near .old_median 99.85) and .old_samples == 12"
	holds '.geomeans | map([.name, .count]) == [["overall", 4], ["a", 3], ["a/x", 2]]'
	holds "$(near '.geomeans[2].ratio' 1) and $(near '.geomeans[0].ratio' 'pow(1.012; 0.25)')"
	holds '[.only_in_old[].name, .only_in_new[].name] == ["gone", "added"]'
	prints '1 faster, 2 slower, 1 equivalent, 0 undecided'
	prints '^a/x/two .* \+100.0% .* slower$'
}

test_filters_and_sorting() {
	write_suites
	ends 0 compare old.json new.json --sort change --significant
	holds '.comparisons | map(.name) == ["a/x/two", "b", "a/x/one"]'
	holds '.geomeans[0].count == 4'
	ends 0 compare old.json new.json --filter 'a/*' --exclude two
	holds '(.comparisons | map(.name)) == ["a/x/one", "a/y"] and .only_in_old == []'
	ends 2 compare old.json new.json --filter nothing
}

test_fail_if_slower() {
	write_suites
	ends 1 compare old.json new.json --fail-if-slower 2% --export-markdown comment.md
	says 'slower by more than 2%: a/x/two$'
	grep -F '| `a/x/two` |' comment.md
	ends 0 compare old.json new.json --fail-if-slower 2% --exclude two
	ends 1 compare old.json old.json new.json --fail-if-slower 1% --exclude two
	says ': b$'

	echo '{"a": [1.0, 1.1]}' >few-old.json
	echo '{"a": [2.0, 2.1]}' >few-new.json
	ends 2 compare few-old.json few-new.json --fail-if-slower 2%
	says 'too few samples'
	ends 2 compare old.json few-new.json --fail-if-slower 2%
	says 'no benchmark in common'
}

# Six samples that lie wholly apart have p = 0.002: enough for one benchmark, but not for one of thirty.
test_verdicts_are_corrected_for_their_number() {
	jq -n --argjson samples "$(around 100 6)" '[range(30) | {"b\(.)": $samples}] | add' >old.json
	jq '.b0 |= map(. * 2)' old.json >new.json
	ends 0 compare old.json new.json --filter b0
	row b0 '.verdict == "slower"'
	ends 0 compare old.json new.json --export-markdown -  --json result.json
	prints '<details><summary>No change shown'
	jq -e '.comparisons[0].verdict == "undecided"' result.json
}

test_one_file_gives_its_summary() {
	echo '{"a/x": [1, 2, 9], "a/y": [8, 8, 8]}' >one.json
	ends 0 compare one.json --export-csv out.csv
	holds '.benchmarks[0] | [.median, .deviation, .mean, .min, .max, .samples] == [2, 1, 4, 1, 9, 3]'
	holds "$(near '.geomeans[1].median' 4)"
	grep -x 'one.json,a/x,,false,2,1,4,1,9,3' out.csv
}

test_our_own_results() {
	rehone bench -r 8 --metric speed -n app --json old.json 'echo speed: $((1000 + $$ % 3)) ops/s'
	rehone bench -r 8 --metric speed -n app --json new.json 'echo speed: 2 ops/ms'
	ends 0 compare old.json new.json
	row app '.verdict == "faster" and .unit == "ops/s" and .new_median == 2000 and .higher_is_better'
	ends 0 compare old.json new.json --metric rss
	row app '.unit == "B" and .old_median > 1e5'
	ends 2 compare old.json new.json --metric colour
	says 'no benchmark in old.json has a sample of colour'
}

test_results_of_format_1_stay_readable() {
	ends 0 compare "$FIXTURES/results-format-1.json"
	holds '.benchmarks | map([.name, .unit, .median, .samples]) == [["old", "ms", 20, 2], ["new", "ms", 10, 2]]'
}

test_hyperfine() {
	hyperfine -N -r 8 --export-json old.json --export-csv old.csv 'sleep 0.01'
	rehone bench -r 8 --json new.json 'sleep 0.2'
	ends 0 compare old.json new.json
	row 'sleep 0.01' "$(near .old_median "$(jq '.results[0].median' old.json)") and .verdict == \"slower\""
	ends 2 compare old.csv new.json
	says 'holds summaries, not samples'
}

# google UNIT TIME
google() {
	cat <<-EOF
		{"context": {"load_avg": [0.5, 0.25], "caches": [{"size": 32768}], "executable": "C:\\\\b\\u00e9nch"},
		"benchmarks": [
		$(around "$2" | jq -r --arg unit "$1" '.[] | {name: "BM_Copy/8", run_name: "BM_Copy/8", run_type: "iteration",
			real_time: ., cpu_time: (. / 2), time_unit: $unit, items_per_second: (1e9 / .)} | "\(.),"')
		{"name": "BM_Copy/8", "run_name": "BM_Copy/8", "run_type": "iteration", "real_time": NaN, "ratio": -Infinity, "time_unit": "$1"},
		{"name": "BM_Copy/8_mean", "run_name": "BM_Copy/8", "run_type": "aggregate", "aggregate_name": "mean", "real_time": 1e9, "time_unit": "$1"},
		{"name": "BM_Copy/8_cv", "run_name": "BM_Copy/8", "run_type": "aggregate", "aggregate_name": "cv", "real_time": NaN, "time_unit": "$1"},
		{"name": "BM_Only_stddev", "run_name": "BM_Only", "run_type": "aggregate", "aggregate_name": "stddev", "real_time": 1, "time_unit": "$1"},
		{"name": "BM_Only_median", "run_name": "BM_Only", "run_type": "aggregate", "aggregate_name": "median", "real_time": $2, "time_unit": "$1"},
		{"name": "BM_Broken", "run_name": "BM_Broken", "error_occurred": true, "error_message": "no disk", "real_time": 0, "time_unit": "$1"}
		]}
	EOF
}

test_google_benchmark() {
	google ns 2000 >old.json
	google us 3 >new.json
	ends 0 compare old.json new.json
	holds '.comparisons | map(.name) == ["BM_Copy/8", "BM_Only"]'
	row BM_Copy/8 "$(near .ratio 1.5) and .unit == \"ns\" and .old_samples == 12 and .verdict == \"slower\""
	row BM_Only "$(near .ratio 1.5) and .verdict == \"undecided\""
	holds '.not_comparable[0].name == "BM_Broken (before: no disk)"'
	ends 0 compare old.json --metric cpu_time
	holds "$(near '.benchmarks[0].median' 998.5)"
	ends 0 compare old.json old.json --metric items_per_second
	row BM_Copy/8 .higher_is_better
}

# jmh FACTOR RATE-UNIT RATE
jmh() {
	jq -n --argjson forks "$(around "$1" 6)" --arg unit "$2" --argjson rates "$(around "$3" 6)" '[
		{benchmark: "a.B.run", mode: "thrpt", params: {size: "8", kind: "x"},
			primaryMetric: {score: "NaN", scoreUnit: $unit, rawData: [$rates[] | [. - 0.1, . + 0.1, "NaN"]]}},
		{benchmark: "a.B.run", mode: "sample", params: {kind: "x", size: "8"},
			primaryMetric: {scoreUnit: "us/op", rawDataHistogram: [$forks[] | [[[., 3], [. * 5, 1]]]]}}]'
}

test_jmh() {
	jmh 1 ops/s 1000 >old.json
	jmh 2 ops/ms 2 >new.json
	ends 0 compare old.json new.json
	row a.B.run/kind=x/size=8 "$(near .ratio 2) and .verdict == \"faster\" and .old_samples == 6"
	row 'a.B.run/kind=x/size=8 (sample)' "$(near .old_median 1.997) and .verdict == \"slower\" and .unit == \"us/op\""
	# Twice the throughput and twice the time cancel.
	holds "$(near '.geomeans[0].ratio' 1)"
}

test_art_testing() {
	local shape='{benchmarks: {"benchmarks/micro/Base64.Encode": $times}, "compilation statistics": {"a.apk": {
		"compilation times": $times, "memory statistics": {($arena): [4096]}, "oat size": {".text": [$size], ".bss": [0]}}}}'
	jq -n --argjson times "$(around 800)" --arg arena 'arena alloc' --argjson size 1000 "$shape" >old.json
	jq -n --argjson times "$(around 400)" --arg arena '(threads: 1) arena alloc' --argjson size 1100 "$shape" >new.json
	ends 0 compare old.json new.json
	holds '.comparisons | map(.verdict) == ["faster", "faster", "equivalent", "slower", "equivalent"]'
	row 'compilation statistics/a.apk/oat size/.text' "$(near .ratio 1.1) and .unit == \"B\""

	printf '\xef\xbb\xbf"benchmarks/micro/Base64.Encode",%s,,\r\n\r\n,,\r\n' "$(around 400 | tr -d '[]')" >new.csv
	ends 0 compare old.json new.csv
	row benchmarks/micro/Base64.Encode "$(near .ratio 0.5)"
}

test_bad_files() {
	refuses() {
		printf '%b' "$1" >bad
		ends 2 compare bad
		says "$2"
	}
	refuses '' 'bad holds no benchmarks'
	refuses '{"name": "package", "version": "1"}' 'bad holds no benchmarks'
	refuses '{"results": [\n{"times": [1, 2' 'bad:2: not valid JSON: it is cut short'
	refuses '{"a": [1 2]}' 'not valid JSON'
	refuses '{"a": [1.5.2]}' 'not a number'
	refuses '{"a": [1]} {"a": [2]}' 'more after its end'
	refuses "$(printf '{"a":%.0s' {1..5000})" 'nested deeper than the limit'
	refuses '{"format": 2, "results": []}' 'from a later rehone'
	refuses 'a,1,2\nb,1,x\n' "bad:2: 'x' is not a number"
	refuses 'a;1,5;2,5\n' 'semicolons'
	refuses '\xff\xfe{\0}\0' 'UTF-16'
	ends 2 compare missing.json
}
