#include "net/bucket.h"

#include "base/files.h"
#include "net/http.h"

struct Bucket {
	char *base; // A URL or a directory.
	Credentials credentials;
	char *region; // NULL unless it is S3.
	char *session_token;
	double timeout_seconds;
};

void bucket_free(Bucket *bucket)
{
	g_free(bucket->base);
	credentials_clear(&bucket->credentials);
	g_free(bucket->region);
	g_free(bucket->session_token);
	g_free(bucket);
}

// The first of @variables that is set and not empty.
static const char *variable_or(const char *const *variables, const char *otherwise)
{
	for (; *variables; variables++)
		if (g_getenv(*variables) && *g_getenv(*variables))
			return g_getenv(*variables);
	return otherwise;
}

static void find_aws_key(Bucket *bucket)
{
	bucket->credentials.login = g_strdup(variable_or(STRV("AWS_ACCESS_KEY_ID"), NULL));
	if (bucket->credentials.login) {
		bucket->credentials.secret = g_strdup(variable_or(STRV("AWS_SECRET_ACCESS_KEY"), NULL));
		bucket->session_token = g_strdup(variable_or(STRV("AWS_SESSION_TOKEN"), NULL));
		return;
	}
	g_autofree char *own = g_build_filename(g_get_home_dir(), ".aws", "credentials", NULL);
	g_autoptr(GKeyFile) file = g_key_file_new();
	g_key_file_load_from_file(file, variable_or(STRV("AWS_SHARED_CREDENTIALS_FILE"), own), 0, NULL);
	const char *profile = variable_or(STRV("AWS_PROFILE"), "default");
	bucket->credentials.login = g_key_file_get_value(file, profile, "aws_access_key_id", NULL);
	bucket->credentials.secret =
		bucket->credentials.login ? g_key_file_get_value(file, profile, "aws_secret_access_key", NULL) : NULL;
	bucket->session_token = g_key_file_get_value(file, profile, "aws_session_token", NULL);
}

static char *url_below(const char *endpoint, const char *path)
{
	return g_build_path("/", endpoint, path, NULL);
}

// A name with a dot cannot be part of a host name that AWS's certificate covers.
static void open_s3(Bucket *bucket, const char *path)
{
	find_aws_key(bucket);
	bucket->region = g_strdup(variable_or(STRV("AWS_REGION", "AWS_DEFAULT_REGION"), "us-east-1"));
	int in_host = path[strcspn(path, "./")] == '.' ? 0 : (int)strcspn(path, "/");
	g_autofree char *amazon =
		g_strdup_printf("https://%.*s%ss3.%s.amazonaws.com", in_host, path, in_host ? "." : "", bucket->region);
	const char *endpoint = variable_or(STRV("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"), NULL);
	bucket->base = endpoint ? url_below(endpoint, path) : url_below(amazon, path + in_host);
}

Bucket *bucket_open(const char *location, const NetOptions *options, GError **error)
{
	g_autoptr(Bucket) bucket = g_new0(Bucket, 1);
	bucket->timeout_seconds = options->timeout_seconds;
	const char *path = strstr(location, "://") ? strstr(location, "://") + strlen("://") : NULL;
	const char *scheme = path ? g_uri_peek_scheme(location) : "file";
	bool plain = path && *path && path[strspn(path, BUCKET_KEY_CHARACTERS)] == '\0';
	bool opened = true;
	if (g_strcmp0(scheme, "file") == 0) {
		bucket->base = g_canonicalize_filename(path ? path : location, NULL);
	} else if (plain && g_strcmp0(scheme, "s3") == 0) {
		open_s3(bucket, path);
	} else if (plain && g_strcmp0(scheme, "gs") == 0) {
		bucket->base =
			url_below(variable_or(STRV("STORAGE_EMULATOR_HOST"), "https://storage.googleapis.com"), path);
		opened = credentials_find(options, bucket->base, &bucket->credentials, error);
		g_clear_pointer(&bucket->credentials.login, g_free);
	} else {
		opened = fail(error, REHONE_ERROR_INPUT,
			      "a bucket is s3://NAME[/PREFIX], gs://NAME[/PREFIX] or a directory. A name and a prefix "
			      "are of letters, digits and -._/");
	}
	return opened ? g_steal_pointer(&bucket) : NULL;
}

// Completes @request, and sends it.
static bool send_request(const Bucket *bucket, const char *key, HttpRequest request, char **etag, GError **error)
{
	g_autofree char *url = url_below(bucket->base, key);
	g_autoptr(Strings) headers = strings_from(request.headers);
	if (bucket->region && bucket->credentials.secret) {
		g_autoptr(GBytes) body = request.upload ? g_bytes_ref(request.upload) : g_bytes_new_static("", 0);
		g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, body);
		strings_addf(headers, "x-amz-content-sha256: %s", hash);
	}
	if (bucket->session_token)
		strings_addf(headers, "x-amz-security-token: %s", bucket->session_token);
	request.url = url;
	request.is_opaque = true;
	request.headers = strings_strv(headers);
	request.credentials = &bucket->credentials;
	request.signing_region = bucket->region;
	request.timeout_seconds = bucket->timeout_seconds;
	request.advice = bucket->region ? "Check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION"
					: "Set " TOKEN_VARIABLE
					  ", or give --token-command 'gcloud auth print-access-token'";
	return http_send(&request, etag, error);
}

bool bucket_put(const Bucket *bucket, const char *key, GBytes *bytes, GError **error)
{
	size_t size;
	const guint8 *data = g_bytes_get_data(bytes, &size);
	if (!http_is_url(bucket->base)) {
		g_autofree char *path = g_build_filename(bucket->base, key, NULL);
		g_autoptr(GBytes) stored = file_read(path, NULL);
		return (stored && g_bytes_equal(stored, bytes)) || file_write(path, data, size, error);
	}
	g_autoptr(GChecksum) md5 = g_checksum_new(G_CHECKSUM_MD5);
	guint8 digest[16];
	g_checksum_update(md5, data, (gssize)size);
	g_checksum_get_digest(md5, digest, &(gsize){ sizeof digest });
	g_autofree char *etag = NULL;
	if (send_request(bucket, key, (HttpRequest){ .head = true }, &etag, NULL) && etag &&
	    strstr(etag, g_checksum_get_string(md5)))
		return true;
	g_autofree char *encoded = g_base64_encode(digest, sizeof digest);
	g_autofree char *check = g_strconcat("Content-MD5: ", encoded, NULL);
	return send_request(
		bucket, key,
		(HttpRequest){ .upload = bytes, .headers = STRV(check, "Content-Type: application/octet-stream") },
		NULL, error);
}

bool bucket_get(const Bucket *bucket, const char *key, const char *path, GError **error)
{
	if (http_is_url(bucket->base))
		return send_request(bucket, key, (HttpRequest){ .output = path }, NULL, error);
	g_autofree char *stored = g_build_filename(bucket->base, key, NULL);
	return file_exists(stored)
		       ? file_copy(stored, path, error)
		       : fail(error, REHONE_ERROR_FAILED,
			      "%s is not there. Is that the bucket that the profiles were published to?", stored);
}
