#include "calc.h"

static Node *expression(Lexer *lexer, int least_precedence);

static bool accept(Lexer *lexer, int token)
{
	bool found = lexer->token == token;
	if (found)
		lexer_advance(lexer);
	return found;
}

static void expect(Lexer *lexer, int token)
{
	if (!accept(lexer, token))
		fail("syntax error before", lexer->rest);
}

// Makes a node of the current token.
static Node *take(Lexer *lexer, Node *first)
{
	Node *node = allocate(sizeof *node);
	*node = (Node){ .kind = lexer->token, .number = lexer->number, .first = first };
	lexer_advance(lexer);
	return node;
}

static Node *primary(Lexer *lexer)
{
	if (lexer->token == TOKEN_NUMBER || lexer->token == TOKEN_NAME || lexer->token == TOKEN_MAP)
		return take(lexer, NULL);
	expect(lexer, '(');
	Node *inner = expression(lexer, 0);
	expect(lexer, ')');
	return inner;
}

static Node *postfix(Lexer *lexer)
{
	Node *node = primary(lexer);
	while (lexer->token == '[' || lexer->token == '(') {
		node = take(lexer, node);
		Node **tail = &node->second;
		do {
			*tail = expression(lexer, 0);
			tail = &(*tail)->next;
		} while (accept(lexer, ','));
		expect(lexer, node->kind == '[' ? ']' : ')');
	}
	return node;
}

static int precedence(int token)
{
	if (token == '*' || token == '/' || token == '%')
		return 4;
	if (token == '+' || token == '-')
		return 3;
	return token == '<' || token == '>' || token == TOKEN_EQUAL ? 2 : token == '=';
}

static Node *expression(Lexer *lexer, int least_precedence)
{
	Node *node = postfix(lexer);
	while (precedence(lexer->token) > least_precedence) {
		node = take(lexer, node);
		node->second = expression(lexer, precedence(node->kind));
	}
	return node;
}

static Node *statement(Lexer *lexer);

static Node *statements(Lexer *lexer, int end)
{
	Node *first = NULL;
	for (Node **tail = &first; !accept(lexer, end); tail = &(*tail)->next)
		*tail = statement(lexer);
	return first;
}

static Node *statement(Lexer *lexer)
{
	int token = lexer->token;
	if (token == '{') {
		Node *block = take(lexer, NULL);
		block->first = statements(lexer, '}');
		return block;
	}
	bool has_body = token == TOKEN_DEF || token == TOKEN_IF || token == TOKEN_WHILE;
	if (!has_body && token != TOKEN_RETURN && token != TOKEN_PRINT)
		return expression(lexer, 0);
	Node *node = take(lexer, NULL);
	node->first = expression(lexer, 0);
	if (has_body)
		node->second = statement(lexer);
	if (token == TOKEN_IF && accept(lexer, TOKEN_ELSE))
		node->third = statement(lexer);
	return node;
}

Node *parse(const char *source)
{
	Lexer lexer = { .rest = source };
	lexer_advance(&lexer);
	return statements(&lexer, TOKEN_END);
}
