#include "elf/demangle.h"
#include "unit.h"

static void test_brief_names(void)
{
	static const char *const cases[][2] = {
		{ "main", "main" },
		{ "std::vector<std::pair<int, char> >::push_back(std::pair<int, char> const&)",
		  "std::vector::push_back" },
		{ "(anonymous namespace)::apply<int>(void (*)(int))", "(anonymous namespace)::apply" },
		{ "Less::operator()", "Less::operator()" },
		{ "<Lexer as Iterator>::next", "<Lexer as Iterator>::next" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *brief = demangled_in_brief(cases[i][0]);
		g_assert_cmpstr(brief, ==, cases[i][1]);
	}
}

void add_name_tests(void)
{
	g_test_add_func("/names/brief", test_brief_names);
}
