# shellcheck shell=sh
# Runs on an Android device, with the tools of any version since 6. $0 is the step, and REHONE_* describe the app.
#   save      Keeps what we are about to change, once, and prints the command that puts it back.
#   cache     Prints a directory that the app may write to.
#   time      Starts the app for each URL, and prints what `am` and the kernel say of it.
#   evict     The same, with its files taken out of the page cache first.
#   exercise  The same, but lets it run and swipes. With the arguments AGENT PLAN EVENTS IMAGE..., traces it.
package=$REHONE_PACKAGE
# It is gone when the next rehone starts.
state=${REHONE_HOME}files/app-$package

fail() {
	echo "$*"
	exit 1
}

as_app() {
	if [ "$REHONE_ROOT" ]; then "$@"; else run-as "$package" "$@"; fi
}

installed_files() {
	pm path "$package" 2>/dev/null | while read -r line; do echo "${line#package:}"; done
}

cache_directory() {
	data=$(dumpsys package "$package" | grep -m 1 'dataDir=') || fail "$package is not installed"
	as_app true || fail "$package must be debuggable, or adb must run as root"
	echo "${data#*dataDir=}/cache/rehone"
}

# Takes paths as they are, in single quotes.
quote() {
	printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"
}

save() {
	mkdir -p "$state" || exit
	[ -e "$state/saved" ] || echo "am force-stop $package"
	if [ "$REHONE_APK" ] && [ ! -e "$state/saved-app" ]; then
		original=$(installed_files)
		case $original in
		'' | /system/* | /system_ext/* | /product/* | /vendor/*) echo "pm uninstall $package || true" ;;
		*.apk?*) fail "$package is installed from several APKs, which could not be put back. Uninstall it first" ;;
		*)
			cp "$original" "$state/original.apk" || exit
			echo "pm install -r -d -t $(quote "$state/original.apk") | grep -q Success"
			;;
		esac
		: >"$state/saved-app"
	fi
	kept=$state/flags-${REHONE_FLAGS_FILE##*/}
	if [ "$REHONE_FLAGS_FILE" ] && [ ! -e "$kept.saved" ]; then
		if [ -e "$REHONE_FLAGS_FILE" ]; then
			cp "$REHONE_FLAGS_FILE" "$kept" || exit
			echo "cat $(quote "$kept") >$(quote "$REHONE_FLAGS_FILE")"
		else
			echo "rm -f $(quote "$REHONE_FLAGS_FILE")"
		fi
		: >"$kept.saved"
	fi
	: >"$state/saved"
}

# `am` ends with 0 on most failures.
start() {
	url=$1
	set -- -p "$package"
	[ -z "$REHONE_ACTIVITY" ] || set -- -n "$package/${REHONE_ACTIVITY#*/}"
	[ -z "$url" ] || set -- "$@" -a android.intent.action.VIEW -d "$url" --ez create_new_tab true
	said=$(am start -W "$@" 2>&1 </dev/null)
	case $said in
	*'Warning: Activity not started'* | *'LaunchState: WARM'* | *'LaunchState: HOT'*) fail "$said
The start was not cold." ;;
	*'Status: ok'*) echo "$said" ;;
	*) fail "$said" ;;
	esac
}

# Its first start does work that later ones do not.
install() {
	[ "$(cat "$state/installed" 2>/dev/null)" != "$REHONE_APK_HASH" ] || return 0
	rm -f "$state/installed"
	if [ "$REHONE_APK" ]; then
		said=$(pm install -r -d -t "$REHONE_APK" 2>&1)
		case $said in *Success*) ;; *) fail "$said" ;; esac
	fi
	am force-stop "$package"
	said=$(start "$(echo "$REHONE_URLS" | head -n 1)") || fail "$said"
	sleep "$REHONE_WAIT"
	echo "$REHONE_APK_HASH" >"$state/installed"
}

swipe() {
	size=$(wm size | tail -n 1)
	size=${size##* }
	x=$((${size%x*} / 2)) y=$((${size#*x} / 4)) count=0
	while [ $((count += 1)) -le "$REHONE_SWIPES" ]; do
		input swipe $x $((3 * y)) $x $y </dev/null || exit
	done
}

report() {
	pid=$(pidof "$package") || fail "$package has died. See \`adb logcat -b crash\`"
	pid=${pid%% *}
	stat=$(cat "/proc/$pid/stat") || return 0
	# shellcheck disable=SC2086 # Split into its fields.
	set -- ${stat##*)}
	printf 'minor-faults %s\nmajor-faults %s\nuser-ticks %s\nsystem-ticks %s\n' "$8" "${10}" "${12}" "${13}"
	as_app cat "/proc/$pid/io" 2>/dev/null </dev/null
	grep VmHWM "/proc/$pid/status" | { read -r _ kib _ && echo "peak-kib $kib"; }
	return 0
}

launch() {
	echo "$REHONE_URLS" | while read -r url; do
		am force-stop "$package" </dev/null
		[ "$0" != evict ] || installed_files | while read -r apk; do "$REHONE_AGENT" evict "$apk" "${apk%/*}"/lib/*/*.so; done
		start "$url"
		[ "$0" != exercise ] || sleep "$REHONE_WAIT"
		[ "$0" != exercise ] || [ "$REHONE_SWIPES" = 0 ] || swipe
		report
	done
	status=$?
	am force-stop "$package" </dev/null
	return $status
}

# The app's user may read nothing of ours, and gets files through pipes only.
# shellcheck disable=SC2002,SC2016
trace() {
	directory=$(cache_directory) || fail "$directory"
	directory=$directory-trace agent=$1 plan=$2 events=$3
	shift 3
	for file in "$agent" "$plan" "$@"; do
		cat "$file" | as_app sh -c 'mkdir -p "$0" && cat >"$0/$1" && chmod 700 "$0/$1"' "$directory" "${file##*/}" || exit
	done
	as_app sh -c 'cd "$0" && exec "./$1" attach "$2" events "$3"' "$directory" "${agent##*/}" "${plan##*/}" "$package" |
		{ read -r _ && launch; }
	status=$?
	as_app cat "$directory/events" | cat >"$events"
	as_app rm -r "$directory"
	return $status
}

as_collector() {
	case $REHONE_COLLECT_FROM in */"$package"/*) as_app "$@" ;; *) "$@" ;; esac
}

for_collected() {
	as_collector ls "$REHONE_COLLECT_FROM" 2>/dev/null | while read -r name; do
		[ -z "${1:-}" ] || as_collector cat "$REHONE_COLLECT_FROM/$name" </dev/null | cat >"$1/$name" || exit
		as_collector rm -f "$REHONE_COLLECT_FROM/$name" </dev/null
	done
}

case $0 in
save) save ;;
cache) cache_directory ;;
*)
	# The first word stands for the program's name.
	[ -z "$REHONE_FLAGS_FILE" ] || printf '_ %s\n' "$REHONE_FLAGS" >"$REHONE_FLAGS_FILE" || exit
	install
	am force-stop "$package"
	[ -z "$REHONE_COLLECT_FROM" ] || for_collected
	if [ $# -gt 0 ]; then trace "$@"; else launch; fi || exit
	[ -z "$REHONE_COLLECT_FROM" ] || { mkdir -p "$REHONE_COLLECT_TO" && for_collected "$REHONE_COLLECT_TO"; }
	;;
esac
