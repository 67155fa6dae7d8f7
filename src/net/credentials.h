// Where tokens and passwords come from. None is ever put in a message or on a command line.
#pragma once

#include "base/error.h"

#define TOKEN_VARIABLE "REHONE_TOKEN"

// Each may be NULL.
typedef struct {
	char *token_command;
	char *netrc;
	double timeout_seconds; // For a server that sends nothing; 0 for the default.
} NetOptions;

// Without a secret, there are none.
typedef struct {
	char *login;
	char *secret;
} Credentials;

void credentials_clear(Credentials *credentials);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Credentials, credentials_clear)

// From the token command, the named netrc file, the environment or ~/.netrc: the first of these that is there.
bool credentials_find(const NetOptions *options, const char *url, Credentials *credentials, GError **error);
// Fails if the file has no entry for @url's host.
bool credentials_from_netrc(const char *path, const char *url, Credentials *credentials, GError **error);
