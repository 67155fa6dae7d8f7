// What a bot's failed run leaves for someone to look at.
#pragma once

#include "project/project.h"

// Uploads @failure's message, the logs and the binaries that are left to the project's debug bucket. Returns where.
char *debug_files_upload(const Project *project, const GError *failure, GError **error);
