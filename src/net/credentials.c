#include "net/credentials.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "base/text.h"

void credentials_clear(Credentials *credentials)
{
	g_clear_pointer(&credentials->login, g_free);
	g_clear_pointer(&credentials->secret, g_free);
}

// Without comments and macros, and with quoted words unquoted.
static Strings *netrc_words(const char *text)
{
	g_autoptr(GRegex) word =
		g_regex_new("^[ \\t]*#.*|^macdef\\s(?s:.*?)(?:\\n\\r?\\n|\\z)|\"((?:[^\"\\\\]|\\\\.)*)\"|(\\S+)",
			    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	Strings *words = strings_new();
	for (g_regex_match(word, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
		int group = g_match_info_get_match_count(match) - 1;
		g_autofree char *found = g_match_info_fetch(match, group);
		if (group > 0)
			g_ptr_array_add(words, group == 1 ? g_strcompress(found) : g_strdup(found));
	}
	return words;
}

static char *host_of(const char *url)
{
	char *host = NULL;
	g_uri_split(url, G_URI_FLAGS_PARSE_RELAXED, NULL, NULL, &host, NULL, NULL, NULL, NULL, NULL);
	return host ? host : g_strdup("");
}

static bool read_netrc(const char *path, const char *host, Credentials *credentials, GError **error)
{
	g_autofree char *text = text_read(path, error);
	g_autoptr(Strings) words = netrc_words(text ? text : "");
	bool wanted = false;
	for (guint i = 0; i + 1 < words->len; i++) {
		const char *key = words->pdata[i];
		bool is_default = g_ascii_strcasecmp(key, "default") == 0;
		const char *value = is_default ? host : words->pdata[++i];
		if (is_default || g_ascii_strcasecmp(key, "machine") == 0) {
			if (wanted)
				break;
			wanted = g_ascii_strcasecmp(value, host) == 0;
		} else if (wanted && !credentials->login && g_ascii_strcasecmp(key, "login") == 0) {
			credentials->login = g_strdup(value);
		} else if (wanted && !credentials->secret && g_ascii_strcasecmp(key, "password") == 0) {
			credentials->secret = g_strdup(value);
		}
	}
	return text != NULL;
}

bool credentials_from_netrc(const char *path, const char *url, Credentials *credentials, GError **error)
{
	g_autofree char *host = host_of(url);
	return read_netrc(path, host, credentials, error) &&
	       (credentials->secret ||
		fail(error, REHONE_ERROR_INPUT, "%s has no password for the machine '%s'. Add one", path, host));
}

static bool take_token(const char *text, const char *origin, Credentials *credentials, GError **error)
{
	credentials->secret = g_strstrip(g_strdup(text));
	return g_regex_match_simple("^[!-~]+$", credentials->secret, G_REGEX_RAW, 0) ||
	       fail(error, REHONE_ERROR_INPUT, "the token from %s is %s. It must be one word", origin,
		    *credentials->secret ? "malformed" : "empty");
}

bool credentials_find(const NetOptions *options, const char *url, Credentials *credentials, GError **error)
{
	if (options->token_command) {
		// The command and what it says may both hold a secret, so neither is shown.
		g_autofree char *variable = g_strconcat("COMMAND=", options->token_command, NULL);
		g_autofree char *token =
			process_capture_with(STRV("sh", "-c", "eval \"$COMMAND\""), NULL, STRV(variable), NULL);
		return token ? take_token(token, "the token command", credentials, error)
			     : interrupt_check(error) && fail(error, REHONE_ERROR_FAILED,
							      "the token command failed. Run it by hand to see why");
	}
	// The named file may be there for another host.
	const char *token = g_getenv(TOKEN_VARIABLE);
	if (options->netrc && credentials_from_netrc(options->netrc, url, credentials, token ? NULL : error))
		return true;
	credentials_clear(credentials);
	if (token || options->netrc)
		return token && take_token(token, "$" TOKEN_VARIABLE, credentials, error);
	g_autofree char *own = g_build_filename(g_get_home_dir(), ".netrc", NULL);
	g_autofree char *host = host_of(url);
	return !file_exists(own) || read_netrc(own, host, credentials, error);
}
