// Order files as they are read: a name on each line, or the section lists that we write for gold and GNU ld.
// Comments of ours say more, and leave the file one that lld takes as it is.
#pragma once

#include "order/trace.h"

#define ORDER_SUFFIX ".order"

// In a stored order: the untraced code and the data are to be placed too, when it is linked.
#define ORDER_DERIVE "# rehone: place the rest at link time"
// Before a name that several local symbols have.
#define ORDER_SOURCE "# in "
// What follows was not traced, up to the next ORDER_TRACED.
#define ORDER_UNTRACED "# not traced"
#define ORDER_TRACED "# traced"
#define ORDER_BASELINE "# predicted bytes read without this order: "

typedef struct {
	Trace *trace; // Without the untraced names.
	bool derive;
	guint64 baseline_bytes; // 0 if it does not say.
} OrderFile;

// The trace may be empty.
OrderFile *order_file_load(const char *path, GError **error);
OrderFile *order_file_parse(char *text, const char *path);
void order_file_free(OrderFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OrderFile, order_file_free)
