// How a value is spelt between rehone and its agent. It has no NUL, which ends a field, and no CR or LF, which the
// terminal of an old Android device would change.
#pragma once

#include <stddef.h>
#include <string.h>

enum {
	WIRE_ESCAPE = 0xfe,
	// After the escape, this stands for one NUL, and each higher byte for one more.
	WIRE_NULS = 0x80,
	// Of a value's part that is encoded at once.
	WIRE_BLOCK = 65536,
};

// @encoded has room for twice @size. Returns its length.
static inline size_t wire_encode(const void *value, size_t size, char *encoded)
{
	unsigned char *out = (unsigned char *)encoded;
	for (const unsigned char *in = value, *end = in + size; in < end;) {
		unsigned char byte = *in++;
		if (byte == '\0') {
			*out++ = WIRE_ESCAPE;
			for (byte = WIRE_NULS; byte < 0xff && in < end && *in == '\0'; in++)
				byte++;
		} else if (byte == '\n' || byte == '\r' || byte == WIRE_ESCAPE) {
			*out++ = WIRE_ESCAPE;
			byte = byte == '\n' ? 'n' : byte == '\r' ? 'r' : 'e';
		}
		*out++ = byte;
	}
	return (size_t)(out - (unsigned char *)encoded);
}

// Returns the value's size. With a NULL @value, that is all it does.
static inline size_t wire_decode(const char *encoded, char *value)
{
	size_t size = 0;
	for (const unsigned char *in = (const unsigned char *)encoded; *in; in++) {
		int byte = *in;
		size_t count = 1;
		if (byte == WIRE_ESCAPE && in[1]) {
			count = *++in >= WIRE_NULS ? (size_t)(*in - WIRE_NULS + 1) : 1;
			byte = *in >= WIRE_NULS ? '\0' : *in == 'n' ? '\n' : *in == 'r' ? '\r' : WIRE_ESCAPE;
		}
		for (; count > 0; count--, size++)
			if (value)
				value[size] = (char)byte;
	}
	return size;
}
