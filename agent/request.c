#include "agent/request.h"

#include "agent/protocol.h"
#include "agent/wire.h"
#include "plain/plain.h"

#include <stdlib.h>

const char *request_next(size_t *size)
{
	static char *encoded;
	static size_t capacity;
	static char *field;
	ssize_t length = getdelim(&encoded, &capacity, '\0', stdin);
	// Half a request must not be taken for a whole one.
	if (length <= 0 || encoded[length - 1] != '\0' || field_value(encoded, REQUEST_QUIT))
		return NULL;
	free(field);
	field = allocate(wire_decode(encoded, NULL) + 1);
	size_t decoded = wire_decode(encoded, field);
	if (size)
		*size = decoded;
	return field;
}
