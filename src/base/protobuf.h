// Protocol Buffers' wire format. Our two uses have a dozen fields each, too few for a code generator.
#pragma once

#include "base/cursor.h"

typedef struct {
	guint64 number;
	guint64 value; // Of an integer.
	Cursor bytes; // Of a string or a message; otherwise empty.
} ProtobufField;

// Returns false at the end of @message, or when that breaks.
bool protobuf_next(Cursor *message, ProtobufField *field);

// A value of a packed list.
void protobuf_put_varint(GString *out, guint64 value);
void protobuf_put_integer(GString *out, guint number, guint64 value);
void protobuf_put_text(GString *out, guint number, const char *text);
// Puts @inner, a message or a packed list, and empties it for the next.
void protobuf_put_inner(GString *out, guint number, GString *inner);
