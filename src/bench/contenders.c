#include "bench/contenders.h"

#include <math.h>

enum {
	MAX_CONTENDERS = 1000,
};

static int decimals_of(const char *number)
{
	const char *point = strchr(number, '.');
	return point ? (int)strspn(point + 1, G_CSET_DIGITS) : 0;
}

char **contenders_scan(const char *first, const char *last, const char *step, GError **error)
{
	const char *const texts[] = { first, last, step ? step : "1" };
	double numbers[G_N_ELEMENTS(texts)];
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
		if (!g_regex_match_simple("^-?[0-9]{1,15}(\\.[0-9]{1,15})?$", texts[i], 0, 0)) {
			fail(error, REHONE_ERROR_INPUT, "--parameter-scan: '%s' is not a number such as 4 or 0.5",
			     texts[i]);
			return NULL;
		}
		numbers[i] = g_ascii_strtod(texts[i], NULL);
	}
	double steps = floor((numbers[1] - numbers[0]) / numbers[2] + 1e-9);
	if (!(steps >= 0 && steps < (double)MAX_CONTENDERS)) {
		fail(error, REHONE_ERROR_INPUT,
		     "--parameter-scan: from %s to %s in steps of %s must give 1 to %d values", first, last, texts[2],
		     MAX_CONTENDERS);
		return NULL;
	}
	char **values = g_new0(char *, (size_t)steps + 2);
	for (int i = 0; i <= (int)steps; i++)
		values[i] = g_strdup_printf("%.*f", MAX(decimals_of(first), decimals_of(texts[2])),
					    numbers[0] + i * numbers[2]);
	return values;
}

char **contenders_split(const char *list)
{
	g_autoptr(Strings) values = strings_new();
	g_autoptr(GString) value = g_string_new(NULL);
	for (;; list++) {
		if (*list == '\\' && (list[1] == ',' || list[1] == '\\')) {
			g_string_append_c(value, *++list);
		} else if (*list != ',' && *list != '\0') {
			g_string_append_c(value, *list);
		} else {
			strings_add(values, value->str);
			g_string_truncate(value, 0);
			if (*list == '\0')
				return g_strdupv((char **)strings_strv(values));
		}
	}
}

static void contender_free(void *pointer)
{
	Contender *contender = pointer;
	char *const texts[] = { contender->name,    contender->command,	 contender->setup,
				contender->prepare, contender->conclude, contender->cleanup };
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		g_free(texts[i]);
	json_decref(contender->parameters);
	g_free(contender);
}

// In one pass, so that a value that holds {NAME} stays as it is.
static char *substitute(const char *text, const json_t *parameters)
{
	if (!text)
		return NULL;
	GString *result = g_string_new(NULL);
	while (*text) {
		size_t length = *text == '{' ? strcspn(text + 1, "}") : 0;
		const char *value = length && text[length + 1]
					    ? json_string_value(json_object_getn(parameters, text + 1, length))
					    : NULL;
		g_string_append_len(result, value ? value : text, value ? -1 : 1);
		text += value ? length + 2 : 1;
	}
	return g_string_free(result, FALSE);
}

// An option is given once for all, once for each command, or once for each contender.
static const char *choose(char **given, guint command, guint command_count, guint index)
{
	guint count = given ? g_strv_length(given) : 0;
	if (count == 1)
		return given[0];
	return count == command_count ? given[command] : index < count ? given[index] : NULL;
}

// Two contenders that differ only in what their set-up does would otherwise have one name.
static char *default_name(const char *template, const Contender *contender)
{
	g_autoptr(Strings) unseen = strings_new();
	const char *name;
	json_t *value;
	json_object_foreach(contender->parameters, name, value) {
		g_autofree char *placeholder = g_strdup_printf("{%s}", name);
		if (!strstr(template, placeholder))
			strings_addf(unseen, "%s = %s", name, json_string_value(value));
	}
	g_autofree char *list = strings_join(unseen, ", ");
	return unseen->len ? g_strdup_printf("%s (%s)", contender->command, list) : g_strdup(contender->command);
}

static Contender *contender_new(const BenchOptions *options, guint index)
{
	guint command_count = g_strv_length(options->commands);
	guint command = index % command_count;
	json_t *parameters = json_object();
	for (guint i = 0, rest = index / command_count; i < options->parameters->len; i++) {
		const Parameter *parameter = &g_array_index(options->parameters, Parameter, i);
		json_object_set_new(parameters, parameter->name,
				    json_text(parameter->values[rest % g_strv_length(parameter->values)]));
		rest /= g_strv_length(parameter->values);
	}
	Contender *contender = g_new(Contender, 1);
	*contender = (Contender){
		.command = substitute(options->commands[command], parameters),
		.parameters = parameters,
		.setup = substitute(options->setup, parameters),
		.prepare = substitute(choose(options->prepare, command, command_count, index), parameters),
		.conclude = substitute(choose(options->conclude, command, command_count, index), parameters),
		.cleanup = substitute(options->cleanup, parameters),
	};
	// One name for several commands names the first.
	bool unnamed = options->names && !options->names[1] && command > 0;
	const char *name = unnamed ? NULL : choose(options->names, command, command_count, index);
	contender->name = name ? substitute(name, parameters) : default_name(options->commands[command], contender);
	return contender;
}

static bool check_count(char **given, const char *option, guint commands, guint total, GError **error)
{
	guint count = given ? g_strv_length(given) : 0;
	return count <= 1 || count == commands || count == total ||
	       fail(error, REHONE_ERROR_INPUT,
		    "%s is given %u times. Give it once, or once for each of the %u commands", option, count, total);
}

GPtrArray *contenders_new(const BenchOptions *options, GError **error)
{
	guint commands = g_strv_length(options->commands);
	guint64 total = commands;
	for (guint i = 0; i < options->parameters->len && total <= MAX_CONTENDERS; i++)
		total *= g_strv_length(g_array_index(options->parameters, Parameter, i).values);
	if (total > MAX_CONTENDERS) {
		fail(error, REHONE_ERROR_INPUT, "there are more commands than the limit of %d", MAX_CONTENDERS);
		return NULL;
	}
	bool too_many_names = options->names && g_strv_length(options->names) > total;
	if (!check_count(options->prepare, "--prepare", commands, (guint)total, error) ||
	    !check_count(options->conclude, "--conclude", commands, (guint)total, error) ||
	    (too_many_names && !check_count(options->names, "--command-name", commands, (guint)total, error)))
		return NULL;
	GPtrArray *contenders = g_ptr_array_new_with_free_func(contender_free);
	while (contenders->len < total)
		g_ptr_array_add(contenders, contender_new(options, contenders->len));
	return contenders;
}
