#include "target/adb.h"

#include "base/fields.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "base/progress.h"
#include "base/text.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

enum {
	RESTART_SECONDS = 30,
};

struct Adb {
	char *program;
	char *serial;
	// A line of adb's arguments for each change to take back. Every rehone that uses the device shares the lock on
	// it.
	char *journal_path;
	Descriptor journal;
	Strings *reversed;
};

static char *run(const char *const *argv, GError **error)
{
	g_autofree char *output = process_capture(argv, NULL, error);
	return output ? text_replace(output, "\r", "") : NULL;
}

const char *adb_serial(const Adb *adb)
{
	return adb->serial;
}

Strings *adb_command(const Adb *adb, const char *const *arguments)
{
	Strings *argv = strings_from(STRV(adb->program, "-s", adb->serial));
	strings_add_all(argv, arguments);
	return argv;
}

static char *ask(const Adb *adb, const char *const *arguments, GError **error)
{
	g_autoptr(Strings) argv = adb_command(adb, arguments);
	return run(strings_strv(argv), error);
}

static bool check_state(const char *serial, const char *state, GError **error)
{
	if (g_str_equal(state, "unauthorized") || g_str_equal(state, "authorizing"))
		return fail(error, REHONE_ERROR_FAILED,
			    "the device %s is unauthorized. Unlock it, and allow debugging from this computer", serial);
	if (g_str_has_prefix(state, "no permissions"))
		return fail(error, REHONE_ERROR_FAILED,
			    "this user may not open the device %s. Add a udev rule for it, or join the group plugdev",
			    serial);
	return g_str_equal(state, "device") ||
	       fail(error, REHONE_ERROR_FAILED, "the device %s is %s. Boot Android on it, or plug it in again", serial,
		    state);
}

static char *choose_device(const char *program, const char *wanted, GError **error)
{
	g_autofree char *list = run(STRV(program, "devices"), error);
	g_autoptr(Strings) serials = strings_new();
	const char *state = NULL;
	for (char *rest = list, *line; list && (line = text_next_line(&rest));) {
		const char *serial = strsep(&line, "\t");
		if (line)
			strings_add(serials, serial);
		if (line && (!wanted || g_str_equal(serial, wanted)))
			state = line;
	}
	g_autofree char *names = strings_summary(serials);
	if (list && serials->len == 0)
		fail(error, REHONE_ERROR_FAILED,
		     "no device is connected%s%s. Plug one in with USB debugging on, or run `adb connect`",
		     wanted ? ", so neither is " : "", wanted ? wanted : "");
	else if (list && !state)
		fail(error, REHONE_ERROR_FAILED, "the device %s is not found. adb has %s", wanted, names);
	else if (!wanted && serials->len > 1)
		fail(error, REHONE_ERROR_INPUT,
		     "more than one device is connected: %s. Choose with --target adb:SERIAL, or ANDROID_SERIAL",
		     names);
	else if (list && check_state(wanted = wanted ? wanted : serials->pdata[0], state, error))
		return g_strdup(wanted);
	return NULL;
}

Adb *adb_open(const char *program, const char *serial, GError **error)
{
	g_autofree char *found = g_find_program_in_path(program ? program : "adb");
	if (!found) {
		fail(error, REHONE_ERROR_INPUT, "there is no %s. Install adb, or name it with --adb-path",
		     program ? program : "adb on PATH");
		return NULL;
	}
	serial = serial ? serial : g_getenv("ANDROID_SERIAL");
	char *chosen = choose_device(found, serial && *serial ? serial : NULL, error);
	if (!chosen)
		return NULL;
	Adb *adb = g_new(Adb, 1);
	g_autofree char *name = g_uri_escape_string(chosen, NULL, FALSE);
	g_autofree char *directory = g_build_filename(g_get_user_cache_dir(), "rehone", "adb", NULL);
	*adb = (Adb){ g_steal_pointer(&found), chosen, g_build_filename(directory, name, NULL), -1, strings_new() };
	directory_create(directory, NULL);
	adb->journal = open(adb->journal_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	flock(adb->journal, LOCK_SH);
	return adb;
}

void adb_close(Adb *adb)
{
	g_autofree char *text = flock(adb->journal, LOCK_EX | LOCK_NB) == 0 ? text_read(adb->journal_path, NULL) : NULL;
	g_auto(GStrv) lines = g_strsplit(text ? g_strchomp(text) : "", "\n", -1);
	int signal = interrupt_take();
	for (guint i = g_strv_length(lines); i-- > 0;) {
		g_auto(GStrv) arguments = g_strsplit(lines[i], " ", -1);
		g_free(ask(adb, (const char *const *)arguments, NULL));
	}
	if (signal)
		raise(signal);
	if (text && ftruncate(adb->journal, 0) != 0)
		progress_warn("cannot empty %s", adb->journal_path);
	descriptor_close(&adb->journal);
	g_ptr_array_unref(adb->reversed);
	g_free(adb->program);
	g_free(adb->serial);
	g_free(adb->journal_path);
	g_free(adb);
}

static bool plan_undo(const Adb *adb, const char *arguments, GError **error)
{
	return dprintf(adb->journal, "%s\n", arguments) > 0 ||
	       fail_errno(error, REHONE_ERROR_FAILED, "cannot write %s", adb->journal_path);
}

bool adb_push(const Adb *adb, const char *path, const char *destination, GError **error)
{
	g_autofree char *output = ask(adb, STRV("push", path, destination), error);
	return output != NULL;
}

bool adb_become_root(Adb *adb, const char *what, GError **error)
{
	// It ends with 0 whatever the answer.
	g_autofree char *answer = plan_undo(adb, "unroot", error) ? ask(adb, STRV("root"), error) : NULL;
	if (!answer)
		return false;
	g_autoptr(GTimer) timer = g_timer_new();
	while (!strstr(answer, "cannot") && g_timer_elapsed(timer, NULL) < (double)RESTART_SECONDS) {
		g_autofree char *identity = ask(adb, STRV("shell", "id"), NULL);
		if (identity && g_str_has_prefix(identity, "uid=0"))
			return true;
		if (!interrupt_check(error))
			return false;
		g_usleep(G_USEC_PER_SEC / 4);
	}
	return fail(error, REHONE_ERROR_FAILED,
		    "%s needs root, and the device %s has refused `adb root`: %s. Use a userdebug build", what,
		    adb->serial, answer);
}

bool adb_reverse(Adb *adb, guint device_port, guint host_port, GError **error)
{
	g_autofree char *from = g_strdup_printf("tcp:%u", device_port);
	g_autofree char *to = g_strdup_printf("tcp:%u", host_port);
	g_autofree char *both = g_strconcat(from, to, NULL);
	if (strings_contain(adb->reversed, both))
		return true;
	strings_add(adb->reversed, both);
	g_autofree char *removal = g_strconcat("reverse --remove ", from, NULL);
	g_autofree char *output = plan_undo(adb, removal, error) ? ask(adb, STRV("reverse", from, to), error) : NULL;
	return output != NULL;
}
