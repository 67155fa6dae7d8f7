// A place for files: s3://BUCKET[/PREFIX], gs://BUCKET[/PREFIX] or a directory. Nothing in it is made public.
#pragma once

#include "net/credentials.h"

typedef struct Bucket Bucket;

// Finds the credentials, and sends nothing yet.
Bucket *bucket_open(const char *location, const NetOptions *options, GError **error);
void bucket_free(Bucket *bucket);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bucket, bucket_free)

// Keys are of these characters, which every version of libcurl signs alike.
#define BUCKET_KEY_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-._/"

// Does nothing if the object has these bytes already.
bool bucket_put(const Bucket *bucket, const char *key, GBytes *bytes, GError **error);
// May leave part of the file @path behind.
bool bucket_get(const Bucket *bucket, const char *key, const char *path, GError **error);
