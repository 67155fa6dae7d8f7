// Makes a job that was written for this machine fit a remote one.
#pragma once

#include "target/mirror.h"

// Adds the job's files to @mirror, and returns its fields with the paths of their copies.
Strings *staging_fields(Mirror *mirror, Job *job, GError **error);
// Pulls back what it has written.
bool staging_collect(Mirror *mirror, const Job *job, GError **error);
