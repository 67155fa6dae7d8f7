// The Android Build API, versions 3 and 4.
#pragma once

#include "net/credentials.h"
#include "project/benchmarks.h"

#define BUILD_API_URL "https://androidbuildinternal.googleapis.com/android/internal/build/v3"
#define BUILD_API_TARGET "pgo-coral-config1"
#define TOKEN_ADVICE "Give a valid token in $" TOKEN_VARIABLE ", through --token-command or in --netrc"

typedef struct {
	const char *url;
	const char *build;
	const char *target;
	const char *invocation; // Of the tests, or NULL.
	const Credentials *credentials;
	double timeout_seconds;
	const char *scratch; // A directory.
} BuildApi;

// Downloads the one artifact that fits the benchmark's tag and its glob.
bool build_api_download(const BuildApi *api, const Benchmark *benchmark, const char *path, GError **error);
