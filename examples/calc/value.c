#include "calc.h"

Value number_value(int64_t number)
{
	return (Value){ .number = number };
}

int64_t value_number(Value value)
{
	if (value.map)
		fail("wrong type", "expected a number");
	return value.number;
}

Map *value_map(Value value)
{
	if (!value.map)
		fail("wrong type", "expected a map");
	return value.map;
}

Value value_operate(int operation, Value left, Value right)
{
	int64_t a = value_number(left);
	int64_t b = value_number(right);
	switch (operation) {
	case '+':
		return number_value(a + b);
	case '-':
		return number_value(a - b);
	case '*':
		return number_value(a * b);
	case '<':
		return number_value(a < b);
	case '>':
		return number_value(a > b);
	case TOKEN_EQUAL:
		return number_value(a == b);
	default:
		if (b == 0)
			fail("cannot divide", "by zero");
		return number_value(operation == '/' ? a / b : a % b);
	}
}
