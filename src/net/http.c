#include "net/http.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/json.h"
#include "base/library.h"
#include "base/progress.h"
#include "base/text.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>

#define LIBRARY "libcurl.so.4"

#define FOR_EACH_FUNCTION(X)                                                                                           \
	X(curl_easy_cleanup)                                                                                           \
	X(curl_easy_getinfo)                                                                                           \
	X(curl_easy_header)                                                                                            \
	X(curl_easy_init)                                                                                              \
	X(curl_easy_perform)                                                                                           \
	X(curl_easy_setopt)                                                                                            \
	X(curl_easy_strerror)                                                                                          \
	X(curl_slist_append)                                                                                           \
	X(curl_slist_free_all)

DEFINE_LIBRARY(LIBRARY, FOR_EACH_FUNCTION)

enum {
	ATTEMPTS = 5,
	MOST_REDIRECTS = 10,
	KEPT_BYTES = 1 << 16,
};

static const double default_timeout_seconds = 30;
static const double first_pause_seconds = 0.25;
static const double longest_pause_seconds = 60;

// One exchange with one server.
typedef struct {
	const HttpRequest *request;
	Descriptor output;
	int write_errno;
	GString *start; // Of the body.
	curl_off_t moved_bytes;
	gint64 moved_at_us;
	long status;
	curl_off_t retry_after_seconds;
	char *location;
	char *etag;
	char *problem;
	bool may_pass; // Another attempt may not have the problem.
} Exchange;

static void exchange_clear(Exchange *exchange)
{
	descriptor_close(&exchange->output);
	g_string_free(exchange->start, TRUE);
	g_free(exchange->location);
	g_free(exchange->etag);
	g_free(exchange->problem);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Exchange, exchange_clear)

bool http_is_url(const char *text)
{
	return g_strcmp0(g_uri_peek_scheme(text), "http") == 0 || g_strcmp0(g_uri_peek_scheme(text), "https") == 0;
}

static char *rebuild_url(const char *url, bool with_path)
{
	g_autoptr(GUri) uri =
		g_uri_parse(url, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
	return uri ? g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), NULL, g_uri_get_host(uri),
				g_uri_get_port(uri), with_path ? g_uri_get_path(uri) : "", NULL, NULL)
		   : NULL;
}

char *http_url_for_user(const char *url)
{
	char *plain = rebuild_url(url, true);
	return plain ? plain : g_strdup("a malformed URL");
}

bool http_same_origin(const char *a, const char *b)
{
	g_autofree char *first = rebuild_url(a, false);
	g_autofree char *second = rebuild_url(b, false);
	return first && g_strcmp0(first, second) == 0;
}

static double timeout_of(const HttpRequest *request)
{
	return request->timeout_seconds > 0 ? request->timeout_seconds : default_timeout_seconds;
}

static size_t take_body(const char *data, size_t unit G_GNUC_UNUSED, size_t size, void *context)
{
	Exchange *exchange = context;
	g_string_append_len(exchange->start, data, (gssize)MIN(size, KEPT_BYTES - exchange->start->len));
	if (exchange->output < 0 || descriptor_write(exchange->output, data, size))
		return size;
	exchange->write_errno = errno;
	return 0;
}

// Ends the transfer at Ctrl-C, or once it has stalled.
static int watch(void *context, curl_off_t due G_GNUC_UNUSED, curl_off_t received, curl_off_t to_send G_GNUC_UNUSED,
		 curl_off_t sent)
{
	Exchange *exchange = context;
	if (received + sent != exchange->moved_bytes)
		exchange->moved_at_us = g_get_monotonic_time();
	exchange->moved_bytes = received + sent;
	progress_tick();
	return !interrupt_check(NULL) || (double)(g_get_monotonic_time() - exchange->moved_at_us) / G_USEC_PER_SEC >
						 timeout_of(exchange->request);
}

static void authorise(CURL *curl, const HttpRequest *request)
{
	const Credentials *credentials = request->credentials;
	if (!credentials || !credentials->secret)
		return;
	if (!credentials->login) {
		library.curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
		library.curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, credentials->secret);
		return;
	}
	library.curl_easy_setopt(curl, CURLOPT_USERNAME, credentials->login);
	library.curl_easy_setopt(curl, CURLOPT_PASSWORD, credentials->secret);
	g_autofree char *provider = g_strconcat("aws:amz:", request->signing_region, ":s3", NULL);
	if (request->signing_region)
		library.curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, provider);
}

static void set_up(CURL *curl, const char *url, Exchange *exchange)
{
	const HttpRequest *request = exchange->request;
	library.curl_easy_setopt(curl, CURLOPT_URL, url);
	library.curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
	library.curl_easy_setopt(curl, CURLOPT_USERAGENT, "rehone/" REHONE_VERSION);
	library.curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
	library.curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	library.curl_easy_setopt(curl, CURLOPT_NOBODY, (long)request->head);
	library.curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
	library.curl_easy_setopt(curl, CURLOPT_WRITEDATA, exchange);
	library.curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
	library.curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, watch);
	library.curl_easy_setopt(curl, CURLOPT_XFERINFODATA, exchange);
	if (!request->upload)
		return;
	size_t size;
	const char *data = g_bytes_get_data(request->upload, &size);
	library.curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, "PUT");
	library.curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
	library.curl_easy_setopt(curl, CURLOPT_POSTFIELDS, size ? data : "");
}

static CURLcode transfer(const char *url, Exchange *exchange)
{
	const HttpRequest *request = exchange->request;
	CURL *curl = library.curl_easy_init();
	struct curl_slist *headers = NULL;
	set_up(curl, url, exchange);
	if (http_same_origin(url, request->url)) {
		authorise(curl, request);
		for (const char *const *header = request->headers; header && *header; header++)
			headers = library.curl_slist_append(headers, *header);
		library.curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
	}
	CURLcode result = library.curl_easy_perform(curl);
	const char *location = NULL;
	struct curl_header *etag;
	library.curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &exchange->status);
	library.curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &exchange->retry_after_seconds);
	library.curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &location);
	exchange->location = g_strdup(location);
	if (library.curl_easy_header(curl, "ETag", 0, CURLH_HEADER, -1, &etag) == CURLHE_OK)
		exchange->etag = g_strdup(etag->value);
	library.curl_slist_free_all(headers);
	library.curl_easy_cleanup(curl);
	return result;
}

// The server's own words: Google's JSON, or S3's XML. An error in a 200 sets the status to the one that it gives.
static char *complaint_in_body(Exchange *exchange)
{
	const char *body = exchange->start->str;
	bool failed = exchange->status >= 300;
	json_auto_t *json = failed || !exchange->request->is_opaque ? json_loads(body, 0, NULL) : NULL;
	const json_t *complaint = json_object_get(json, "error");
	if (json_is_object(complaint) || json_is_string(complaint)) {
		long code = (long)json_integer_value(json_object_get(complaint, "code"));
		exchange->status = failed ? exchange->status : code >= 400 ? code : 500;
		return g_strdup(json_is_string(complaint) ? json_string_value(complaint)
							  : json_get_text(complaint, "message"));
	}
	const char *message = failed ? strstr(body, "<Message>") : NULL;
	return message ? g_strndup(message + strlen("<Message>"), strcspn(message + strlen("<Message>"), "<")) : NULL;
}

static void judge_answer(Exchange *exchange)
{
	const HttpRequest *request = exchange->request;
	g_autofree char *complaint = complaint_in_body(exchange);
	long status = exchange->status;
	exchange->may_pass = status < 300 || status == 408 || status == 429 || (status >= 500 && status != 501);
	if (status < 300) {
		bool empty = exchange->start->len == 0 && !request->is_opaque;
		exchange->problem = empty ? g_strdup("the answer was empty") : NULL;
		return;
	}
	const char *secret = request->credentials ? request->credentials->secret : NULL;
	g_autofree char *said =
		complaint && secret ? text_replace(complaint, secret, "(the token)") : g_strdup(complaint);
	bool refused = status == 401 || status == 403;
	const char *meaning = refused	      ? secret ? "the credentials are refused" : "it needs credentials"
			      : status == 404 ? secret ? "it is not there" : "it is not there, or needs credentials"
			      : status == 429 ? "too many requests"
			      : status >= 500 ? "the server failed"
					      : "the request is refused";
	bool advised = request->advice && (refused || (status == 404 && !secret));
	exchange->problem = g_strdup_printf("%s (HTTP %ld%s%.300s)%s%s", meaning, status, said ? ": " : "",
					    said ? said : "", advised ? ". " : "", advised ? request->advice : "");
}

// Fails only for a cause on our side. The server's are left in `problem`.
static bool exchange_with(const char *url, Exchange *exchange, GError **error)
{
	const HttpRequest *request = exchange->request;
	g_autofree char *shown = http_url_for_user(url);
	progress_command(STRV(request->head ? "HEAD" : request->upload ? "PUT" : "GET", shown));
	exchange->moved_at_us = g_get_monotonic_time();
	if (request->output &&
	    (exchange->output = open(request->output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) < 0)
		exchange->write_errno = errno;
	CURLcode result = exchange->write_errno ? CURLE_WRITE_ERROR : transfer(url, exchange);
	errno = exchange->write_errno;
	if (errno)
		return fail_errno(error, REHONE_ERROR_FAILED, "cannot write %s", path_for_user(request->output));
	exchange->may_pass = result != CURLE_PEER_FAILED_VERIFICATION && result != CURLE_UNSUPPORTED_PROTOCOL &&
			     result != CURLE_URL_MALFORMAT;
	if (result == CURLE_ABORTED_BY_CALLBACK)
		exchange->problem = g_strdup_printf("the server sent nothing for %g s", timeout_of(request));
	else if (result != CURLE_OK)
		exchange->problem = g_strdup(library.curl_easy_strerror(result));
	else if (!exchange->location)
		judge_answer(exchange);
	return interrupt_check(error);
}

static bool pause_for(double seconds, GError **error)
{
	for (gint64 end = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
	     g_get_monotonic_time() < end && interrupt_check(NULL);)
		g_usleep(G_USEC_PER_SEC / 50);
	return interrupt_check(error);
}

bool http_send(const HttpRequest *request, char **etag, GError **error)
{
	g_autofree char *shown = http_url_for_user(request->url);
	if (!library_load())
		return fail(error, REHONE_ERROR_FAILED,
			    "reaching %s needs " LIBRARY " 7.85 or later. On Debian, install libcurl4", shown);
	g_autofree char *location = NULL;
	for (int attempt = 1, redirects = 0; redirects <= MOST_REDIRECTS;) {
		g_auto(Exchange) exchange = { .request = request, .output = -1, .start = g_string_new(NULL) };
		if (!exchange_with(location ? location : request->url, &exchange, error))
			return false;
		g_free(location);
		location = exchange.problem ? NULL : g_steal_pointer(&exchange.location);
		redirects = location ? redirects + 1 : 0;
		if (location)
			continue;
		if (!exchange.problem && etag)
			*etag = g_steal_pointer(&exchange.etag);
		if (!exchange.problem)
			return true;
		if (!exchange.may_pass || request->head)
			return fail(error, REHONE_ERROR_FAILED, "%s: %s", shown, exchange.problem);
		if (attempt == ATTEMPTS)
			return fail(error, REHONE_ERROR_FAILED, "%s: %s, in each of %d attempts. Try again later",
				    shown, exchange.problem, ATTEMPTS);
		double seconds =
			fmin(fmax(ldexp(first_pause_seconds, attempt++ - 1), (double)exchange.retry_after_seconds),
			     longest_pause_seconds);
		progress_say("%s: %s; trying again in %g s", shown, exchange.problem, seconds);
		if (!pause_for(seconds, error))
			return false;
	}
	return fail(error, REHONE_ERROR_FAILED, "%s redirects more than %d times", shown, MOST_REDIRECTS);
}
