// Compiling a target's boot image again, as it was compiled the first time.
#pragma once

#include "art/art.h"

#define BOOT_IMAGE "boot.oat"

// The arguments for dex2oat that write the image at @path, or the target's own if that is BOOT_IMAGE, into @output.
// @scratch is a file of ours that it may use.
Strings *boot_image_arguments(Target *target, const Art *art, const char *path, const char *output, const char *scratch,
			      GError **error);
