// HTTP requests that are tried again where that can help. libcurl is loaded on first use.
#pragma once

#include "base/lists.h"
#include "net/credentials.h"

// Credentials and headers go to the scheme, host and port of `url` alone, wherever it redirects.
typedef struct {
	const char *url;
	bool head;
	GBytes *upload; // Makes it a PUT.
	const char *output; // The file for the answer's body, or NULL.
	bool is_opaque; // The body may be anything. Otherwise an empty one fails, as does JSON with an "error".
	const char *const *headers;
	const Credentials *credentials; // With a login they are sent as Basic, and otherwise as a Bearer token;
	const char *signing_region; // or with this, as the key of an S3 signature.
	const char *advice; // What to do about credentials that are refused.
	double timeout_seconds;
} HttpRequest;

// @etag may be NULL, and is set to NULL if there is none.
bool http_send(const HttpRequest *request, char **etag, GError **error);
bool http_is_url(const char *text);
bool http_same_origin(const char *a, const char *b);
// Without a password or a query, which may be a signature.
char *http_url_for_user(const char *url);
