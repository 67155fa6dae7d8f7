#include "base/protobuf.h"

enum {
	WIRE_VARINT = 0,
	WIRE_64_BITS = 1,
	WIRE_BYTES = 2,
	WIRE_32_BITS = 5,
};

bool protobuf_next(Cursor *message, ProtobufField *field)
{
	if (cursor_left(message) == 0)
		return false;
	guint64 tag = cursor_uleb128(message);
	*field = (ProtobufField){ .number = tag / 8, .bytes = cursor_take(message, 0, 0) };
	if (tag % 8 == WIRE_VARINT)
		field->value = cursor_uleb128(message);
	else if (tag % 8 == WIRE_BYTES)
		field->bytes = cursor_take(message, cursor_uleb128(message), 1);
	else
		cursor_bytes(message, tag % 8 == WIRE_64_BITS ? 8 : tag % 8 == WIRE_32_BITS ? 4 : G_MAXUINT64);
	return !message->broken;
}

void protobuf_put_varint(GString *out, guint64 value)
{
	for (; value >= 0x80; value >>= 7)
		g_string_append_c(out, (char)(value | 0x80));
	g_string_append_c(out, (char)value);
}

void protobuf_put_integer(GString *out, guint number, guint64 value)
{
	protobuf_put_varint(out, number * 8 + WIRE_VARINT);
	protobuf_put_varint(out, value);
}

static void put_bytes(GString *out, guint number, const char *bytes, size_t size)
{
	protobuf_put_varint(out, number * 8 + WIRE_BYTES);
	protobuf_put_varint(out, size);
	g_string_append_len(out, bytes, (gssize)size);
}

void protobuf_put_text(GString *out, guint number, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	put_bytes(out, number, valid, strlen(valid));
}

void protobuf_put_inner(GString *out, guint number, GString *inner)
{
	put_bytes(out, number, inner->str, inner->len);
	g_string_truncate(inner, 0);
}
