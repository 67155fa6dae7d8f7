#include "base/error.h"

#include <errno.h>

GQuark rehone_error_quark(void)
{
	return g_quark_from_static_string("rehone-error");
}

bool fail(GError **error, RehoneError code, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_propagate_error(error, g_error_new_valist(REHONE_ERROR, (int)code, format, arguments));
	va_end(arguments);
	return false;
}

bool fail_errno(GError **error, RehoneError code, const char *format, ...)
{
	const char *cause = g_strerror(errno);
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *what = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return fail(error, code, "%s: %s", what, cause);
}

bool fail_with(GError **error, GError *cause)
{
	g_propagate_error(error, cause);
	return false;
}

bool error_is(const GError *error, RehoneError code)
{
	return g_error_matches(error, REHONE_ERROR, (int)code);
}
