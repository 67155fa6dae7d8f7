#include "calc.h"

#include <inttypes.h>
#include <stdio.h>

// Parameters shadow the globals of the same name for the length of a call.
static Value variables[MAX_NAMES];
static const Node *definitions[MAX_NAMES];

static Value evaluate(const Node *node);
static bool execute(const Node *node, Value *result);

static Value *place_of(const Node *node)
{
	if (node->kind == TOKEN_NAME)
		return &variables[node->number];
	if (node->kind != '[')
		fail("cannot assign", "not a name or an entry");
	Map *map = value_map(evaluate(node->first));
	return map_entry(map, value_number(evaluate(node->second)));
}

static Value bind_and_run(const Node *parameter, const Node *argument, const Node *body)
{
	Value result = number_value(0);
	if (!parameter || !argument) {
		if (parameter || argument)
			fail("cannot call", "wrong number of arguments");
		execute(body, &result);
		return result;
	}
	Value value = evaluate(argument);
	Value shadowed = variables[parameter->number];
	variables[parameter->number] = value;
	result = bind_and_run(parameter->next, argument->next, body);
	variables[parameter->number] = shadowed;
	return result;
}

static Value evaluate(const Node *node)
{
	switch (node->kind) {
	case TOKEN_NUMBER:
		return number_value(node->number);
	case TOKEN_MAP:
		return (Value){ .map = map_new() };
	case TOKEN_NAME:
	case '[':
		return *place_of(node);
	case '=': {
		Value value = evaluate(node->second);
		return *place_of(node->first) = value;
	}
	case '(': {
		const Node *definition = node->first->kind == TOKEN_NAME ? definitions[node->first->number] : NULL;
		if (!definition)
			fail("cannot call", "no such function");
		return bind_and_run(definition->first->second, node->second, definition->second);
	}
	default: {
		Value left = evaluate(node->first);
		return value_operate(node->kind, left, evaluate(node->second));
	}
	}
}

// Runs a list of statements, and returns whether one of them was `return`.
static bool execute(const Node *node, Value *result)
{
	bool returned = false;
	for (; node && !returned; node = node->next) {
		switch (node->kind) {
		case '{':
			returned = execute(node->first, result);
			break;
		case TOKEN_IF:
			returned = execute(value_number(evaluate(node->first)) ? node->second : node->third, result);
			break;
		case TOKEN_WHILE:
			while (!returned && value_number(evaluate(node->first)))
				returned = execute(node->second, result);
			break;
		case TOKEN_RETURN:
			*result = evaluate(node->first);
			return true;
		case TOKEN_DEF:
			if (node->first->kind != '(' || node->first->first->kind != TOKEN_NAME)
				fail("cannot define", "expected NAME(PARAMETERS)");
			definitions[node->first->first->number] = node;
			break;
		case TOKEN_PRINT:
			printf("%" PRId64 "\n", value_number(evaluate(node->first)));
			break;
		default:
			evaluate(node);
		}
	}
	return returned;
}

void run(const Node *program)
{
	Value result;
	execute(program, &result);
}
