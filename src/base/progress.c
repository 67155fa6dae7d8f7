#include "base/progress.h"

#include "base/shell.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define WIPE_LINE "\r\033[K"

static struct {
	bool verbose;
	bool drawn;
	char *step;
	char *detail;
	gint64 started_us;
} state;

static bool on_terminal(void)
{
	return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void wipe(void)
{
	if (state.drawn)
		fputs(WIPE_LINE, stderr);
	state.drawn = false;
}

void progress_set_verbose(bool verbose)
{
	state.verbose = verbose;
}

void progress_tick(void)
{
	if (!state.step || !on_terminal())
		return;
	struct winsize window = { 0 };
	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	int seconds = (int)((g_get_monotonic_time() - state.started_us) / G_USEC_PER_SEC);
	g_autofree char *line = g_strdup_printf("%d:%02d %s%s%s", seconds / 60, seconds % 60, state.step,
						state.detail ? ": " : "", state.detail ? state.detail : "");
	// A line that wraps cannot be wiped.
	g_autofree char *cut = g_strndup(line, (window.ws_col ? window.ws_col : 80) - 1U);
	g_autofree char *valid = g_utf8_make_valid(cut, -1);
	fprintf(stderr, WIPE_LINE "%s", valid);
	state.drawn = true;
}

void progress_end(void)
{
	wipe();
	g_clear_pointer(&state.step, g_free);
	g_clear_pointer(&state.detail, g_free);
}

void progress_quiet_step(const char *name)
{
	progress_end();
	state.step = g_strdup(name);
	state.started_us = g_get_monotonic_time();
	progress_tick();
}

void progress_step(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *name = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	progress_quiet_step(name);
	if (!on_terminal())
		fprintf(stderr, "%s\n", name);
}

void progress_detail(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_free(state.detail);
	state.detail = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	progress_tick();
}

G_GNUC_PRINTF(2, 0) static void say(const char *prefix, const char *format, va_list arguments)
{
	g_autofree char *line = g_strdup_vprintf(format, arguments);
	wipe();
	fprintf(stderr, "%s%s\n", prefix, line);
}

void progress_say(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	say("", format, arguments);
	va_end(arguments);
}

void progress_warn(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	say("warning: ", format, arguments);
	va_end(arguments);
}

void progress_command(const char *const *argv)
{
	if (state.verbose) {
		g_autofree char *command = shell_join(argv);
		progress_say("+ %s", command);
	}
}
