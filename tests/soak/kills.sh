# shellcheck shell=bash
# A hundred moments for each command and signal. tests/cli/survival.sh has a few.
# shellcheck source=tests/kills.sh
. "$TESTS/kills.sh"

test_optimize_int() {
	survives_kills optimize INT 100
}

test_optimize_kill() {
	survives_kills optimize KILL 100
}

test_publish_int() {
	survives_kills publish INT 100
}

test_publish_kill() {
	survives_kills publish KILL 100
}

test_update_int() {
	survives_kills update INT 100
}

test_update_kill() {
	survives_kills update KILL 100
}

test_optimize_on_a_full_disk() {
	survives_a_full_disk optimize {0..1000..40}
}
