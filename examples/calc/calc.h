// calc: an interpreter for a small language with integers, maps, loops and functions.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Noreturn void fail(const char *problem, const char *detail);
void *allocate(size_t size);

typedef struct Map Map;

typedef struct {
	Map *map; // NULL for a number.
	int64_t number;
} Value;

Value number_value(int64_t number);
int64_t value_number(Value value);
Map *value_map(Value value);
Value value_operate(int operation, Value left, Value right);

Map *map_new(void);
// The entry for @key. A new one holds 0.
Value *map_entry(Map *map, int64_t key);

// Tokens of one character stand for themselves.
enum {
	TOKEN_END = 256,
	TOKEN_NUMBER,
	TOKEN_NAME,
	TOKEN_EQUAL,
	TOKEN_DEF,
	TOKEN_IF,
	TOKEN_ELSE,
	TOKEN_WHILE,
	TOKEN_RETURN,
	TOKEN_PRINT,
	TOKEN_MAP,
};

enum {
	MAX_NAMES = 64,
};

typedef struct {
	const char *rest;
	int token;
	int64_t number; // Of a number, or the index of a name.
} Lexer;

void lexer_advance(Lexer *lexer);

// Its kind is the token that introduces it: '[' is indexing, '(' a call and '{' a block.
typedef struct Node Node;
struct Node {
	int kind;
	int64_t number;
	Node *first, *second, *third;
	Node *next; // In a block or a list of arguments.
};

Node *parse(const char *source);
void run(const Node *program);
