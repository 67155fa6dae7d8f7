#include "calc.h"

#include <stdio.h>
#include <stdlib.h>

void fail(const char *problem, const char *detail)
{
	fprintf(stderr, "calc: %s: %.30s\n", problem, detail);
	exit(1);
}

void *allocate(size_t size)
{
	void *memory = calloc(1, size);
	if (!memory)
		fail("out of memory", "calloc");
	return memory;
}

int main(int argc, char **argv)
{
	FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
	char *source = NULL;
	size_t capacity = 0;
	if (!file || getdelim(&source, &capacity, '\0', file) < 0)
		fail("usage", "calc SCRIPT");
	fclose(file);
	run(parse(source));
	free(source);
	return 0;
}
