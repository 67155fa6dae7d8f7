#include "calc.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// The keywords come first, in the order of their tokens.
static const char *names[MAX_NAMES] = { "def", "if", "else", "while", "return", "print", "map" };

static int intern(const char *name, size_t length)
{
	for (int i = 0; i < MAX_NAMES; i++) {
		if (!names[i])
			names[i] = memcpy(allocate(length + 1), name, length);
		if (strlen(names[i]) == length && memcmp(names[i], name, length) == 0)
			return i;
	}
	fail("too many names", name);
}

void lexer_advance(Lexer *lexer)
{
	const char *at = lexer->rest;
	while (isspace((unsigned char)*at) || *at == '#')
		at += *at == '#' ? strcspn(at, "\n") : 1;
	size_t length = 0;
	while (isalnum((unsigned char)at[length]) || at[length] == '_')
		length++;

	if (isdigit((unsigned char)*at)) {
		lexer->token = TOKEN_NUMBER;
		lexer->number = strtoll(at, NULL, 10);
	} else if (length > 0) {
		int index = intern(at, length);
		lexer->token = TOKEN_DEF + index <= TOKEN_MAP ? TOKEN_DEF + index : TOKEN_NAME;
		lexer->number = index;
	} else if (at[0] == '=' && at[1] == '=') {
		lexer->token = TOKEN_EQUAL;
		length = 2;
	} else {
		lexer->token = *at ? (unsigned char)*at : TOKEN_END;
		length = *at != '\0';
	}
	lexer->rest = at + length;
}
