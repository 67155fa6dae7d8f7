# shellcheck shell=bash disable=SC2016
# `rehone profile`, on recordings that perf makes here and on ones that fixtures/perf_data.c writes.

export HOME=$HERE

needs_perf() { perf record -q -N -e cpu-clock -o "$HERE/probe" true || skip "perf cannot record here"; }
build_hot() { cp -n "$FIXTURES/hot.c" . && "${CC:-gcc}" -O2 -g hot.c -o hot "$@"; }
record() { perf record -q -N -e cpu-clock -F 5000 -o perf.data "$@"; }
top_symbol() { same "$(json '.events[0].symbols[0].name')" "$1"; }
symbol() { json "[.events[0].symbols[] | select(.name == \"$1\").$2] | add"; }

describe() {
	[ -x "$HERE/perf_data" ] || gcc "$FIXTURES/perf_data.c" -o "$HERE/perf_data"
	"$HERE/perf_data" "$@"
}

# drive PAGE SEARCH: what fixtures/drive_page.js saw, for `json` and `holds`.
drive() {
	local options=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync "--user-data-dir=$HERE/browser") title
	[ "$(id -u)" != 0 ] || options+=(--no-sandbox)
	{ cat "$1" && echo '<script>' && cat "$FIXTURES/drive_page.js" && echo '</script>'; } >"$HERE/driven.html"
	title=$(chromium "${options[@]}" --dump-dom "file://$HERE/driven.html#$2" 2>/dev/null | sed -n 's|^<title>\(.*\)</title>|\1|p')
	printf '%b\n' "${title//%/\\x}" | tee "$HERE/result.json"
}

test_public_recordings() {
	local data=$TESTS/../../shared/data/perf-data name figures file count=0
	[ -d "$data" ] || skip "there is no ../shared/data/perf-data"
	while IFS='|' read -r _ name _ _ figures _; do
		file=$(find "$data" -name "$(basename "${name//[\` ]/}")")
		ends "$([ "$figures" = ' none ' ] && echo 2 || echo 0)" profile report --children -n 1 "$file"
		same " $(json '.events | map("\(.name) \(.samples) / \(.period)") | join("; ") | if . == "" then "none" else . end') " "$figures"
		count=$((count + 1))
	done < <(grep '^| `' "$data/SOURCES.md")
	same $count 44

	cd "$data/simpleperf" || exit
	ends 0 profile report --cpu 2-6,16 perf.data && holds '.events[0].samples == 1806'
	ends 0 profile report perf_with_symbols.data && same "$(symbol 'func2(int, int)' self_samples)" 360
	ends 0 profile report perf_with_symbols_for_nonzero_minvaddr_dso.data && same "$(symbol memcpy self_samples)" 316
	ends 0 profile report --children perf_display_bitmaps.data && same "$(symbol MterpInvokeVirtual total_period)" 51500000
	ends 0 profile report --children --sort binary --binary libart.so perf_display_bitmaps.data
	holds '.events[0].binaries | map([.total_period, .self_period]) == [[63500000, 43250000]]'
	ends 0 profile report --thread BusyThread perf_with_jit_symbol.data
	holds '.events[0] | .samples == 151 and .symbols[0].binary == "[JIT app cache]"'
	ends 0 profile report perf_with_generic_git_symbols.data && top_symbol generic_jit_symbol_one
	ends 0 profile report --children perf_with_trace_offcpu.data && prints '38\.76%.*SleepFunction'
	ends 0 profile report --symbol _dl_addr perf_with_add_counter.data
	holds '.derived_events | map(.symbols[0].self_period) == [175099, 140443]'
	ends 0 profile report aggregatable_perf1.data && same "$(symbol 'BusyThreadFunc(void*)' self_samples)" 8993
	ends 0 profile report --sort thread perf_with_multiple_pids_and_tids.data
	holds '.events[0].threads[] | select(.tid == 17445).pid == 17441'
	ends 0 profile report ../linux/perf.data.remmap-3.2 && holds '.events[0].symbols[0].binary | endswith("libfoo.so")'
}

test_counts_equal_those_of_perf() {
	needs_perf && build_hot
	record -g -- sh -c './hot 10; sort /usr/include/*.h >/dev/null'
	ends 0 profile report perf.data
	diff <(json '.events[0].symbols | map(select(.name | test("@plt|unknown|^_init$") | not)) | group_by(.mangled // .name)[] |
		"\(.[0] | .mangled // .name) \(map(.self_samples) | add)"' | sort) \
		<(perf script -G -F ip,sym --no-demangle | awk '$2 !~ /@plt|unknown|^_init$/ { n[$2]++ } END { for (s in n) print s, n[s] }' | sort)
}

test_every_linker_and_layout_gives_the_same_symbol() {
	needs_perf
	local linker layout
	for linker in bfd lld-19; do
		for layout in '-fPIE -pie' '-fno-PIE -no-pie'; do
			# shellcheck disable=SC2086 # Two flags.
			CC=clang-19 build_hot "-fuse-ld=$linker" $layout
			record --call-graph dwarf ./hot 5
			ends 0 profile report && top_symbol hot
			ends 0 profile report --callers hot && holds '.events[0].callers | map(.name) == ["outer"]'
		done
	done
}

test_reports_by_each_key() {
	needs_perf && build_hot -fno-omit-frame-pointer
	record --call-graph dwarf ./hot 10
	ends 0 profile report --children
	holds ".events[0].samples * 0.9 < $(symbol main total_samples) and .too_thin == false and .notes == []"
	same "$(symbol outer total_samples)" "$(($(symbol hot total_samples) + $(symbol warm total_samples) + $(symbol outer self_samples)))"
	ends 0 profile report --callees outer && holds '.events[0].callees[:2] | map(.name) == ["hot", "warm"]'
	ends 0 profile report --inline && holds '.events[0].symbols[0] | .name == "mix" and .inlined'
	ends 0 profile report --inline --callers mix && holds '.events[0].callers[:2] | map(.name) == ["hot", "warm"]'
	ends 0 profile report --sort line && holds '.events[0].lines[0].line | test("/hot.c:(9|15)$")'
	ends 0 profile report --sort binary && holds ".events[0].binaries[0].name == \"$PWD/hot\""
	ends 0 profile report --sort process && holds '.events[0].processes | map(.name) == ["hot"]'
	ends 0 profile report --symbol 'w*m' --binary hot && holds '.events[0].symbols | map(.name) == ["warm"]'
	ends 2 profile report --symbol absent && says 'nothing that was sampled matches'
	ends 2 profile report --thread absent && says 'passes the filters'
	ends 2 profile report --callers absent && says "no stack has a function that matches 'absent'"
}

test_a_moved_or_rebuilt_binary_is_named_and_refused() {
	needs_perf && build_hot
	record ./hot 5
	local id
	id=$(readelf -n hot | awk '/Build ID/ { print $3 }')
	mkdir elsewhere && mv hot elsewhere
	ends 0 profile report && prints "$PWD/hot \(build id $id\): it is not there" && prints 'too thin to trust'
	build_hot -O1
	ends 0 profile report && prints 'another build, so its symbols are refused' && top_symbol '[unknown]'
	ends 0 profile report --symfs elsewhere && top_symbol hot

	build_hot -Wl,--build-id=none
	record ./hot 5
	ends 0 profile report && top_symbol hot
	build_hot -Wl,--build-id=none -O1 && touch perf.data
	ends 0 profile report && prints 'symbols are refused'
}

test_symbols_from_beside_and_inside_a_stripped_binary() {
	needs_perf && build_hot
	objcopy --only-keep-debug hot hot.dbg && strip hot && cp hot bare
	record ./hot 5
	ends 0 profile report && prints 'it is stripped' && prints 'too thin to trust: .*no symbol'
	objcopy --add-gnu-debuglink=hot.dbg hot
	ends 0 profile report --sort line && holds '.events[0].lines[0].line | test("hot.c")'
	objcopy -S -K hot -K warm hot.dbg inner && xz inner && objcopy --add-section .gnu_debugdata=inner.xz bare hot
	ends 0 profile report && top_symbol hot
	mkdir symbols && mv hot.dbg symbols/hot.debug && rm hot
	ends 0 profile report --symfs symbols && top_symbol hot
}

test_cut_short_piped_and_compressed_recordings() {
	needs_perf && build_hot
	record -g ./hot 5
	ends 0 profile report
	local samples data_end
	samples=$(json '.events[0].samples')
	data_end=$(od -An -j40 -N16 -tu8 perf.data | awk '{ print $1 + $2 }')
	head -c "$data_end" perf.data >killed.data
	dd if=/dev/zero of=killed.data bs=1 seek=48 count=8 conv=notrunc
	ends 0 profile report killed.data && prints 'cut short' && top_symbol hot && holds ".events[0].samples == $samples"
	head -c $((data_end - 2001)) perf.data >half.data
	ends 0 profile report half.data && prints 'cut short' && holds ".events[0].samples < $samples"
	dd if=/dev/zero of=perf.data bs=1 seek=$((data_end - 4000)) count=1000 conv=notrunc
	ends 2 profile report && says 'perf.data is damaged in the record at byte'

	record -z -g ./hot 5
	ends 0 profile report --children && holds '.events[0].samples > 100' && prints ' hot$'
	perf record -q -N -e cpu-clock -o - ./hot 5 | ends 0 profile report - && top_symbol hot
	ends 2 profile report hot.c && says 'hot.c is not a perf.data file'
}

test_records_out_of_order_in_either_byte_order_and_across_payloads() {
	mkdir -p symfs/tmp && printf '1000 100 old\r\n\n0x1000 0x100 first one\n1100 100 second' >symfs/tmp/perf-10.map
	printf '%s\n' 'sample 0 10 10 9 1 1010' 'map 10 8 1000 1000 0 /later' 'sample 0 10 10 5 20 1010 1100 1101' 'lost 3' \
		'map 10 2 1000 1000 0 //anon' 'comm 10 10 1 early' 'comm 10 10 7 late' >records
	{ echo 'event cycles' && cat records; } >whole
	describe pipe <whole >pipe.data
	describe swapped <whole >swapped.data
	{ echo 'event cycles' | describe pipe && describe pipe <records | zstd | describe compressed; } >split.data
	local file
	for file in pipe swapped split; do
		ends 0 profile export --format folded --symfs symfs -o - $file.data
		# A return address belongs to the call before it.
		same "$(sort "$HERE/stdout")" $'early;second;first one;first one 20\nlate;[later] 1'
		holds '.lost_samples == 3'
		says 'too thin to trust: cycles has fewer than 100 samples'
	done
	echo 'event cycles' | describe pipe >none.data
	ends 2 profile report none.data && says 'none.data has no samples'
}

test_events_side_by_side() {
	{
		printf '%s\n' 'event cycles' 'event instructions' 'symbol 1000 100 _ZN3foo3barEi' \
			'symbol 1100 100 _RNvCs1234_7mycrate3foo' 'map 10 1 1000 1000 0 //anon'
		for time in $(seq 20); do printf 'sample %s 10 10 %s %s %s\n' 0 "$time" 300 1010 0 "$time" 100 1110 1 "$time" 150 1010; done
	} | describe simpleperf >perf.data
	ends 0 profile report
	prints '75.00% +100.00% +0.50 .*foo::bar\(int\)$' && prints '25.00% +0.00% +- .*mycrate::foo$'
	ends 0 profile report --event instructions && holds '.events | map(.name) == ["instructions"]'
}

test_a_library_inside_an_apk() {
	mkdir -p lib/x86_64 && gcc -O2 -shared -fPIC "$FIXTURES/hot.c" -o lib/x86_64/libhot.so && zip -q0X base.apk lib/x86_64/libhot.so
	local start address
	start=$(grep -abo -m1 $'\x7fELF' base.apk | head -1 | cut -d: -f1)
	address=$(nm lib/x86_64/libhot.so | awk '$3 == "warm" { print $1 }')
	rm -r lib
	printf 'event cycles\nmap 10 1 100000 10000 %x /data/app/base.apk\nmap 10 1 200000 10000 0 %s\nsample 0 10 10 2 1 %x\nsample 0 10 10 2 1 %x\n' \
		"$start" '/data/app/base.apk!/lib/x86_64/libhot.so' $((0x100000 + 0x$address)) $((0x200000 + 0x$address)) | describe pipe >perf.data
	ends 0 profile report --symfs .
	holds '.events[0].symbols == [{name: "warm", binary: "/data/app/base.apk!/lib/x86_64/libhot.so", self_samples: 2, self_period: 2}]'
}

test_plt_entries_have_the_names_that_objdump_gives() {
	local flags address name
	for flags in -fuse-ld=bfd -fuse-ld=lld-19 '-fcf-protection -Wl,-z,ibtplt'; do
		# shellcheck disable=SC2086 # May be two flags.
		clang-19 -O0 -shared -fPIC $flags -Wl,-z,separate-code,-z,max-page-size=4096 -D_GNU_SOURCE "$FIXTURES/perf_data.c" -o libx.so
		objdump -dF -j .plt -j .plt.sec libx.so | sed -n 's/^[0-9a-f]* <\([a-z_]*@plt\)> (File Offset: \(.*\)):/\2 \1/p' >entries
		while read -r address name; do printf 'sample 0 10 10 2 %d %x\n' "$address" "$address"; done <entries |
			cat <(printf 'event cycles\nmap 10 1 0 100000 0 /libx.so\n') - | describe pipe >perf.data
		ends 0 profile report --symfs .
		holds '.events[0].samples > 3'
		diff <(json '.events[0].symbols[] | "\(.self_period) \(.name)"' | sort) \
			<(while read -r address name; do echo "$((address)) $name"; done <entries | sort)
	done
}

test_annotate() {
	needs_perf && build_hot
	record ./hot 10
	ends 0 profile annotate --top 1
	holds '.events[0].functions[0] | .name == "hot" and ([.source, .code | map(.samples) | add] | unique) == [.self_samples]'
	prints ' 9 .*The hot line' && prints 'hot.c:9 +div'
	ends 0 profile annotate --symbol outer --symbol warm --full && prints '^warm in hot' && prints ' ret'
	mkdir before && cp hot.c before && echo >>hot.c
	ends 0 profile annotate && prints 'hot.c has changed since the build' && lacks 'The hot line'
	ends 0 profile annotate --source-dir before && prints 'The hot line'
}

# cross_built TRIPLE FLAG...: a library at 0, whose addresses are its offsets.
cross_built() {
	printf '%s\n' 'volatile int v;' '__attribute__((noinline)) static int leaf(int x) { return x * v + 7; }' \
		'__attribute__((noinline)) static int middle(int x) { return leaf(x) + 1; }' 'int top(int x) { return middle(x) + 2; }' >cross.c
	clang-19 "--target=$1" "${@:2}" -O2 -g -shared -fPIC -nostdlib -fuse-ld=lld-19 -Wl,-z,separate-loadable-segments cross.c -o libcross.so
}
address_of() { printf '%x' $((0x$(llvm-nm-19 libcross.so | awk -v name="$1" '$3 == name { print $1 }') + ${2:-0})); }
after_call_in() { llvm-objdump-19 -d "--disassemble-symbols=$1" libcross.so | grep -A1 -w bl | awk -F: 'END { print $1 }' | tr -d ' '; }

test_annotate_and_unwind_for_arm() {
	local kind
	for kind in 'aarch64-linux-gnu -O2 bl.*<leaf>' 'armv7a-linux-gnueabihf -marm bl.*<leaf>' 'armv7a-linux-gnueabihf -mthumb adds.*r0,.#1'; do
		read -r -a words <<<"$kind"
		cross_built "${words[@]:0:2}"
		printf 'event cycles\nmap 10 1 0 100000 0 /libcross.so\nsample 0 10 10 2 1 %s\n' "$(address_of middle)" | describe pipe >perf.data
		ends 0 profile annotate --full --symfs . && prints "cross.c:3 +${words[2]}" && prints '100.0% +3 .*middle'
	done
	# In leaf, with x29, x30, the stack pointer and the pc. middle has saved a signed return address.
	cross_built aarch64-linux-gnu -mbranch-protection=pac-ret -fno-omit-frame-pointer -momit-leaf-frame-pointer
	printf 'event cycles\narch aarch64\nmap 10 1 0 100000 0 /libcross.so\nstack 10 2 1e0000000 7000 %s 7000 %s %s 0 0\n' \
		"$(after_call_in middle)" "$(address_of leaf 4)" "0 $(printf %x $((0x5a << 48 | 0x$(after_call_in top))))" | describe pipe >perf.data
	ends 0 profile export --format folded --symfs . -o - && prints '^:10;top;middle;leaf 1$'
}

test_diff_of_two_builds() {
	needs_perf && build_hot
	record -g ./hot 5 && mv perf.data old.data
	gcc -O3 -g -fno-omit-frame-pointer hot.c -o other
	record --call-graph dwarf ./other 5 60
	ends 0 profile diff --flamegraph diff.html old.data perf.data
	holds '.events[0] | .ratio > 2 and (.symbols[0] | .name == "warm" and .verdict == "slower")'
	drive diff.html warm
	holds '(.[0] | test("^\\+.*from .* to ")) and (.[5][0] | (.[0] | startswith("+")) and .[3] == "warm")'
	ends 0 profile diff old.data old.data && prints 'No change is larger than sampling explains'
	describe pipe <"$FIXTURES/recording.txt" >cycles.data
	ends 2 profile diff old.data cycles.data && says 'no event in common'
}

test_exports_keep_totals_and_names() {
	local names=('void a.B.c(int, long)' 'a;b "c" \d' '</script><script>document.title=1</script><!--')
	{
		printf '%s\n' 'event cycles' 'comm 10 10 1 Jit thread pool' 'map 10 1 1000 1000 0 //anon'
		printf 'symbol %s 100 %s\n' 1000 "${names[0]}" 1100 "${names[1]}" 1200 "${names[2]}"
		printf 'sample 0 10 10 2 %s\n' '500 1210 1110 1010' '300 1110 1010 1010' '200 9000 1010'
	} | describe simpleperf >perf.data
	ends 0 profile export --format folded -o out.folded
	same "$(sort out.folded)" "$(printf 'Jit thread pool;void a.B.c(int, long);%s\n' '[perf-10.map] 200' \
		"a:b \"c\" \\d;${names[2]} 500" 'void a.B.c(int, long);a:b "c" \d 300' | sort)"

	ends 0 profile export --format pprof -o out.pb.gz
	gunzip <out.pb.gz | protoc --decode perftools.profiles.Profile -I /usr/share/gocode/src/github.com/google/pprof/proto profile.proto >decoded
	same "$(awk '$1 == "value:" { sum[n++ % 2] += $2 } END { print sum[0], sum[1] }' decoded)" '3 1000'
	grep -qF "string_table: \"${names[2]}\"" decoded
	grep -qF 'string_table: "a;b \"c\" \\d"' decoded
	never grep -qE '^ *[0-9]+[: ]' decoded

	ends 0 profile export --format flamegraph -o out.html
	drive out.html script
	holds '.[0] == "100.00%, 1 k, 3 samples: all" and (.[1] | contains(": void a.B.c(int, long) in")) and .[2:5] == [false, true, "Matched: 50.00%"]'
	same "$(json '.[5][0][3]')" "${names[2]}"
	holds '.[6] | startswith("50.00%, 500, 1 samples: </script>")'
}

test_record_keeps_the_status_and_what_is_needed_to_read_it() {
	needs_perf && build_hot
	echo typed | ends 7 profile record --cpu 0 --name 'a b' -- sh -c './hot 10; cat; grep Cpus_allowed_list /proc/self/status; exit 7'
	prints '^typed$' && prints 'Cpus_allowed_list:\s0$'
	local directory id
	directory=$(json .directory)
	id=$(readelf -n hot | awk '/Build ID/ { print $3 }')
	grep -qx "0x$id=$id/hot" "$directory/binary_cache/build_id_list"
	cmp hot "$directory/binary_cache/$id/hot"
	[[ $(json '.files[0]') == perf-out/*/a_b/cpu-c@(lock|ycles).perf.data ]] || fail "another name"
	[[ $(json '.files[0]') != *cpu-clock* ]] || says 'no hardware events here, so cpu-clock is recorded'
	build_hot -O1 && mv "$directory" "$HERE/moved"
	ends 0 profile report --callers hot "$HERE/moved" && holds '.events[0].callers[0].name == "outer"'
	ends 0 profile export -o page.html "$HERE/moved" && drive page.html hot && holds '.[7] | test("hot in hot.*The hot line.*div")'

	ends 0 profile record -e cpu-clock -e page-faults --call-graph fp -- ./hot 3
	ends 0 profile report && prints 'cpu-clock +page-faults +binary'
	ends 3 profile record -e no-such-event -- ./hot && says 'could not record no-such-event'
	ends 2 profile record -- ./absent && says './absent: command not found'
	same "$(find perf-out -mindepth 1 -maxdepth 1 | wc -l)" 1
}

test_an_interrupted_recording_is_whole() {
	needs_perf && build_hot
	set -m
	rehone profile record -- sh -c './hot 3; touch started; exec ./hot 100000' &
	wait_for test -e started
	kill -INT -- -$!
	wait $! || same $? 130
	never pgrep -f '^./hot 100000$'
	ends 0 profile report && top_symbol hot && lacks 'cut short'
}
